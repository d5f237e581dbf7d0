/* The verdict on one packet that the rules have classed. */
#pragma once

#include "eviction.h"
#include "fragments.h"
#include "icmp.h"
#include "killed.h"
#include "pick_up.h"
#include "sharing.h"
#include "tcp_track.h"

/* What the tracker needs of a packet that has a connection's key. */
struct arrival {
    struct flow_key key;
    struct segment segment; /* of TCP only */
    u64 from_high;
    u64 opens;              /* false for an ICMP reply */
};

/* An error passes if it quotes a packet of a known connection and goes to that packet's sender, from wherever. */
OKO_INLINE u64 judge_error(const struct oko_packet *packet, struct flow_key *key)
{
    struct oko_packet quoted;
    u64 from_high;
    if (!oko_parse_quoted(packet, &quoted) || quoted.later_fragment
        || !oko_ip_equal(quoted.source, packet->destination)) {
        return DENY(unrelated);
    }
    enum datagram role = read_key(&quoted, key, &from_high);
    return (role == DATAGRAM_OPENS || role == DATAGRAM_ANSWERS) && oko_lookup(connections, key)
        ? PASS(related) : DENY(unrelated);
}

/* PASS(opened) if the packet may make an entry. Sets `reply` if it is the first that we see of an answer. */
OKO_INLINE u64 judge_opening(struct visit *visit, const struct arrival *arrival, struct tally *tally)
{
    const struct settings *settings = visit->settings;
    u64 kind = arrival->segment.kind;
    visit->reply = 0;
    if (kind == KIND_SYN_ACK && settings->may_reply) {
        if (settings->loose) {
            visit->reply = 1;
            return PASS(opened);
        }
        oko_count(&tally->stray_answers, 1);
    }
    if (!settings->may_open) {
        return DENY(policy);
    }
    if (decision() & KNOWN) {
        return DENY(no_connection);
    }
    if (arrival->key.protocol != OKO_TCP) {
        return arrival->opens ? PASS(opened) : DENY(no_connection);
    }
    return kind == KIND_SYN
        || (kind == KIND_ACK && (settings->loose || is_picking_up(visit, tally)) && !find_killing(&arrival->key))
        ? PASS(opened) : DENY(no_connection);
}

OKO_INLINE u64 insert(const struct visit *visit, const struct arrival *arrival)
{
    struct connection fresh;
    oko_zero(fresh);
    fresh.deadline = visit->now + SECOND;
    fresh.opened = visit->now >> 20;
    fresh.opened_by_high = arrival->from_high ^ visit->reply;
    fresh.flags = UNPROVEN;
    fresh.skips = skips_ended();
    fresh.charge.low_bucket = bucket_of(arrival->key.low);
    fresh.charge.high_bucket = bucket_of(arrival->key.high);
    if (arrival->key.protocol == OKO_TCP && !is_within_limits(visit, &fresh.charge, 0)) {
        return DENY(address_limit);
    }
    if (arrival->segment.kind == KIND_SYN) {
        start_side(&fresh.original, &arrival->segment);
    } else if (arrival->segment.kind == KIND_ACK) {
        join_side(&fresh.original, &arrival->segment);
        fresh.original.flags = fresh.reply.flags = SIDE_SACKS | SIDE_LIBERAL;
        fresh.flags |= visit->settings->loose ? 0 : PICKED_UP;
        fresh.last.ack = arrival->segment.ack;
    }
    return admit(visit, &arrival->key, &fresh) ? PASS(opened) : DENY(table_full);
}

/* Whether the entry still stands for the segment's connection. A handshake that ended unseen is picked up anew. */
OKO_INLINE int still_holds(const struct visit *visit, const struct segment *segment)
{
    struct connection *connection = visit->connection;
    if (segment->kind == KIND_BAD) {
        return 1; /* not TCP */
    }
    if (!visit->settings->loose && has_moved_unseen(visit, segment) && !(connection->flags & PICKED_UP)) {
        if (connection->flags & UNPROVEN) {
            return 0;
        }
        lose_track(connection);
    }
    return !reopens(visit, segment);
}

