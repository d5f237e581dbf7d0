/* What a TCP segment does to its connection. Where this is subtle, it is so to give conntrack's verdict. */
#pragma once

#include "lifetime.h"
#include "settling.h"
#include "tally.h"

#define CLOSING_GRACE 120

/* The outcome of a segment. */
struct step {
    struct lifetime lifetime;
    u64 verdict;
    u64 ends; /* the connection is to be forgotten */
};

/* If another CPU has changed the state since it was seen, only a further step towards the end overrules that. */
OKO_INLINE void change_state(struct connection *connection, u64 seen, u64 to)
{
    if (to == seen) {
        return;
    }
    u64 *word = WORD_OF(connection, state), expected = (READ_NOW(*word) & ~0xffULL) | seen;
    u64 found = oko_swap_if(word, expected, expected ^ seen ^ to), state = found & 0xff;
    if (found != expected && (state == seen || (is_closing(to) && to > state))) {
        connection->state = to;
    }
}

/* Whether the segment starts a new connection on the ports of one that is over. */
OKO_INLINE int reopens(const struct visit *visit, const struct segment *segment)
{
    const struct connection *connection = visit->connection;
    if (visit->settings->loose) {
        return is_syn(segment) && is_closing(connection->state);
    }
    return segment->kind == KIND_SYN
        && (connection->state == TCP_TIME_WAIT || (connection->state == TCP_CLOSED && !visit->reply))
        && ((connection->original.flags | connection->reply.flags) & SIDE_CLOSED_FIRST
            || (connection->last.reply == visit->reply && connection->last.kind == KIND_RST));
}

/* Whether this SYN+ACK answers a SYN that was only tolerated: both ends have started afresh, and we missed it. */
OKO_INLINE int answers_tolerated_syn(const struct visit *visit, const struct segment *segment)
{
    const struct last_segment *last = &visit->connection->last;
    return segment->kind == KIND_SYN_ACK && last->kind == KIND_SYN && last->reply != visit->reply
        && segment->ack == last->end;
}

OKO_INLINE void restart_from_tolerated_syn(const struct visit *visit)
{
    struct last_segment *last = &visit->connection->last;
    struct side *client = visit->receiver;
    last->flags &= ~LAST_CHALLENGE;
    client->end = client->max_end = last->end;
    client->max_window = last->window ? last->window : 1;
    client->scale = last->scale;
    client->flags = last->flags & (SIDE_SCALES | SIDE_SACKS);
    clear_side(visit->sender);
}

OKO_INLINE void remember_tolerated(const struct visit *visit, const struct segment *segment)
{
    struct last_segment *last = &visit->connection->last;
    u64 state = visit->connection->state;
    last->kind = segment->kind;
    last->reply = visit->reply;
    last->sequence = segment->sequence;
    last->end = segment->end;
    last->window = segment->window;
    if (segment->kind == KIND_SYN && !visit->reply) {
        last->scale = segment->scale;
        last->flags = segment->offers | (state == TCP_LAST_ACK ? LAST_CHALLENGE : 0);
    }
    if (state == TCP_SYN_SENT && segment->kind == KIND_ACK) {
        last->ack = segment->ack;
    }
}

enum reset {
    RESET_BLIND,
    RESET_CHECK,     /* closes if it is in the window */
    RESET_CERTAIN,   /* closes */
    RESET_CHALLENGED /* added to the two above: it passes, but its receiver will challenge it, so it closes nothing */
        = 4
};

OKO_INLINE u64 weigh_reset(const struct visit *visit, const struct segment *segment)
{
    const struct connection *connection = visit->connection;
    const struct last_segment *last = &connection->last;
    if (is_closing(connection->state)) {
        return RESET_CERTAIN;
    }
    /* Nothing is known yet that a blind reset would miss. */
    u64 challenged = is_settling(connection) && !(visit->receiver->flags & SIDE_HAS_ACKED) ? RESET_CHALLENGED : 0;
    if (visit->receiver->flags & SIDE_HAS_ACKED && last->kind != KIND_SYN) {
        int established = connection->state == TCP_ESTABLISHED && connection->flags & ASSURED;
        if ((established || segment->sequence) && after(visit->receiver->max_ack, segment->sequence)) {
            return RESET_BLIND;
        }
        int follows_own_data = last->kind == KIND_ACK && last->reply == visit->reply && segment->sequence == last->end;
        if (!established || segment->sequence == visit->receiver->max_ack || follows_own_data) {
            return RESET_CHECK;
        }
        challenged = RESET_CHALLENGED;
    }
    int answers_tolerated = segment->ack == last->end
        && (last->kind == KIND_SYN ? connection->flags & REPLIED && last->reply != visit->reply
                                   : last->kind == KIND_ACK && !(connection->flags & ASSURED));
    int answers_challenge = connection->state == TCP_SYN_SENT && last->kind == KIND_ACK && last->reply
        && segment->sequence == last->ack;
    return challenged | (answers_tolerated || answers_challenge ? RESET_CERTAIN : RESET_CHECK);
}

