// oko-targets: extended
/* Makes a SYN for the server of an ACK that returns a cookie, and translates what the client sends from then on. */
#include "handshakes.h"
#include "proxied.h"

OKO_INLINE int returns_cookie(const struct proxy_state *state, const struct oko_packet *packet,
                              const struct oko_tcp *tcp, u32 *first, u64 now)
{
    u32 cookie = tcp->acknowledgement - 1;
    u64 epoch = now >> OKO_COOKIE_EPOCH_BITS;
    if ((tcp->flags & (OKO_ACK | OKO_RST)) != OKO_ACK || !state->last_cookie
        || now - state->last_cookie > OKO_COOKIE_LIFETIME) {
        return 0;
    }
    return oko_returns_cookie(state->key, packet, tcp, cookie, epoch, first);
}

OKO_INLINE struct oko_proxied *begin(struct proxy_state *state, const struct oko_tuple *tuple, u32 first,
                                     u32 cookie, u64 now)
{
    const struct listener *listener = find_listener(tuple->server, tuple->server_port);
    if (!listener) {
        return 0;
    }
    struct oko_proxied fresh;
    oko_begin_proxied(&fresh, first, cookie, now);
    fresh.shown_scale = oko_shown_scale(cookie, listener->scale);
    if (oko_update(proxied, tuple, &fresh)) {
        state->full_until = now + SECOND;
    }
    return oko_lookup(proxied, tuple);
}

OKO_INLINE u64 ask_server(const struct oko_packet *packet, const struct oko_tcp *tcp, struct oko_proxied *connection,
                          u64 before)
{
    struct oko_tcp_options options;
    oko_parse_tcp_options(packet, tcp, &options);
    u64 offers = oko_recall_offers(connection, &options);
    tag_put(proven, handshake_tag(endpoint_tag(packet->source, tcp->source_port)
        + endpoint_tag(packet->destination, tcp->destination_port), connection->first_sequence));
    oko_ask_server(packet, tcp, connection, offers, options.timestamp, before);
    return OKO_MATCH;
}

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    struct proxy_state *state = state_if_in_use();
    if (!state || !oko_parse(&packet, frame, length) || !oko_parse_tcp(&packet, &tcp)) {
        return OKO_NO_MATCH;
    }
    u64 now = oko_now();
    struct oko_tuple tuple = { packet.source, packet.destination, tcp.source_port, tcp.destination_port };
    struct oko_proxied *connection = find_proxied(&tuple, now);
    u32 first;
    if (oko_may_be_new(connection, &tcp, now) && returns_cookie(state, &packet, &tcp, &first, now)) {
        connection = begin(state, &tuple, first, tcp.acknowledgement - 1, now);
    }
    u64 before = oko_opaque(packet.transport);
    if (!connection || before > OKO_HEADROOM) {
        return OKO_NO_MATCH;
    }
    if (connection->is_open) {
        return oko_translate_from_client(&packet, &tcp, connection, before, now);
    }
    return !(tcp.flags & OKO_RST) && connection->cookie == (u32)(tcp.acknowledgement - 1)
        && ask_server(&packet, &tcp, connection, before);
}
