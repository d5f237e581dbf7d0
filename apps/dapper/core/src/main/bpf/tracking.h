/*
 * The second phase: where a flow's time goes, its round trips and its losses. The switch may stand anywhere on the
 * path, so "near" is the part between the sender and the switch, and "far" the part from there to the receiver.
 */
#pragma once

#include "counters.h"

#define LONG_PAUSE (1000 * MILLISECOND)

/* The first byte that the receiver has neither acknowledged nor reported by SACK. */
OKO_INLINE u64 highest_received(const struct side *sender, const struct flow *flow)
{
    return oko_select(flow->complained AND before(sender->acked, flow->sacked), flow->sacked, sender->acked);
}

OKO_INLINE u64 stamp_ticks(u64 later, u64 earlier)
{
    return since(later, earlier) * 15625 >> 4;
}

/* Less delay than this is noise. */
OKO_INLINE u64 queue_threshold(const struct side *one, const struct side *other)
{
    return (path_floor(one, other) >> 3) + 2 * MILLISECOND;
}

/* Books the time since the connection's last packet on the state that the flow was in. */
OKO_INLINE void spend(const struct connection *connection, const struct side *sender, struct flow *flow, u64 elapsed)
{
    WHEN(sender->has_acked) {
        u64 outstanding = before(sender->acked, sender->next);
        WHEN(outstanding AND oko_any(sender->bytes)) {
            ADD(flow->busy, elapsed);
            ADD(flow->flight_area, ahead(sender->next, highest_received(sender, flow)) * elapsed);
            ADD(flow->window_area, sender->window * elapsed);
            WHEN(connection->scale_known
                    AND oko_less(sender->window, since(sender->next, sender->acked) + sender->largest)) {
                ADD(flow->window_full, elapsed);
            }
            WHEN(flow->recovering) {
                ADD(flow->recovery, elapsed);
            }
        }
        WHEN(NOT(outstanding OR sender->fin)) {
            u64 closed = is_window_closed(connection, sender);
            WHEN(closed) {
                ADD(flow->window_closed, elapsed);
            }
            WHEN(NOT(closed)) {
                SET(flow->waiting, oko_min(flow->waiting + elapsed, LONGEST_PAUSE));
            }
        }
    }
}

/* A pause at the switch is the sender's doing only beyond the time that an ACK and its answer need to travel. */
OKO_INLINE void end_pause(const struct side *me, struct flow *flow, const struct segment *in)
{
    WHEN(oko_any(in->fresh | in->repeated) AND oko_any(in->payload) AND oko_any(flow->waiting)) {
        u64 travel = oko_min(flow->waiting, (u64)me->rtt_floor + (me->rtt_floor >> 3) + flow->near_queue);
        u64 pause = flow->waiting - travel;
        /* To repeat what the switch saw acknowledged, the sender must have missed the ACKs. */
        u64 blocked = oko_select(oko_any(in->fresh), oko_min(pause, in->excused), pause);
        ADD(flow->blocked, blocked);
        pause -= blocked;
        u64 unexplained = oko_select(in->was_mid_write AND me->pushes AND NOT(in->witnessed OR flow->asked)
            AND oko_less(LONG_PAUSE, pause), pause, 0);
        ADD(flow->unexplained, unexplained);
        pause -= unexplained;
        ADD(flow->busy, travel);
        ADD(flow->window_area, me->window * travel);
        ADD(flow->idle, pause);
        ADD(flow->thinking, oko_select(flow->asked, pause, 0));
        SET(flow->waiting, 0);
    }
}

/*
 * How far a packet lags behind its own time stamp, beyond the least lag, is how long it queued on the near side. That
 * holds once the stamps have shown themselves to count milliseconds.
 */
OKO_INLINE void measure_near_queue(const struct side *me, struct flow *flow, const struct segment *in)
{
    WHEN(in->has_stamp AND oko_any(in->fresh)) {
        WHEN(NOT(flow->anchored)) {
            SET(flow->anchored, 1);
            SET(flow->first_echo, in->echo);
            SET(flow->anchor_at, oko_select(me->syn, me->syn_time, in->now));
            SET(flow->anchor_stamp, oko_select(me->syn, me->syn_stamp, in->stamp));
        }
        SET(flow->echoes_acks, flow->echoes_acks OR oko_any(in->echo ^ flow->first_echo));
        u64 age = since(in->now, flow->anchor_at), stamped_age = stamp_ticks(in->stamp, flow->anchor_stamp);
        WHEN(NOT(flow->clock_trusted)) {
            SET(flow->clock_trusted, oko_less(100 * MILLISECOND, stamped_age) AND oko_less(age, 2 * stamped_age)
                AND oko_less(stamped_age, 2 * age));
        }
        WHEN(flow->clock_trusted) {
            u64 lag = since(age, stamped_age);
            WHEN(before(lag, flow->lag_floor)) {
                SET(flow->lag_floor, lag);
            }
            /* Half a tick of the sender's clock is rounding. */
            SET(flow->near_queue, excess(since(lag, flow->lag_floor), MILLISECOND / 2));
        }
    }
}

