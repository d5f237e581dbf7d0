/*
 * The states of a TCP connection as a box in the middle sees them, with the moves that Linux's conntrack makes.
 * Free of branches on the upstream target.
 */
#pragma once

#include "settings.h"

enum tcp_state {
    TCP_NONE, TCP_SYN_SENT, TCP_SYN_RECEIVED, TCP_ESTABLISHED, TCP_FIN_WAIT, TCP_CLOSE_WAIT, TCP_LAST_ACK,
    TCP_TIME_WAIT, TCP_CLOSED, TCP_SIMULTANEOUS,
    /* No state: the segment may be right although it does not fit, so it passes and moves nothing. */
    TCP_TOLERATE
};

enum segment_kind { KIND_BAD, KIND_SYN, KIND_SYN_ACK, KIND_FIN, KIND_ACK, KIND_RST };

/* A set of moves has four bits for each state. A state that it leaves out refuses the segment. */
#define MOVE(from, to) ((u64)TCP_##to << 4 * TCP_##from)
#define STAY(state) MOVE(state, state)
#define TOLERATE_WHILE_OPEN \
    (MOVE(ESTABLISHED, TOLERATE) | MOVE(FIN_WAIT, TOLERATE) | MOVE(CLOSE_WAIT, TOLERATE) | MOVE(LAST_ACK, TOLERATE))
#define ACKS_ONCE_OPEN (STAY(ESTABLISHED) | MOVE(FIN_WAIT, CLOSE_WAIT) | STAY(CLOSE_WAIT) \
    | MOVE(LAST_ACK, TIME_WAIT) | STAY(TIME_WAIT) | STAY(CLOSED))

#define ON_SYN (MOVE(NONE, SYN_SENT) | STAY(SYN_SENT) | MOVE(SYN_RECEIVED, TOLERATE) | TOLERATE_WHILE_OPEN \
    | MOVE(TIME_WAIT, SYN_SENT) | MOVE(CLOSED, SYN_SENT) | STAY(SIMULTANEOUS))
#define ON_REPLY_SYN (MOVE(SYN_SENT, SIMULTANEOUS) | STAY(SIMULTANEOUS) | MOVE(TIME_WAIT, SYN_SENT))
#define ON_SYN_ACK (STAY(SYN_RECEIVED) | MOVE(SIMULTANEOUS, SYN_RECEIVED))
#define ON_REPLY_SYN_ACK (MOVE(SYN_SENT, SYN_RECEIVED) | MOVE(SIMULTANEOUS, SYN_RECEIVED) \
    | MOVE(SYN_RECEIVED, TOLERATE) | TOLERATE_WHILE_OPEN | MOVE(TIME_WAIT, TOLERATE) | MOVE(CLOSED, TOLERATE))
#define ON_ACK (MOVE(NONE, ESTABLISHED) | MOVE(SYN_RECEIVED, ESTABLISHED) | ACKS_ONCE_OPEN)
#define ON_REPLY_ACK (MOVE(SYN_SENT, TOLERATE) | MOVE(SIMULTANEOUS, TOLERATE) | STAY(SYN_RECEIVED) | ACKS_ONCE_OPEN)
#define ON_FIN (MOVE(SYN_RECEIVED, FIN_WAIT) | MOVE(ESTABLISHED, FIN_WAIT) | MOVE(FIN_WAIT, LAST_ACK) \
    | MOVE(CLOSE_WAIT, LAST_ACK) | STAY(LAST_ACK) | STAY(TIME_WAIT) | STAY(CLOSED))
#define ON_RST (0x1111111110ULL * TCP_CLOSED)

/* KIND_BAD for the combinations of flags that no TCP sends, such as those of FIN, Xmas and null scans. */
OKO_INLINE u64 segment_kind(u64 flags)
{
    u64 plain = flags & (OKO_FIN | OKO_SYN | OKO_RST | OKO_ACK);
    u64 with_urgent = flags & (OKO_FIN | OKO_SYN | OKO_RST | OKO_ACK | OKO_URG);
    return oko_select(oko_equal(plain, OKO_ACK), KIND_ACK,
           oko_select(oko_equal(plain, OKO_SYN), KIND_SYN,
           oko_select(oko_equal(with_urgent, OKO_SYN | OKO_ACK), KIND_SYN_ACK,
           oko_select(oko_equal(plain, OKO_FIN | OKO_ACK), KIND_FIN,
           oko_select(oko_equal(with_urgent | OKO_ACK, OKO_RST | OKO_ACK), KIND_RST, KIND_BAD)))));
}

/* The state after a segment, TCP_TOLERATE, or TCP_NONE if it is refused. */
OKO_INLINE u64 next_state(u64 state, u64 kind, u64 reply)
{
    u64 moves =
        oko_select(oko_equal(kind, KIND_ACK), oko_select(reply, OKO_U64(ON_REPLY_ACK), OKO_U64(ON_ACK)),
        oko_select(oko_equal(kind, KIND_SYN), oko_select(reply, OKO_U64(ON_REPLY_SYN), OKO_U64(ON_SYN)),
        oko_select(oko_equal(kind, KIND_SYN_ACK), oko_select(reply, OKO_U64(ON_REPLY_SYN_ACK), OKO_U64(ON_SYN_ACK)),
        oko_select(oko_equal(kind, KIND_FIN), OKO_U64(ON_FIN), OKO_U64(ON_RST)))));
    return moves >> (4 * state & 63) & 15;
}

OKO_INLINE int is_closing(u64 state)
{
    return state >= TCP_FIN_WAIT && state <= TCP_CLOSED;
}

OKO_INLINE int has_ended(u64 state)
{
    return state == TCP_TIME_WAIT || state == TCP_CLOSED;
}

OKO_INLINE u64 state_timeout(const struct timeouts *timeouts, u64 state)
{
    return oko_select(oko_equal(state, TCP_ESTABLISHED), timeouts->tcp_established,
           oko_select(oko_equal(state, TCP_SYN_RECEIVED), timeouts->tcp_syn_received,
           oko_select(oko_equal(state, TCP_FIN_WAIT), timeouts->tcp_fin_wait,
           oko_select(oko_equal(state, TCP_CLOSE_WAIT), timeouts->tcp_close_wait,
           oko_select(oko_equal(state, TCP_LAST_ACK), timeouts->tcp_last_ack,
           oko_select(oko_equal(state, TCP_TIME_WAIT), timeouts->tcp_time_wait,
           oko_select(oko_equal(state, TCP_CLOSED), timeouts->tcp_closed, timeouts->tcp_syn_sent)))))));
}
