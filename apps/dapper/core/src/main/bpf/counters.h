/* The first phase, for every connection: the handshake, bytes, retransmissions and zero windows. */
#pragma once

#include "state.h"

#define MAX_WINDOW_SCALE 14
/* Full segments differ by this much, because options take their room from the payload. */
#define OPTION_ROOM 40
#define SMALLEST_USUAL_MSS 1220

OKO_INLINE void count_syn(struct connection *connection, struct side *me, struct side *peer, const struct segment *in)
{
    WHEN(HAS(in, OKO_SYN)) {
        SET(me->syn, 1);
        SET(me->syn_time, in->now);
        SET(me->syn_stamp, in->stamp);
        SET(me->first, in->seq);
        SET(me->offers_scale, in->offers_scale);
        SET(me->scale, oko_min(in->scale, MAX_WINDOW_SCALE));
        SET(me->client, NOT(HAS(in, OKO_ACK)));
        SET(peer->client, HAS(in, OKO_ACK));
        SET(connection->mss, lowest(connection->mss, in->mss));
        SET(connection->scaled, in->offers_scale AND peer->offers_scale);
        SET(connection->scale_known, (peer->syn OR NOT(in->offers_scale)) AND NOT(oko_any(connection->cut_at)));
    }
}

/* A keep-alive repeats the last byte, and a window probe offers one byte to a closed window. Neither is data. */
OKO_INLINE u64 is_probe(const struct side *me, const struct segment *in)
{
    return oko_equal(in->payload, 1) AND NOT(HAS(in, OKO_SYN | OKO_FIN))
        AND ((oko_equal(since(me->next, in->seq), 1) AND NOT(me->has_acked AND before(me->acked, me->next)))
            OR (me->has_acked AND NOT(oko_any(me->window)) AND oko_equal(in->seq, me->acked)));
}

/* A retransmission needs a round trip to fill a hole, so what fills one much sooner was only overtaken. */
OKO_INLINE u64 hole_is_young(const struct side *me, const struct side *peer, u64 now)
{
    u64 known = oko_any(me->rtt_floor) AND oko_any(peer->rtt_floor);
    return oko_any(me->missing)
        AND oko_less(since(now, me->hole_time), oko_select(known, path_floor(me, peer) >> 1, 3 * MILLISECOND));
}

OKO_INLINE u64 wire_segments(const struct side *me, u64 bytes)
{
    u64 count = 1;
    WHEN(oko_less(me->largest + OPTION_ROOM, bytes)) {
        SET(count, oko_divide(bytes + me->largest - 1, oko_max(me->largest, 1)));
    }
    return count;
}

OKO_INLINE void count_data(struct connection *connection, struct side *me, struct side *peer, struct segment *in)
{
    WHEN(NOT(me->started)) {
        SET(me->started, 1);
        SET(me->first, in->seq);
        SET(me->next, in->seq);
    }
    u64 length = in->payload + (in->flags & OKO_FIN) + (in->flags >> 1 & 1);
    WHEN(oko_any(length) AND NOT(is_probe(me, in))) {
        WHEN(oko_less(me->largest, in->payload)) {
            u64 most = oko_select(oko_less(in->option_bytes, connection->mss), connection->mss - in->option_bytes,
                                  0xffff);
            SET(me->largest, oko_max(me->largest, oko_min(in->payload, most)));
        }
        WHEN(before(me->next, in->seq)) {
            WHEN(NOT(hole_is_young(me, peer, in->now))) {
                SET(me->hole_start, me->next);
                SET(me->hole_time, in->now);
            }
            SET(me->hole_end, in->seq);
            ADD(me->missing, since(in->seq, me->next));
        }
        u64 old = 0;
        /* A SYN that was overtaken is behind, but no repeat. */
        WHEN(before(in->seq, me->next) AND (me->syn OR NOT(HAS(in, OKO_SYN)))) {
            SET(old, oko_min(in->payload, since(me->next, in->seq)));
            u64 fills = oko_any(me->missing) AND before(in->seq, me->hole_end)
                AND NOT(me->has_acked AND before(in->seq, me->acked));
            u64 overtaken = fills AND NOT(before(in->seq, me->hole_start)) AND hole_is_young(me, peer, in->now);
            u64 count = wire_segments(me, old), filled = oko_select(fills, oko_min(old, me->missing), 0);
            ADD(me->reordered, oko_select(overtaken, count, 0));
            SET(in->repeated, oko_select(overtaken, 0, count));
            ADD(me->retransmissions, in->repeated);
            ADD(me->lost_before, oko_select(fills, in->repeated, 0));
            ADD(me->bytes, filled);
            SET(me->missing, me->missing - filled);
        }
        WHEN(before(me->next, in->seq + length)) {
            SET(me->next, in->seq + length);
            WHEN(oko_less(old, in->payload)) {
                ADD(me->bytes, in->payload - old);
                SET(in->fresh, wire_segments(me, in->payload - old));
                ADD(me->segments, in->fresh);
                u64 mss = oko_select(oko_any(connection->mss), connection->mss, SMALLEST_USUAL_MSS);
                SET(me->mid_write,
                    NOT(oko_less(in->payload, in->fresh * me->largest)) AND oko_less(mss, me->largest + OPTION_ROOM));
                SET(me->pushes, me->pushes OR HAS(in, OKO_PSH));
            }
        }
        SET(me->fin, me->fin | (in->flags & OKO_FIN));
    }
}

/* The window in bytes. That of a SYN is never scaled. */
OKO_INLINE u64 announced_window(const struct connection *connection, const struct side *me, const struct segment *in)
{
    return in->window << (oko_select(connection->scaled AND NOT(HAS(in, OKO_SYN)), me->scale, 0) & 15);
}

OKO_INLINE u64 is_window_closed(const struct connection *connection, const struct side *sender)
{
    return oko_less(sender->window, oko_select(connection->scale_known, sender->largest, 1));
}

/* An ACK that was overtaken by a later one says nothing new. */
OKO_INLINE u64 is_current_ack(const struct side *peer, const struct segment *in)
{
    return HAS(in, OKO_ACK) AND NOT(peer->has_acked AND before(in->ack, peer->acked));
}

OKO_INLINE void count_ack(struct connection *connection, struct side *me, struct side *peer, const struct segment *in)
{
    WHEN(is_current_ack(peer, in)) {
        WHEN(NOT(peer->has_acked) AND peer->syn AND NOT(oko_any(peer->retransmissions))
                AND oko_equal(in->ack, peer->next)) {
            SET(me->rtt_floor, since(in->now, peer->syn_time) | 1);
        }
        WHEN(NOT(oko_any(in->window)) AND (oko_any(peer->window) OR NOT(peer->has_acked))
                AND NOT(HAS(in, OKO_SYN | OKO_FIN))) {
            ADD(peer->zero_windows, 1);
        }
        WHEN(peer->has_acked) {
            SET(peer->largest_acked, oko_max(peer->largest_acked, oko_min(since(in->ack, peer->acked), 0xffff)));
        }
        SET(peer->has_acked, 1);
        SET(peer->acked, in->ack);
        SET(peer->window, announced_window(connection, me, in));
        /* What is acknowledged without having been seen took another way, or the capture missed it. */
        WHEN(oko_any(peer->missing) AND NOT(before(in->ack, peer->hole_end))) {
            SET(peer->missing, 0);
        }
        WHEN(peer->fin AND me->fin AND NOT(before(in->ack, peer->next)) AND NOT(before(me->acked, me->next))) {
            SET(connection->closed, 1);
        }
    }
}
