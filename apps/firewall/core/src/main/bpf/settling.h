/*
 * A connection that went on out of sight, during a bypass or on another switch, has numbers that we do not know. Its
 * segments pass whatever their numbers, and each that misfits has us learn them afresh. The window checks come back
 * once each end has sent a segment that fits and shows no gap in what it has received. Only selective acknowledgements
 * show gaps, so a connection without them stays unchecked.
 */
#pragma once

#include "tcp_window.h"

/* Its options still hold. */
OKO_INLINE void forget_numbers(struct side *side, u64 settling)
{
    side->end = side->max_end = side->max_window = 0;
    side->flags = (side->flags & (SIDE_SCALES | SIDE_SACKS | SIDE_CLOSED_FIRST)) | SIDE_LIBERAL | settling;
}

OKO_INLINE int is_settling(const struct connection *connection)
{
    return (connection->original.flags | connection->reply.flags) & SIDE_SETTLING;
}

OKO_INLINE void lose_track(struct connection *connection)
{
    u64 was_checked = !(connection->original.flags & SIDE_LIBERAL) || is_settling(connection);
    u64 settling = was_checked && connection->original.flags & connection->reply.flags & SIDE_SACKS ? SIDE_SETTLING : 0;
    settling = oko_opaque(settling);
    forget_numbers(&connection->original, settling);
    forget_numbers(&connection->reply, settling);
}

/* For a segment that was checked against the numbers of both ends. */
OKO_INLINE void settle(const struct visit *visit, const struct segment *segment, enum fit fit)
{
    if (fit != FITS) {
        lose_track(visit->connection);
    } else if (segment->sack == segment->ack) {
        clear_flag(visit->sender, SIDE_SETTLING);
        if (!(visit->receiver->flags & SIDE_SETTLING)) {
            clear_flag(visit->sender, SIDE_LIBERAL);
            clear_flag(visit->receiver, SIDE_LIBERAL);
        }
    }
}
