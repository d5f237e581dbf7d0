/*
 * Measures TCP connections. It only reads packets, and matches only to have its queued records sent.
 * On several CPUs the two directions of a connection can race, which may cost a sample but nothing else.
 */
#include "packet.h"
#include "phases.h"
#include "tracking.h"
#include "witness.h"
#ifdef OKO_UPSTREAM
#include "one_table.h"
#else
#include "changes.h"
#endif

#define NOTICEABLE_WAIT (150 * MILLISECOND)

const char oko_guarded_reads = 1;

/* Whether a SYN starts another connection on the ports of this one. */
OKO_INLINE u64 reopens(const struct connection *connection, u64 from_b, const struct segment *in, u64 now_ns)
{
    if ((in->flags & (OKO_SYN | OKO_ACK)) != OKO_SYN) {
        return 0;
    }
    u64 started = oko_select(from_b, connection->b.started, connection->a.started);
    u64 first = oko_select(from_b, connection->b.first, connection->a.first);
    /* A refusal can overtake the mirror's copy of the SYN. */
    u64 late_copy = connection->refused AND oko_equal(first, in->seq)
        AND oko_less(excess(now_ns, connection->last_seen_ns) >> TICK_SHIFT, LATEST_COPY);
    return (connection->closed AND NOT(late_copy)) OR (started AND oko_less(1, since(first, in->seq)));
}

OKO_INLINE void begin(struct connection *connection, const struct key *key, u64 now_ns)
{
    connection->key = *key;
    connection->first_seen_ns = now_ns;
    connection->last_seen_ns = now_ns;
}

/* `full` is null in the first phase. */
OKO_INLINE void observe(struct connection *connection, struct tracked *full, u64 from_b, struct segment *in, u64 now_ns)
{
    u64 elapsed_ns = excess(now_ns, connection->last_seen_ns);
    in->now = LOW32((connection->last_seen_ns + elapsed_ns) >> TICK_SHIFT);
    struct side *me = &connection->a, *peer = &connection->b;
    struct flow *flow = full ? &full->a : 0, *reverse = full ? &full->b : 0;
    if (from_b) {
        /* This must stay a branch: the upstream verifier takes no computed offset into a map value. */
        asm volatile("");
        me = &connection->b, peer = &connection->a;
        flow = full ? &full->b : 0, reverse = full ? &full->a : 0;
    }
    u64 elapsed = oko_min(elapsed_ns >> TICK_SHIFT, LONGEST_PAUSE);
#ifndef OKO_UPSTREAM
    if (is_copy(me, peer, in)) {
        me->copies++;
        return;
    }
    notice_unseen(connection, me, peer, in);
    if (in->cut_at) {
        connection->cut_at = in->cut_at;
    }
#endif
    connection->last_seen_ns += elapsed_ns;
    split_time(connection, me, peer, in, elapsed);
    if (full) {
        spend(connection, me, flow, elapsed);
        spend(connection, peer, reverse, elapsed);
    }
    if (in->flags & OKO_RST) {
        connection->closed = 1;
        return;
    }
    in->was_mid_write = me->mid_write;
    count_data(connection, me, peer, in);
    count_syn(connection, me, peer, in);
    if (full) {
        track_data(me, peer, flow, reverse, in);
        track_ack(connection, me, peer, reverse, in);
    }
    count_ack(connection, me, peer, in);
}

#ifdef OKO_UPSTREAM

OKO_INLINE u64 handle(const struct key *key, u64 from_b, struct segment *in)
{
    u64 now_ns = oko_now();
    struct tracked *full = oko_lookup(tracked, key);
    if (!full || reopens(&full->connection, from_b, in, now_ns)) {
        if (in->flags & OKO_RST || !(full = admit(key))) {
            return OKO_NO_MATCH;
        }
        begin(&full->connection, key, now_ns);
    }
    observe(&full->connection, full, from_b, in, now_ns);
    return OKO_NO_MATCH;
}

#else

OKO_INLINE u64 has_data(const struct connection *connection)
{
    return connection->a.bytes || connection->b.bytes;
}

/* Its data takes another way, and the controller can join these ACKs to it. */
OKO_INLINE u64 is_only_acknowledged(const struct side *sender)
{
    return !sender->started && sender->largest_acked > 1;
}

/* Ends a connection whose ports a SYN takes over, and says whether it did. */
OKO_INLINE u64 is_superseded(struct connection *connection, struct tracked *full, u64 from_b, const struct segment *in,
                             u64 now_ns)
{
    if (!reopens(connection, from_b, in, now_ns)) {
        return 0;
    }
    if (has_data(connection) && !connection->closed) {
        connection->closed = 1;
        report(connection, full, 0);
    }
    return 1;
}