/*
 * The delay from an ACK to the first data that echoes it is the near round trip, plus queueing, plus the time that
 * the sender took to react. So it also bounds the queueing, which keeps drift between the clocks from adding up.
 */
OKO_INLINE void take_near_sample(struct side *me, const struct side *peer, struct flow *flow, const struct segment *in)
{
    WHEN(flow->probing AND oko_any(in->fresh)) {
        u64 delay = since(in->now, flow->probe_at);
        u64 stamped = flow->probe_stamped AND in->has_stamp AND flow->echoes_acks;
        WHEN(oko_select(stamped, NOT(before(in->echo, flow->probe_stamp)), NOT(oko_less(delay, me->rtt_floor)))) {
            SET(flow->probing, 0);
            WHEN(stamped) {
                SET(me->rtt_floor, lowest(me->rtt_floor, delay | 1));
                u64 drift = excess(flow->near_queue, excess(delay, me->rtt_floor));
                ADD(flow->lag_floor, drift);
                SET(flow->near_queue, flow->near_queue - drift);
            }
            ADD(flow->reactions, 1);
            ADD(flow->reaction_sum, excess(delay, (u64)me->rtt_floor + flow->near_queue));

            /* This is what the sender had in flight when the ACK reached it, so its window is at least that. */
            u64 flight = ahead(in->seq, flow->probe_acked);
            WHEN(oko_less((u64)flow->congestion_window + (me->largest >> 1), flight)) {
                ADD(flow->growing, oko_min(since(in->now, flow->grown_at), 2 * path_floor(me, peer)));
                SET(flow->grown_at, in->now);
                SET(flow->congestion_window, flight);
            }
        }
    }
}

OKO_INLINE void track_retransmission(const struct side *me, const struct side *peer, struct flow *flow,
                                     const struct segment *in)
{
    WHEN(oko_any(in->repeated)) {
        u64 silence = since(in->now, flow->last_sent);
        WHEN(oko_less(SHORTEST_TIMEOUT + path_floor(me, peer), silence) OR NOT(flow->recovering OR flow->complained)) {
            SET(flow->timed_out, 1);
        }
        ADD(flow->timeout_retransmissions, oko_select(flow->timed_out, in->repeated, 0));
        ADD(flow->fast_retransmissions, oko_select(flow->timed_out, 0, in->repeated));
        /* What comes right behind its original, unasked, is no sign of a loss. */
        WHEN(NOT(flow->recovering) AND (flow->complained OR oko_less(MILLISECOND, silence))) {
            ADD(flow->losses, 1);
            SET(flow->recovering, 1);
            SET(flow->recover, me->next);
        }
        /* Karn's rule: an ACK for a byte that was sent twice is no sample. */
        SET(flow->timing_in_doubt, 1);
        WHEN(oko_less(since(flow->timed, in->seq), in->payload)) {
            SET(flow->timing, 0);
        }
    }
}

/* After count_data(). */
OKO_INLINE void track_data(struct side *me, const struct side *peer, struct flow *flow, struct flow *reverse,
                           const struct segment *in)
{
    measure_near_queue(me, flow, in);
    take_near_sample(me, peer, flow, in);
    end_pause(me, flow, in);
    track_retransmission(me, peer, flow, in);
    WHEN(oko_any(in->fresh | in->repeated)) {
        SET(flow->last_sent, in->now);
    }
    WHEN(oko_any(in->fresh)) {
        ADD(flow->near_samples, 1);
        ADD(flow->near_queue_sum, flow->near_queue);
        WHEN(oko_less(flow->near_queue, queue_threshold(me, peer))) {
            SET(flow->unqueued_at, in->now);
        }
        WHEN(NOT(flow->timing)) {
            SET(flow->timing, 1);
            SET(flow->timed, in->seq);
            SET(flow->timed_at, in->now);
            SET(flow->timing_in_doubt, flow->recovering OR oko_any(me->missing));
        }
        /* A sender with more to send fills its segments, unless the window ends there. */
        WHEN(oko_less(in->payload + OPTION_ROOM, in->fresh * me->largest)
                AND NOT(oko_equal(since(me->next, me->acked), me->window))) {
            ADD(flow->short_segments, 1);
        }
        /* The other end may have been waiting for this request. */
        SET(flow->asked, 0);
        SET(reverse->asked, 1);
        SET(reverse->waiting, 0);
        SET(reverse->probing, 0);
    }
}

