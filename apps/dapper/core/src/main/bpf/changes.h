/*
 * While load stretches the interval, a connection looks at itself in between, and speaks up when it has changed. The
 * classes here only decide when to report; the controller gives the verdict.
 */
#pragma once

#include "tables.h"

/* As in the controller, a sender that moves less than this in an interval is chatting. */
#define CHAT_BYTES 4096

enum pace { UNCHECKED, FINE, STARVED, BLOCKED, SLOW };

OKO_INLINE u64 has_changed(struct tracked *full, const struct settings *config, u64 now)
{
    struct trend *trend = &full->trend;
    u64 elapsed = since(now, trend->checked_at), interval = config->chosen_interval_ns >> TICK_SHIFT;
    if (config->interval_ns == config->chosen_interval_ns
            || elapsed < oko_max(interval / 2, 4 * path_floor(&full->connection.a, &full->connection.b))) {
        return 0;
    }
    u32 bytes = full->connection.a.bytes + full->connection.b.bytes;
    u32 closed = full->a.window_closed + full->b.window_closed, idle = full->a.idle + full->b.idle;
    u64 moved = since(bytes, trend->bytes), pace = SLOW, earlier = trend->pace;
    if (moved * (1000 * MILLISECOND) >= config->slow_below_bytes * elapsed) {
        pace = FINE;
    } else if (4 * since(closed, trend->closed) >= elapsed) {
        pace = BLOCKED;
    } else if (2 * since(idle, trend->idle) >= elapsed) {
        pace = moved * interval < CHAT_BYTES * elapsed ? FINE : STARVED;
    }
    u64 first = !trend->checked_at;
    *trend = (struct trend){ .checked_at = (now - 1) | 1, .bytes = bytes, .closed = closed, .idle = idle,
                             .pace = first ? UNCHECKED : pace };
    return !first && pace != (earlier == UNCHECKED ? FINE : earlier);
}
