/*
 * Answers each SYN to PORT with a cookie, so the server sees only clients that completed a handshake. It starts when it
 * has a secret. Without one it gives no cookies, and still translates the connections that have had one.
 *
 *     ./oko tenant load syn-proxy syn-proxy.c --direction both --on-match pass -D PORT=443
 *     ./oko tenant map update --keep syn-proxy secret 0 \
 *         "first=0x$(openssl rand -hex 8) second=0x$(openssl rand -hex 8)"
 */
#include "oko_proxy.h"

#ifndef PORT
#define PORT 80
#endif
/* What the server's own SYN+ACK would offer. */
#ifndef MSS
#define MSS 1440
#endif
#ifndef SCALE
#define SCALE 7
#endif
#ifndef STAMPS
#define STAMPS 1
#endif
#ifndef CONNECTIONS
#define CONNECTIONS 65536
#endif

struct secret {
    u64 first, second;
};

struct state {
    u64 full_until; /* no cookies while there is no room for their connections */
    u64 cookies, returned;
};

OKO_ARRAY(secret, struct secret, 1);
OKO_ARRAY(state, struct state, 1);
OKO_EXPIRING_HASH(connections, struct oko_tuple, struct oko_proxied, CONNECTIONS);

/*
 * Returns the value. Linux's verifier forgets what passes through the upper half of a stack slot, and so has fewer
 * ways through the headers to tell apart.
 */
OKO_INLINE u64 blur(u32 value)
{
    volatile u32 halves[2] __attribute__((aligned(8)));
    halves[1] = value;
    return halves[1];
}

/* Returns 0 until the tenant has set both words. */
OKO_INLINE int read_secret(u64 *key)
{
    u64 only = 0;
    const struct secret *given = oko_lookup(secret, &only);
    key[0] = given ? given->first : 0;
    key[1] = given ? given->second : 0;
    return key[0] && key[1];
}

OKO_INLINE u64 challenge(struct oko_packet *packet, const struct oko_tcp *tcp, u64 now)
{
    u64 only = 0, key[2];
    struct state *counts = oko_lookup(state, &only);
    if (!counts || now < counts->full_until || !read_secret(key) || !oko_may_reject(packet)
        || oko_is_link_local(packet->destination)) {
        return OKO_NO_MATCH;
    }
    struct oko_tcp_options options;
    oko_parse_syn_options(packet, tcp, &options);
    u64 offers = oko_opaque(oko_offers_of(&options));
    u32 cookie = oko_cookie_of(key, packet, tcp, tcp->sequence, offers, now >> OKO_COOKIE_EPOCH_BITS);
    u8 *header = oko_answer_body(OKO_OPENING_SIZE);
    oko_put_cookie(header, tcp, cookie);
    oko_put_opening_options(header, MSS, oko_shown_scale(offers, SCALE), offers & 1, STAMPS && options.has_timestamp,
        options.mss << 16 | 1, options.timestamp);
    oko_answer_cookie(packet, header);
    oko_count(&counts->cookies, 1);
    return OKO_MATCH;
}

/* Makes an entry if the segment returns a cookie, and says whether it did. */
OKO_INLINE int begin(const struct oko_packet *packet, const struct oko_tcp *tcp, const struct oko_tuple *tuple, u64 now)
{
    u64 only = 0, key[2];
    u32 cookie = tcp->acknowledgement - 1, first;
    struct state *counts = oko_lookup(state, &only);
    if (!counts || (tcp->flags & (OKO_ACK | OKO_RST)) != OKO_ACK || !read_secret(key)
        || !oko_returns_cookie(key, packet, tcp, cookie, now >> OKO_COOKIE_EPOCH_BITS, &first)) {
        return 0;
    }
    struct oko_proxied fresh;
    oko_begin_proxied(&fresh, first, cookie, now);
    fresh.shown_scale = oko_shown_scale(cookie, SCALE);
    oko_count(&counts->returned, 1);
    if (oko_update(connections, tuple, &fresh)) {
        counts->full_until = now + OKO_SECOND;
    }
    return 1;
}

OKO_INLINE u64 from_client(struct oko_packet *packet, const struct oko_tcp *tcp, u64 now)
{
    if ((tcp->flags & (OKO_SYN | OKO_ACK | OKO_RST)) == OKO_SYN) {
        return challenge(packet, tcp, now);
    }
    struct oko_tuple tuple = { packet->source, packet->destination, tcp->source_port, PORT };
    struct oko_proxied *connection = oko_lookup(connections, &tuple);
    if (oko_may_be_new(connection, tcp, now) && begin(packet, tcp, &tuple, now)) {
        connection = oko_lookup(connections, &tuple);
    }
    u64 before = oko_opaque(packet->transport);
    if (!connection || before > OKO_HEADROOM) {
        return OKO_NO_MATCH;
    }
    if (connection->is_open) {
        return oko_translate_from_client(packet, tcp, connection, before, now);
    }
    if (tcp->flags & OKO_RST || connection->cookie != (u32)(tcp->acknowledgement - 1)) {
        return OKO_NO_MATCH;
    }
    struct oko_tcp_options options;
    oko_parse_tcp_options(packet, tcp, &options);
    oko_ask_server(packet, tcp, connection, oko_recall_offers(connection, &options), options.timestamp, before);
    return OKO_MATCH;
}

OKO_INLINE u64 to_client(const struct oko_packet *packet, const struct oko_tcp *tcp, u64 now)
{
    struct oko_tuple tuple = { packet->destination, packet->source, tcp->destination_port, PORT };
    struct oko_proxied *connection = oko_lookup(connections, &tuple);
    u64 before = oko_opaque(packet->transport);
    if (!connection || before > OKO_HEADROOM) {
        return OKO_NO_MATCH;
    }
    if (!(tcp->flags & OKO_SYN)) {
        return (connection->is_open || tcp->flags & OKO_RST)
            && oko_translate_to_client(packet, tcp, connection, before, now);
    }
    if (!(tcp->flags & OKO_ACK) || tcp->acknowledgement != (u32)(connection->first_sequence + 1)) {
        /* Another connection has the ports now. */
        oko_delete(connections, &tuple);
        return OKO_NO_MATCH;
    }
    struct oko_tcp_options options;
    oko_parse_tcp_options(packet, tcp, &options);
    oko_open_proxied(connection, tcp, &options, now);
    oko_greet(packet, tcp, connection, &options, before);
    return OKO_MATCH;
}

OKO_INLINE u64 error_to_server(struct oko_packet *error)
{
    struct oko_packet quoted;
    if (error->protocol != (error->version == 4 ? OKO_ICMP : OKO_ICMPV6) || !oko_quotes_segment(error, &quoted)) {
        return OKO_NO_MATCH;
    }
    const u8 *ports = oko_transport(&quoted);
    struct oko_tuple tuple = { quoted.destination, quoted.source, oko_u16(ports, 2), oko_u16(ports, 0) };
    return oko_translate_error(error, &quoted, oko_lookup(connections, &tuple));
}

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    if (!oko_parse(&packet, frame, length)) {
        return OKO_NO_MATCH;
    }
    packet.ip = blur(packet.ip);
    packet.transport = blur(packet.transport);
    if (!oko_parse_tcp(&packet, &tcp)) {
        return !oko_is_outbound() && error_to_server(&packet);
    }
    if (oko_is_outbound()) {
        return tcp.source_port == PORT && to_client(&packet, &tcp, oko_now());
    }
    return tcp.destination_port == PORT && from_client(&packet, &tcp, oko_now());
}