/* Behind a hole the cumulative ACK is held up, so then only a SACK gives a sample. */
OKO_INLINE void take_far_sample(struct side *me, const struct side *sender, struct flow *flow, const struct segment *in)
{
    WHEN(flow->timing) {
        u64 covered = before(flow->timed, in->ack);
        u64 sacked = in->has_sack AND NOT(before(flow->timed, in->sack_left)) AND before(flow->timed, in->sack_right);
        WHEN(sacked OR (covered AND NOT(flow->timing_in_doubt))) {
            u64 rtt = since(in->now, flow->timed_at) | 1;
            SET(me->rtt_floor, lowest(me->rtt_floor, rtt));
            ADD(flow->far_rtt_sum, rtt);
            ADD(flow->far_samples, 1);
            /* A burst queues behind itself, but the link is not full unless that lasts for a round trip. */
            ADD(flow->queued_samples, oko_less(me->rtt_floor + queue_threshold(me, sender), rtt)
                OR oko_less(path_floor(me, sender), ahead(flow->last_sent, flow->unqueued_at)));
        }
        WHEN(sacked OR covered) {
            SET(flow->timing, 0);
        }
    }
}

/* Every ACK outside loss recovery is a sample too, to the millisecond, and the very one that the sender takes. */
OKO_INLINE void take_echo_sample(struct flow *flow, const struct segment *in, u64 advance)
{
    WHEN(oko_any(advance) AND flow->clock_trusted AND in->has_stamp AND NOT(flow->recovering OR flow->complained)) {
        u64 sent = flow->anchor_at + stamp_ticks(in->echo, flow->anchor_stamp) + flow->lag_floor + MILLISECOND / 2;
        ADD(flow->echo_rtt_sum, ahead(in->now, sent));
        ADD(flow->echo_samples, 1);
    }
}

/* Before count_ack(), which moves the sender's `acked` and `window` on. */
OKO_INLINE void track_ack(const struct connection *connection, struct side *me, const struct side *sender,
                          struct flow *flow, const struct segment *in)
{
    WHEN(oko_any(sender->bytes) AND sender->has_acked AND is_current_ack(sender, in)) {
        u64 window = announced_window(connection, me, in), advance = since(in->ack, sender->acked);
        /* An echo names one ACK only if that was the first with its time stamp. A slow clock cannot be waited for. */
        u64 first = in->has_stamp AND oko_any(in->stamp ^ flow->ack_stamp);
        WHEN(NOT(flow->probing) AND (oko_any(advance) OR in->has_sack OR oko_less(sender->window, window))
                AND (first OR oko_less(20 * MILLISECOND, since(in->now, flow->ack_stamp_at)))) {
            SET(flow->probing, 1);
            SET(flow->probe_stamped, first);
            SET(flow->probe_at, in->now);
            SET(flow->probe_stamp, in->stamp);
            SET(flow->probe_acked, highest_received(sender, flow));
        }
        WHEN(first) {
            SET(flow->ack_stamp, in->stamp);
            SET(flow->ack_stamp_at, in->now);
        }
        SET(flow->widest_window, oko_max(flow->widest_window, window));
        take_far_sample(me, sender, flow, in);
        take_echo_sample(flow, in, advance);

        WHEN(oko_any(advance)) {
            ADD(flow->delivered, advance);
            SET(flow->complained, flow->complained AND before(in->ack, flow->sacked));
            WHEN(NOT(flow->recovering AND before(in->ack, flow->recover))) {
                WHEN(flow->recovering) {
                    SET(flow->congestion_window, ahead(sender->next, in->ack));
                }
                SET(flow->recovering, 0);
                SET(flow->timed_out, 0);
            }
        }
        u64 duplicate = NOT(oko_any(advance | in->payload | (in->flags & (OKO_SYN | OKO_FIN))))
            AND before(in->ack, sender->next) AND (in->has_sack OR oko_equal(window, sender->window))
            AND oko_any(window);
        WHEN(duplicate OR in->has_sack) {
            ADD(flow->duplicate_acks, duplicate);
            u64 needless = in->has_sack AND NOT(before(in->ack, in->sack_right));
            ADD(flow->spurious_retransmissions, needless);
            WHEN(NOT(needless)) {
                u64 edge = oko_select(in->has_sack, in->sack_right, in->ack);
                SET(flow->sacked, oko_select(flow->complained AND before(edge, flow->sacked), flow->sacked, edge));
                SET(flow->complained, 1);
            }
        }
        u64 marked = HAS(in, OKO_ECE) AND NOT(HAS(in, OKO_SYN));
        WHEN(oko_any(marked ^ flow->marked)) {
            ADD(flow->congestion_marks, marked);
            SET(flow->marked, marked);
        }
    }
}