/* Learns a side's numbers from its first segment or a fresh SYN. Returns 1 if there is nothing to check it against. */
OKO_INLINE int learn_side(const struct visit *visit, const struct segment *segment)
{
    struct side *sender = visit->sender, *receiver = visit->receiver;
    u64 state = visit->connection->state;
    int first = !sender->max_window;
    if (is_syn(segment)) {
        /* The exact answer to the SYN starts afresh, so that a forged one before it leaves nothing to hold it to. */
        int answers = segment->acks && state == TCP_SYN_SENT && segment->ack == receiver->end;
        int advances = after(segment->end, sender->end) && (state == TCP_SYN_SENT || state == TCP_SYN_RECEIVED);
        if (!first && !answers && !advances) {
            return 0;
        }
        start_side(sender, segment);
        if (visit->reply && !(sender->flags & receiver->flags & SIDE_SCALES)) {
            sender->scale = receiver->scale = 0;
        }
        return !segment->acks && (first || visit->reply);
    }
    if (first) {
        join_side(sender, segment);
        if (!receiver->max_window) {
            receiver->end = receiver->max_end = segment->sack;
        } else if (segment->sack == receiver->end + 1) {
            receiver->end++; /* the answer to a keep-alive */
        }
    }
    return 0;
}

OKO_INLINE enum fit check_window(const struct visit *visit, struct segment *segment)
{
    u64 settles = oko_opaque(is_settling(visit->connection) && carries_on(segment) && visit->sender->max_window
        && visit->receiver->max_window);
    heed_sack_only_if_agreed(visit, segment);
    if (learn_side(visit, segment)) {
        return FITS;
    }
    /* Some stacks leave the numbers of a reset at zero. */
    if (!segment->acks || (segment->kind == KIND_RST && !segment->ack)) {
        segment->ack = segment->sack = visit->receiver->end;
    }
    if (segment->kind == KIND_RST && !segment->sequence && visit->connection->state == TCP_SYN_SENT) {
        segment->sequence = segment->end = visit->sender->end;
    }
    enum fit fit = fit_of(visit, segment);
    if (fit == FITS) {
        slide(visit, segment);
    } else if (fit == OVERSHOOTS) {
        visit->sender->end = segment->end;
        set_flag(visit->sender, SIDE_UNACKNOWLEDGED);
    }
    if (settles) {
        settle(visit, segment, fit);
    }
    return visit->sender->flags & SIDE_LIBERAL ? FITS : fit;
}

/* If both ends try to close with numbers that we refuse, we are the ones out of step, and should not wait days. */
OKO_INLINE struct lifetime doubt(const struct visit *visit, const struct segment *segment)
{
    struct connection *connection = visit->connection;
    struct last_segment *last = &connection->last;
    u64 seconds = visit->settings->timeouts.tcp_unacknowledged, left = connection->deadline - visit->now;
    if (!(connection->flags & ASSURED) || (segment->kind != KIND_FIN && segment->kind != KIND_RST)) {
        return lasting(0);
    }
    if (last->reply != visit->reply && (last->kind == KIND_FIN || last->kind == KIND_RST)) {
        return lasting(left >= CLOSING_GRACE * SECOND && left > seconds * SECOND ? seconds : 0);
    }
    last->kind = segment->kind;
    last->reply = visit->reply;
    return lasting(0);
}

OKO_INLINE void notice_one_way(const struct visit *visit, const struct segment *segment, struct tally *tally)
{
    struct connection *connection = visit->connection;
    if (connection->state == TCP_SYN_SENT && segment->kind == KIND_ACK && !(connection->flags & (REPLIED | ONE_WAY))
        && segment->sequence == connection->original.end) {
        set_flag(connection, ONE_WAY);
        oko_count(&tally->one_way, 1);
    }
}

