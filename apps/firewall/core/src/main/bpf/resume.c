// oko-targets: extended
/*
 * The short cut. It runs before the rules, and takes an ordinary packet of a connection whose direction the very
 * same rules have classed before, so that such a packet costs the same under any policy. Anything else it leaves
 * untouched, for the rules and track.c.
 */
#include "icmp.h"
#include "lifetime.h"
#include "sharing.h"

OKO_INLINE int find_classed(struct visit *visit, const struct flow_key *key, u64 from_high)
{
    struct connection *connection = oko_lookup(connections, key);
    if (!connection) {
        return 0;
    }
    enter(visit, connection, from_high);
    return visit->sender->stamp == visit->settings->stamp;
}

OKO_INLINE int resume_tcp(struct visit *visit, struct segment *segment, struct lifetime *lifetime)
{
    struct connection *connection = visit->connection;
    if (connection->state != TCP_ESTABLISHED) {
        return 0;
    }
    if (visit->settings->loose) {
        *lifetime = loose_lifetime(visit);
        return 1;
    }
    if ((connection->flags & (ASSURED | UNPROVEN)) != ASSURED || !visit->sender->max_window
        || visit->sender->flags & (SIDE_UNCHECKED | SIDE_SETTLING) || connection->skips != (u8)skips_ended()) {
        return 0;
    }
    heed_sack_only_if_agreed(visit, segment);
    enum fit fit = fit_of(visit, segment);
    if (fit == FITS) {
        slide(visit, segment);
    } else if (fit == OVERSHOOTS || !(visit->sender->flags & SIDE_LIBERAL)) {
        return 0;
    }
    connection->last.kind = KIND_ACK;
    connection->last.reply = visit->reply;
    *lifetime = tcp_lifetime(visit, segment, visit->settings->timeouts.tcp_established);
    return 1;
}

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct visit visit = { .settings = read_settings() };
    if (!visit.settings || !visit.settings->stamp || !oko_parse(&packet, frame, length) || packet.fragment
        || has_extensions(&packet) || !is_sound(&packet)) {
        return OKO_NO_MATCH;
    }
    struct flow_key key;
    struct lifetime lifetime;
    if (packet.protocol == OKO_TCP) {
        struct oko_tcp tcp;
        struct segment segment;
        if (!oko_parse_tcp(&packet, &tcp) || segment_kind(tcp.flags) != KIND_ACK
            || !find_classed(&visit, &key, make_key(&key, &packet, tcp.source_port, tcp.destination_port))) {
            return OKO_NO_MATCH;
        }
        read_segment(&packet, &tcp, &segment);
        if (!resume_tcp(&visit, &segment, &lifetime)) {
            return OKO_NO_MATCH;
        }
        visit.now = oko_now();
    } else {
        u64 from_high;
        enum datagram role = read_key(&packet, &key, &from_high);
        if ((role != DATAGRAM_OPENS && role != DATAGRAM_ANSWERS) || has_bad_udp_length(&packet)
            || !find_classed(&visit, &key, from_high)) {
            return OKO_NO_MATCH;
        }
        visit.now = oko_now();
        if (becomes_stream(&visit) || has_news(&visit, packet.protocol)) {
            return OKO_NO_MATCH;
        }
        lifetime = datagram_lifetime(&visit, packet.protocol);
    }
    keep(&visit, lifetime.seconds, lifetime.charged);
    count_packet(&visit, packet.end - packet.ip);
    return OKO_MATCH;
}
