/* Another way to the Ethernet header. */
#pragma once

#include <netinet/if_ether.h>
