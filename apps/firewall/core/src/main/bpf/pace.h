/* A token bucket in one word: the time at which it is full again. */
#pragma once

#include "settings.h"

/* Takes a token if there is one. Each is worth `interval` nanoseconds, and a full bucket holds `depth` of those. */
OKO_INLINE int take_token(u64 *full_at, u64 now, u64 interval, u64 depth)
{
    u64 seen = *(volatile u64 *)full_at, owed = seen > now ? seen - now : 0;
    if (owed > depth + SECOND) {
        /* The limit has been changed, or the clock set back. */
        *full_at = now + depth;
        return 0;
    }
    if (owed + interval > depth) {
        return 0;
    }
    if (oko_swap_if(full_at, seen, now + owed + interval) != seen) {
        oko_count(full_at, interval);
    }
    return 1;
}
