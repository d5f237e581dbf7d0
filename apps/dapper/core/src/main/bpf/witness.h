/* What IP ids, flow labels and time stamps tell about packets that the switch saw twice, or never. */
#pragma once

#include "counters.h"

#ifndef OKO_UPSTREAM

#define TRUSTED_IDS 3
#define MOST_TRUST 8

OKO_INLINE u64 counts_ids(const struct side *me)
{
    return me->id_trust >= TRUSTED_IDS;
}

/* No retransmission is older than the packets before it, or as old unless the receiver has asked for it. */
OKO_INLINE u64 is_stale(const struct side *me, const struct segment *in)
{
    if (counts_ids(me)) {
        return (u16)(me->last_id - in->id) < 0x1000;
    }
    u64 asked_for = !me->has_acked || (!before(in->seq, me->acked) && before(in->seq, me->doubted));
    return in->has_stamp && me->last_stamp && (before(in->stamp, me->last_stamp)
        || (in->stamp == me->last_stamp && !asked_for && since(in->now, me->printed_at) < LATEST_COPY));
}

/*
 * A mirror port or a router shows one packet twice. A retransmission differs from that in its id or its time stamp,
 * and without either it cannot come within a millisecond. Remembers the packet if it is no copy.
 */
OKO_INLINE u64 is_copy(struct side *me, struct side *peer, const struct segment *in)
{
    u32 print = in->seq + 0x3779b1 * in->ack + 0x5bca6b * (in->id + (in->flags << 20)) + 0x32ae35 * in->stamp
        + 0x27d4eb * (in->window + (in->payload << 16)) + 0x165667 * in->sack_right;
    u64 distinct = in->has_stamp || counts_ids(me) || in->flags & OKO_SYN;
    if ((print == me->last_print || print == me->earlier_print) && me->started
            && since(in->now, me->printed_at) < (distinct ? LATEST_COPY : MILLISECOND / 2)) {
        return 1;
    }
    /* What is stale and lies in the latest hole was overtaken. */
    if (in->payload && me->bytes && !before(me->next, in->seq + in->payload) && is_stale(me, in)
            && !(me->missing && before(in->seq, me->hole_end) && !before(in->seq, me->hole_start))) {
        return 1;
    }
    if (in->flags & OKO_ACK && is_current_ack(peer, in)) {
        u64 edge = in->has_sack ? in->sack_right : in->ack + (in->ack == peer->acked);
        peer->doubted = in->has_sack && before(edge, peer->doubted) ? peer->doubted : edge;
    }
    me->earlier_print = me->last_print;
    me->last_print = print;
    me->printed_at = in->now;
    me->last_stamp = in->stamp;
    return 0;
}

/*
 * When a whole flight is lost before the switch, its retransmission looks like new data from a sender that paused.
 * But Linux numbers the IPv4 packets of each connection, and changes the IPv6 flow label at a timeout. This sets how
 * much of the pause such unseen packets explain. Stacks that share one counter among connections send no time stamps.
 */
OKO_INLINE void notice_unseen(const struct connection *connection, struct side *me, const struct side *peer,
                              struct segment *in)
{
    u64 steps = me->id_steps, last = me->last_id;
    me->last_id = in->id;
    me->id_steps = in->flags & OKO_SYN ? 0 : oko_min(0xffff, 1 + excess(in->payload, 1)
        / (connection->mss > 2 * OPTION_ROOM ? connection->mss - in->option_bytes : 536));
    if (in->labelled) {
        in->witnessed = in->id != 0;
        in->excused = steps && in->id != last ? LONGEST_PAUSE : 0;
        return;
    }
    u64 step = (u16)(in->id - last);
    in->witnessed = counts_ids(me) && in->has_stamp;
    if (!steps) {
        /* Linux gives its SYN-ACK the id 0, and counts from the next packet on. */
        me->id_trust = me->syn && !last && in->id ? TRUSTED_IDS : 0;
    } else if (step && step <= steps) {
        me->id_trust += me->id_trust < MOST_TRUST;
    } else {
        me->id_trust -= me->id_trust > 0;
        u64 unseen = step - steps;
        /* Each timeout doubles the next. A packet or two that leave a hole were lost from a burst, with no timeout. */
        if (in->witnessed && unseen < 0x4000 && (unseen > 2 || in->seq == me->next)) {
            in->excused = oko_min((SHORTEST_TIMEOUT + 2 * path_floor(me, peer)) << oko_min(unseen, 16), LONGEST_PAUSE);
        }
    }
}

#endif
