/* Byte order. */
#pragma once

#include <netinet/in.h>
