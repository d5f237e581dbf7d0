/* Keeps the switch from being a reflector. */
#pragma once

#include "listeners.h"

#define REPLIES_PER_SECOND 200
#define CAP_BITS 18

OKO_ARRAY(reply_caps, u64, 1 << CAP_BITS);

/* Takes one of the replies that the source's /24 or /48 may get. */
OKO_INLINE int may_reply(const struct oko_packet *packet, u64 now)
{
    u64 network = packet->version == 4 ? packet->source.words[1] << 8 : packet->source.words[0] << 16 | 1;
    u64 index = mix(network) >> (64 - CAP_BITS), *next = oko_lookup(reply_caps, &index);
    return next && admit(next, SECOND / REPLIES_PER_SECOND, SECOND, now);
}