/* Takes the packet into account, and queues a record if one is due. */
OKO_INLINE u64 follow(struct connection *connection, struct tracked *full, const struct settings *config, u64 from_b,
                      struct segment *in, u64 now_ns)
{
    u64 was_closed = connection->closed, was_open = connection->opened;
    observe(connection, full, from_b, in, now_ns);
    now_ns = connection->last_seen_ns;
    if (!connection->opened) {
        /* Forged SYNs are seldom repeated, so it takes a second one to show that somebody is waiting. */
        if (connection->refused ? was_closed : !in->repeated || in->flags & OKO_ACK) {
            return OKO_NO_MATCH;
        }
        /* A client's pauses grow to a minute. */
        connection->deadline_ns = now_ns + (connection->refused ? 1 : 3) * config->brief_timeout_ns;
        return within_quota(config, 1, now_ns) ? report(connection, full, 0) : OKO_NO_MATCH;
    }
    if (!has_data(connection) && !is_only_acknowledged(&connection->a) && !is_only_acknowledged(&connection->b)) {
        /* One that was reported as unanswered must also be reported as open. */
        u64 late = !was_open && connection->a.retransmissions + connection->b.retransmissions;
        return late && within_quota(config, 1, now_ns) ? report(connection, full, 0) : OKO_NO_MATCH;
    }
    connection->deadline_ns = now_ns + (connection->closed ? config->brief_timeout_ns : config->idle_timeout_ns);

    /* Only the first trouble after some calm intervals is urgent, so that a bad path cannot flood the controller. */
    u64 urgent = 0;
    if (in->repeated || !(in->window || in->flags & (OKO_RST | OKO_FIN))) {
        urgent = !connection->troubled;
        connection->troubled = TROUBLE_MEMORY;
    }
    if (full && has_changed(full, config, in->now) && within_quota(config, 0, now_ns)) {
        urgent = 1;
    }
    /* Nobody asks after a closed connection, so a late retransmission must speak for itself. */
    u64 last_word = connection->closed && (!was_closed || in->repeated);
    if (now_ns < connection->due_ns && !urgent && !last_word) {
        return OKO_NO_MATCH;
    }
    if (!urgent && connection->troubled && full) {
        connection->troubled--;
    }
    connection->chosen = is_chosen(&connection->key, config);
    /* An interval of less than a few round trips shows bursts, not what limits them. */
    u64 shortest_ns = 4 * path_floor(&connection->a, &connection->b) << TICK_SHIFT;
    /* An urgent record mostly covers the time before the change, so one that shows the change follows soon. */
    connection->due_ns = now_ns
        + oko_max(connection->chosen || urgent ? config->chosen_interval_ns : config->interval_ns, shortest_ns);
    return report(connection, full, urgent);
}

OKO_INLINE u64 is_late_answer(const struct connection *connection, u64 from_b, const struct segment *in, u64 now_ns)
{
    u64 silence = connection->unbooked + (excess(now_ns, connection->last_seen_ns) >> TICK_SHIFT);
    return silence > NOTICEABLE_WAIT + connection->under_way
        && (from_b ? is_server(&connection->b, &connection->a, in) : is_server(&connection->a, &connection->b, in));
}

OKO_INLINE u64 deserves_full_tracking(const struct connection *connection, const struct settings *config, u64 from_b,
                                      const struct segment *in, u64 now_ns)
{
    return in->payload && (connection->chosen || connection->troubled || is_late_answer(connection, from_b, in, now_ns)
        || connection->a.bytes + connection->b.bytes + in->payload >= config->promote_after_bytes
        || (!has_data(connection) && is_chosen(&connection->key, config)));
}

OKO_INLINE u64 handle(const struct key *key, u64 from_b, struct segment *in)
{
    const struct settings *config = ONLY(settings);
    if (!config) {
        return OKO_NO_MATCH;
    }
    u64 now_ns = oko_now();
    struct tracked *full = oko_lookup(tracked, key);
    if (full && is_superseded(&full->connection, full, from_b, in, now_ns)) {
        oko_delete(tracked, key);
        full = 0;
    }
    if (!full) {
        struct connection *connection = oko_lookup(counted, key);
        if (!connection || is_superseded(connection, 0, from_b, in, now_ns)) {
            if (in->flags & OKO_RST || !(connection = admit(key, now_ns + config->brief_timeout_ns))) {
                return OKO_NO_MATCH;
            }
            begin(connection, key, now_ns);
        }
        if (!deserves_full_tracking(connection, config, from_b, in, now_ns) || !(full = promote(key, connection))) {
            return follow(connection, 0, config, from_b, in, now_ns);
        }
    }
    return follow(&full->connection, full, config, from_b, in, now_ns);
}

#endif

u64 entry(void *frame, u64 length)
{
    struct key key;
    struct segment in = {};
    u64 from_b;
    return read_segment(frame, length, &key, &from_b, &in) ? handle(&key, from_b, &in) : OKO_NO_MATCH;
}