/* Finds or makes the packet's connection and enters it, unless the verdict is a denial. */
OKO_INLINE u64 find_connection(struct visit *visit, const struct arrival *arrival, struct tally *tally)
{
    const struct settings *settings = visit->settings;
    struct connection *connection = oko_lookup(connections, &arrival->key);
    if (connection) {
        enter(visit, connection, arrival->from_high);
        int allowed = visit->reply ? settings->may_reply : settings->may_open;
        if (allowed && still_holds(visit, &arrival->segment)) {
            return PASS(established);
        }
        if (!allowed && !settings->may_open) {
            return DENY(policy);
        }
        forget(&arrival->key, connection);
    }
    u64 verdict = judge_opening(visit, arrival, tally);
    if (IS_PASS(verdict)) {
        verdict = insert(visit, arrival);
    }
    if (!IS_PASS(verdict)) {
        return verdict;
    }
    connection = oko_lookup(connections, &arrival->key);
    if (!connection) {
        return DENY(table_full);
    }
    enter(visit, connection, arrival->from_high);
    return verdict;
}

/* Whether the segment shows that the client receives what is sent to its address. */
OKO_INLINE int proves(const struct visit *visit, const struct segment *segment)
{
    const struct connection *connection = visit->connection;
    if (!(connection->flags & UNPROVEN) || !carries_on(segment)) {
        return 0;
    }
    /* The window's checks take any of 66,000 numbers, which a flood would hit. */
    return visit->reply ? answers_pick_up(visit, segment)
        : connection->flags & REPLIED && segment->ack && segment->ack == connection->reply.end;
}

/* A TCP connection is proven, or another flow has become a stream. Fails if an address has no room for it. */
OKO_INLINE int confirm(const struct visit *visit, const struct flow_key *key)
{
    struct connection *connection = visit->connection;
    if (key->protocol != OKO_TCP) {
        set_flag(connection, ASSURED);
        return 1;
    }
    if (!is_within_limits(visit, &connection->charge, 1)) {
        return 0;
    }
    if (connection->flags & PICKED_UP) {
        pay_back(visit);
    }
    clear_flag(connection, UNPROVEN | PICKED_UP);
    return 1;
}

OKO_INLINE u64 track(struct visit *visit, struct arrival *arrival, u64 bytes, struct tally *tally)
{
    u64 verdict = find_connection(visit, arrival, tally);
    if (!IS_PASS(verdict)) {
        return verdict;
    }
    u64 confirms = arrival->key.protocol == OKO_TCP ? proves(visit, &arrival->segment) : becomes_stream(visit);
    struct step step;
    if (arrival->key.protocol != OKO_TCP) {
        step = (struct step){ datagram_lifetime(visit, arrival->key.protocol), verdict, 0 };
    } else if (visit->settings->loose) {
        step = track_loosely(visit, &arrival->segment);
    } else {
        step = track_strictly(visit, &arrival->segment, tally);
    }
    if (step.ends) {
        forget(&arrival->key, visit->connection);
        return verdict;
    }
    if (step.lifetime.seconds) {
        if (confirms && IS_PASS(step.verdict) && !confirm(visit, &arrival->key)) {
            forget(&arrival->key, visit->connection);
            return DENY(address_limit);
        }
        keep(visit, step.lifetime.seconds, step.lifetime.charged);
    }
    if (!IS_PASS(step.verdict)) {
        return step.verdict;
    }
    if (awaits_answer(visit) && !visit->settings->loose && !spend(visit, verdict == PASS(opened))) {
        return DENY(no_connection);
    }
    if (visit->reply) {
        set_flag(visit->connection, REPLIED);
    }
    if (!visit->reply && !(decision() & KNOWN)) {
        set_rule(visit->connection, deciding_rule());
    }
    if (!visit->settings->judges_unanswered || visit->connection->flags & (REPLIED | ASSURED)) {
        visit->sender->stamp = visit->settings->stamp;
    }
    count_packet(visit, bytes);
    if (has_news(visit, arrival->key.protocol)) {
        announce(visit, &arrival->key);
    }
    return verdict;
}

