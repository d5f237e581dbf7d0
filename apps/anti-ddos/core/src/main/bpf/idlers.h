/* How many connections each client has opened and never used. */
#pragma once

#include "facts.h"

#define IDLER_BITS 14

struct idler {
    u64 tag;
    u64 count;
    u64 second; /* of its last change */
};

TAG_TABLE(silent, 16);
OKO_ARRAY(idlers, struct idler, 1 << IDLER_BITS);

/* The count falls by one a second, which makes up for the ends that go unseen. A slot at 0 is free. */
OKO_INLINE u64 count_idle(oko_ip client, s64 change, u64 now)
{
    u64 tag = endpoint_tag(client, 0), index = tag >> (64 - IDLER_BITS), second = now >> 30;
    struct idler *idler = oko_lookup(idlers, &index);
    if (!idler) {
        return 0;
    }
    u64 count = idler->count - oko_min(idler->count, second - oko_min(idler->second, second));
    if (idler->tag != tag && (count || change <= 0)) {
        return 0;
    }
    count = change < 0 && !count ? 0 : count + change;
    if (change) {
        *idler = (struct idler){ tag, count, second };
    }
    return count;
}

/* The connection has carried its client's first byte, or has ended. */
OKO_INLINE void end_silence(oko_ip client, u64 flow, u64 now)
{
    if (tag_take(silent, flow)) {
        count_idle(client, -1, now);
    }
}
