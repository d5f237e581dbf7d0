// oko-targets: extended
/*
 * Runs before the rules, where a zone is shared or a rule asks about more than addresses and ports. It turns another
 * switch's copy into a connection, and matches what an opener sends after its SYN, or after its flow's first answer.
 * That may differ from the opening packet in its length, TTL, DSCP and flags, so the rules must not hold it to those.
 */
#include "eviction.h"
#include "icmp.h"
#include "killed.h"
#include "lifetime.h"
#include "settling.h"
#include "sharing.h"
#include "tcp_track.h"

struct copy {
    u32 origin, heard; /* the controller's own */
    u32 rule;
    u8 opened_by_high, handovers;
    struct { u8 scale, flags; } original, reply;
    u16 unused;
};

/* The controller writes their sizes into the object. Forged flows must not take the room of TCP connections. */
OKO_HASH(oko_unsaved_tcp_copies, struct flow_key, struct copy, 1);
OKO_HASH(oko_unsaved_flow_copies, struct flow_key, struct copy, 1);

OKO_INLINE void drop_copy(const struct flow_key *key)
{
    if (key->protocol == OKO_TCP) {
        oko_delete(oko_unsaved_tcp_copies, key);
    } else {
        oko_delete(oko_unsaved_flow_copies, key);
    }
}

/* The tracker still asks this switch's policy about it. */
OKO_INLINE void take_over(const struct settings *settings, const struct flow_key *key, const struct copy *copy)
{
    struct connection fresh;
    struct visit visit = { .settings = settings, .connection = &fresh, .now = oko_now() };
    int is_tcp = key->protocol == OKO_TCP;
    oko_zero(fresh);
    fresh.opened = (visit.now >> 20) - STREAM_AGE - 1;
    fresh.opened_by_high = copy->opened_by_high;
    fresh.flags = REPLIED | ASSURED | (is_tcp ? 0 : UNPROVEN);
    fresh.skips = skips_ended();
    fresh.charge.low_bucket = bucket_of(key->low);
    fresh.charge.high_bucket = bucket_of(key->high);
    fresh.last.handovers = copy->handovers + 1;
    set_rule(&fresh, copy->rule);
    fresh.deadline = visit.now
        + (is_tcp ? settings->timeouts.tcp_established : datagram_lifetime(&visit, key->protocol).seconds) * SECOND;
    if (is_tcp) {
        fresh.state = TCP_ESTABLISHED;
        fresh.original.scale = copy->original.scale;
        fresh.original.flags = copy->original.flags;
        fresh.reply.scale = copy->reply.scale;
        fresh.reply.flags = copy->reply.flags;
        lose_track(&fresh);
    }
    if (admit(&visit, key, &fresh)) {
        drop_copy(key);
    }
}

/* As in conntrack, a SYN ends a closed connection on its ports even if the rules then deny it. */
OKO_INLINE int is_reopened(const struct settings *settings, struct connection *connection, u64 flags)
{
    struct visit visit = { .settings = settings, .connection = connection };
    struct segment segment = { .kind = KIND_SYN };
    return segment_kind(flags) == KIND_SYN && reopens(&visit, &segment);
}

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct flow_key key;
    u64 from_high;
    const struct settings *settings = read_settings();
    if (!settings || !oko_parse(&packet, frame, length) || packet.later_fragment || !is_sound(&packet)) {
        return OKO_NO_MATCH;
    }
    enum datagram role = read_key(&packet, &key, &from_high);
    struct oko_tcp tcp;
    tcp.flags = 0;
    if ((role != DATAGRAM_OPENS && role != DATAGRAM_ANSWERS)
        || (packet.protocol == OKO_TCP && !oko_parse_tcp(&packet, &tcp))) {
        return OKO_NO_MATCH;
    }
    struct connection *connection = oko_lookup(connections, &key);
    if (tcp.flags & OKO_SYN) {
        if (!connection || connection->opened_by_high != from_high) {
            return OKO_NO_MATCH;
        }
        if (is_reopened(settings, connection, tcp.flags)) {
            forget(&key, connection);
            return OKO_NO_MATCH;
        }
        /* Within a connection it opens nothing. */
        return connection->flags & REPLIED
            && !(settings->loose ? is_closing(connection->state) : has_ended(connection->state));
    }
    if (!connection && settings->shares) {
        const struct copy *copy = key.protocol == OKO_TCP ? oko_lookup(oko_unsaved_tcp_copies, &key)
            : oko_lookup(oko_unsaved_flow_copies, &key);
        if (copy && !find_killing(&key)) {
            take_over(settings, &key, copy);
            connection = oko_lookup(connections, &key);
        }
    }
    return connection && connection->opened_by_high == from_high
        && (key.protocol == OKO_TCP || connection->flags & REPLIED);
}