OKO_INLINE struct step move_to(const struct visit *visit, const struct segment *segment, u64 from, u64 to,
                               struct tally *tally)
{
    struct connection *connection = visit->connection;
    struct step step = { .verdict = PASS(established) };
    connection->last.kind = segment->kind;
    connection->last.reply = visit->reply;
    if (to == TCP_FIN_WAIT && from != to) {
        set_flag(visit->sender, SIDE_CLOSED_FIRST);
    }
    if (!(connection->flags & REPLIED)) {
        step.ends = segment->kind == KIND_RST;
        /* Repeating a SYN must not keep an unanswered entry for ever. */
        if (step.ends || (segment->kind == KIND_SYN && from == TCP_SYN_SENT)) {
            return step;
        }
    } else if (!(connection->flags & ASSURED) && to == TCP_ESTABLISHED
               && (from == TCP_SYN_RECEIVED || from == TCP_ESTABLISHED)) {
        set_flag(connection, ASSURED);
        oko_count(&tally->handshakes, 1);
    }
    step.lifetime = tcp_lifetime(visit, segment, state_timeout(&visit->settings->timeouts, to));
    return step;
}

OKO_INLINE struct step track_strictly(const struct visit *visit, struct segment *segment, struct tally *tally)
{
    struct connection *connection = visit->connection;
    struct last_segment *last = &connection->last;
    const struct step unmoved = { .verdict = PASS(established) };
    u64 seen = READ_NOW(connection->state), from = seen;
    u64 to = next_state(from, segment->kind, visit->reply), reset = RESET_CHECK;
    if (to == TCP_NONE) {
        notice_one_way(visit, segment, tally);
        return (struct step){ .verdict = DENY(bad_state) };
    }
    if (to == TCP_TOLERATE || (to == TCP_SYN_SENT && from >= TCP_TIME_WAIT)) {
        if (!answers_tolerated_syn(visit, segment)) {
            remember_tolerated(visit, segment);
            return unmoved;
        }
        restart_from_tolerated_syn(visit);
        from = TCP_SYN_SENT;
        to = TCP_SYN_RECEIVED;
    } else if (segment->kind == KIND_RST) {
        reset = weigh_reset(visit, segment);
        if (reset == RESET_BLIND) {
            return (struct step){ .verdict = DENY(blind_reset) };
        }
        to = reset & RESET_CHALLENGED ? from : to;
    } else if (to == TCP_SIMULTANEOUS) {
        last->flags |= LAST_SIMULTANEOUS;
    } else if (to == TCP_SYN_RECEIVED && segment->kind == KIND_ACK && last->flags & LAST_SIMULTANEOUS) {
        to = TCP_ESTABLISHED;
    } else if (from == TCP_LAST_ACK && to == TCP_TIME_WAIT && last->flags & LAST_CHALLENGE && last->kind == KIND_SYN
               && last->reply != visit->reply) {
        last->flags &= ~LAST_CHALLENGE;
        return unmoved;
    }
    enum fit fit = reset & RESET_CERTAIN ? FITS : check_window(visit, segment);
    if (fit == OUTSIDE) {
        return (struct step){ .verdict = DENY(outside_window), .lifetime = doubt(visit, segment) };
    }
    if (fit != FITS) {
        return unmoved;
    }
    change_state(connection, seen, to);
    return move_to(visit, segment, from, to, tally);
}

/* With one direction out of sight nothing can be checked. The flags only choose the timeout. */
OKO_INLINE struct step track_loosely(const struct visit *visit, const struct segment *segment)
{
    struct connection *connection = visit->connection;
    u64 seen = READ_NOW(connection->state), state = seen;
    /* Should the policy turn strict, these connections have no numbers to be held to. */
    set_flag(&connection->original, SIDE_LIBERAL);
    set_flag(&connection->reply, SIDE_LIBERAL);
    if (segment->kind == KIND_SYN_ACK && !visit->sender->max_window) {
        visit->sender->end = segment->end; /* for the client to prove itself by */
    }
    if (segment->kind == KIND_RST) {
        state = TCP_CLOSED;
    } else if (segment->kind == KIND_FIN && state != TCP_CLOSED) {
        set_flag(visit->sender, SIDE_CLOSED_FIRST);
        state = visit->receiver->flags & SIDE_CLOSED_FIRST ? TCP_TIME_WAIT : TCP_FIN_WAIT;
    } else if (state < TCP_ESTABLISHED || state == TCP_SIMULTANEOUS) {
        if (state != TCP_NONE && segment->kind == KIND_ACK) {
            set_flag(connection, ASSURED);
        }
        state = segment->kind == KIND_ACK ? TCP_ESTABLISHED : segment->acks ? TCP_SYN_RECEIVED : TCP_SYN_SENT;
    }
    change_state(connection, seen, state);
    return (struct step){ loose_lifetime(visit), PASS(established), 0 };
}