OKO_INLINE int is_answer(const struct visit *visit, const struct arrival *arrival)
{
    const struct connection *connection = visit->settings->may_reply ? oko_lookup(connections, &arrival->key) : 0;
    return connection && connection->opened_by_high != arrival->from_high;
}

/* For a whole packet or a first fragment. */
OKO_INLINE u64 judge_transport(struct visit *visit, struct oko_packet *packet, struct tally *tally)
{
    struct arrival arrival;
    enum datagram role = read_key(packet, &arrival.key, &arrival.from_high);
    if (role == DATAGRAM_MALFORMED || has_bad_udp_length(packet)) {
        return DENY(malformed);
    }
    if (decision() & UNTRACKED && !is_answer(visit, &arrival)) {
        return PASS(stateless);
    }
    if (decision() & CHALLENGE) {
        return visit->settings->may_open && !(decision() & KNOWN) ? PASS(stateless) : DENY(policy);
    }
    if (role == DATAGRAM_ERROR) {
        return judge_error(packet, &arrival.key);
    }
    if (!visit->settings->may_open && (!visit->settings->may_reply || role >= DATAGRAM_STATELESS)) {
        return DENY(policy);
    }
    if (role >= DATAGRAM_STATELESS) {
        return role == DATAGRAM_STATELESS ? PASS(stateless) : DENY(no_connection);
    }
    arrival.opens = role == DATAGRAM_OPENS;
    oko_zero(arrival.segment);
    if (packet->protocol == OKO_TCP) {
        struct oko_tcp tcp;
        if (!oko_parse_tcp(packet, &tcp)) {
            return DENY(malformed);
        }
        read_segment(packet, &tcp, &arrival.segment);
        if (arrival.segment.kind == KIND_BAD) {
            return DENY(bad_flags);
        }
    }
    return track(visit, &arrival, packet->end - packet->ip, tally);
}

OKO_INLINE u64 judge(struct visit *visit, const void *frame, u64 length, struct tally *tally, u64 *is_fragment)
{
    struct oko_packet packet;
    if (!oko_parse(&packet, frame, length) || !is_sound(&packet)) {
        return DENY(malformed);
    }
    if (!visit->settings->extension_headers && has_extensions(&packet)) {
        return DENY(extension_header);
    }
    if (packet.fragment && (!visit->settings->fragments || has_extensions(&packet))) {
        return DENY(fragment);
    }
    *is_fragment = packet.fragment;
    return packet.later_fragment ? PASS(later_fragment) : judge_transport(visit, &packet, tally);
}

OKO_INLINE u64 track_frame(const void *frame, u64 length)
{
    u64 only = 0, is_fragment = 0;
    struct tally *tally = oko_lookup(tallies, &only);
    struct visit visit = { .settings = read_settings(), .now = oko_now() };
    if (!tally || !visit.settings) {
        return OKO_NO_MATCH;
    }
    notice_gap(&visit, tally);
    u64 verdict = oko_opaque(judge(&visit, frame, length, tally, &is_fragment));
    /* What follows is rare, and parses the frame again: keeping its headers all this way would overflow the stack. */
    asm volatile("" ::: "memory");
    if (is_fragment) {
        verdict = follow_fragment(frame, length, visit.now, verdict);
    }
    count_verdict(tally, verdict);
    u64 logged = decision() & LOGGED
        && (verdict == PASS(opened) || verdict == PASS(stateless) || verdict == DENY(policy)) && may_log(visit.now);
    if (logged || ((!IS_PASS(verdict) || visit.settings->trace) && may_record(tally, visit.settings, visit.now))) {
        add_record(frame, length, (struct record){ .time = visit.now, .verdict = verdict,
            .enforced = !visit.settings->log_only, .logged = logged, .rule = deciding_rule() });
    }
    return IS_PASS(verdict);
}
