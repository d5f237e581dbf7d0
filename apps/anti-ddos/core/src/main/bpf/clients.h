/* The tables that the sampler writes and known.c reads. */
#pragma once

#include "handshakes.h"

OKO_EXPIRING_HASH(clients, oko_ip, struct client, 65536);
TAG_TABLE(connections);
