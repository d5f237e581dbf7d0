/* How long a connection lives after a packet that it accepts. */
#pragma once

#include "quota.h"
#include "tcp_window.h"

#define MANY_REPEATS 3
/* Two seconds, in the units of `opened`. A query and its answer are over by then. */
#define STREAM_AGE 1907

struct lifetime {
    u64 seconds; /* 0 leaves the deadline as it is */
    u64 charged;
};

OKO_INLINE struct lifetime lasting(u64 seconds)
{
    return (struct lifetime){ seconds, seconds };
}

OKO_INLINE int is_stream(const struct visit *visit)
{
    return visit->connection->flags & REPLIED && (u32)(visit->now >> 20) - visit->connection->opened > STREAM_AGE;
}

OKO_INLINE int becomes_stream(const struct visit *visit)
{
    return !(visit->connection->flags & ASSURED) && is_stream(visit);
}

OKO_INLINE struct lifetime datagram_lifetime(const struct visit *visit, u64 protocol)
{
    const struct timeouts *timeouts = &visit->settings->timeouts;
    if (protocol == OKO_UDP) {
        return lasting(is_stream(visit) ? timeouts->udp_stream : timeouts->udp);
    }
    return lasting(protocol == OKO_ICMP || protocol == OKO_ICMPV6 ? timeouts->icmp : timeouts->other);
}

/*
 * A connection that shows trouble gets less than its state's timeout. Data in flight is the normal case, and comes
 * and goes with every exchange, so it shortens the deadline but leaves the charge where it is.
 */
OKO_INLINE struct lifetime tcp_lifetime(const struct visit *visit, const struct segment *segment, u64 full)
{
    const struct timeouts *timeouts = &visit->settings->timeouts;
    const struct connection *connection = visit->connection;
    if (connection->last.repeats >= MANY_REPEATS && full > timeouts->tcp_retransmitting) {
        return lasting(timeouts->tcp_retransmitting);
    }
    if (segment->kind == KIND_RST) {
        return lasting(connection->state == TCP_ESTABLISHED ? timeouts->tcp_unacknowledged : full);
    }
    if (full > timeouts->tcp_unacknowledged) {
        if (connection->state == TCP_ESTABLISHED && !(connection->flags & (REPLIED | ASSURED))) {
            return lasting(timeouts->tcp_unacknowledged);
        }
        if ((connection->original.flags | connection->reply.flags) & SIDE_UNACKNOWLEDGED) {
            u64 seconds = timeouts->tcp_unacknowledged;
            return (struct lifetime){ seconds, connection->last.repeats ? seconds : full };
        }
    }
    return lasting(connection->last.window == 0 ? oko_min(full, timeouts->tcp_retransmitting) : full);
}

OKO_INLINE struct lifetime loose_lifetime(const struct visit *visit)
{
    const struct timeouts *timeouts = &visit->settings->timeouts;
    u64 full = state_timeout(timeouts, visit->connection->state);
    return lasting(visit->connection->flags & (REPLIED | ASSURED) ? full : oko_min(full, timeouts->tcp_unacknowledged));
}
