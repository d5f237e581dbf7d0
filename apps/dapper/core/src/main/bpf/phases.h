/*
 * Splits every connection's time into connecting, waiting for either end, and transfer. A silence is booked when the
 * packet that ends it shows whose it was.
 */
#pragma once

#include "counters.h"

/* The first class of waits ends at 2^this ticks, and each further one is twice as long. */
#define SHORTEST_WAIT_SHIFT 9
/* The upstream verifier takes no computed offset into a map value. */
#ifdef OKO_UPSTREAM
#define COUNTS_ANSWERS 0
#else
#define COUNTS_ANSWERS 1
#endif

/* Whether this end could not send more if it wanted to. */
OKO_INLINE u64 is_held(const struct connection *connection, const struct side *me)
{
    return me->has_acked AND (before(me->acked, me->next) OR is_window_closed(connection, me));
}

/* Without a handshake, the lower port is the better guess for the service. */
OKO_INLINE u64 is_server(const struct side *me, const struct side *peer, const struct segment *in)
{
    return peer->client OR (NOT(me->client) AND in->from_lower_port);
}

OKO_INLINE void count_answer(struct connection *connection, u64 wait)
{
    u64 rest = oko_min(wait >> (SHORTEST_WAIT_SHIFT - 1), 0xffff), class = 0;
#pragma clang loop unroll(full)
    for (u64 bits = 8; bits; bits >>= 1) {
        /* Arithmetic, so that the verifiers meet one path and not sixteen. */
        u64 shift = (oko_opaque(-(rest >> bits)) >> 63) * bits;
        rest >>= shift & 15;
        class += shift;
    }
    connection->answer_wait += wait;
    connection->answers[oko_opaque(class) & 15]++;
}

/* If the condition holds, what the silence has beyond `travel` was spent waiting for `late`. */
OKO_INLINE u64 book_wait(struct connection *connection, struct side *late, u64 travel, u64 condition)
{
    u64 wait = oko_select(condition, excess(connection->unbooked, travel), 0);
    late->waited += wait;
    connection->unbooked -= wait;
    return wait;
}

/* Before the packet changes either side. */
OKO_INLINE void split_time(struct connection *connection, struct side *me, struct side *peer, const struct segment *in,
                           u64 elapsed)
{
    connection->unbooked = oko_min(connection->unbooked + elapsed, LONGEST_PAUSE);
    WHEN(NOT(connection->opened)) {
        ADD(connection->connecting, connection->unbooked);
        SET(connection->unbooked, 0);
        SET(connection->opened, NOT(HAS(in, OKO_SYN | OKO_RST)));
        SET(connection->refused, HAS(in, OKO_RST) AND peer->client);
        /* The SYN-ACK gives the client its turn. */
        SET(me->spoke, me->spoke OR (HAS(in, OKO_SYN) AND HAS(in, OKO_ACK)));
    }
    u64 data = oko_any(in->payload) AND NOT(is_probe(me, in)), ends = HAS(in, OKO_FIN | OKO_RST);
    u64 peer_held = is_held(connection, peer);
    if (ENTERED(data OR ends)) {
        u64 free = NOT(is_held(connection, me));
        u64 travel = connection->under_way + oko_select(me->spoke, me->rtt_floor + (me->rtt_floor >> 3), 0);
        u64 fresh = data AND free AND NOT(me->started AND before(in->seq, me->next));
        u64 closes = ends AND NOT(data) AND free AND NOT(peer_held);
        /* Who gives up has waited for the end whose turn it was. */
        u64 my_turn = peer->fin OR NOT(me->spoke);
        u64 wait = book_wait(connection, me, travel + in->excused, fresh OR (closes AND my_turn));
        book_wait(connection, peer, travel, closes AND NOT(my_turn));
        if (COUNTS_ANSWERS && fresh && !me->spoke && peer->bytes && is_server(me, peer, in)) {
            count_answer(connection, wait);
        }
        WHEN(fresh OR (data AND NOT(free))) {
            SET(me->spoke, 1);
            SET(peer->spoke, 0);
        }
    }
    /* The ACK of a lone segment may have been delayed while its end was already at work on the answer. */
    u64 advance = oko_select(HAS(in, OKO_ACK), ahead(in->ack, peer->acked), 0);
    u64 lone = oko_equal(in->ack, peer->next) AND NOT(oko_less(peer->largest, advance) OR peer->fin);
    WHEN(data OR ends OR (peer_held AND NOT(lone AND oko_any(advance)))) {
        ADD(connection->transfer, connection->unbooked);
        SET(connection->unbooked, 0);
        SET(connection->under_way, oko_select(data, peer->rtt_floor, 0));
    }
    WHEN(data) {
        SET(me->active_at, in->now);
    }
    WHEN(peer_held AND (NOT(peer->fin) OR oko_less(1, advance))) {
        SET(peer->active_at, in->now);
    }
}
