// oko-targets: extended
/* Makes a SYN for the server of an ACK that returns a cookie, and translates what the client sends from then on. */
#include "handshakes.h"
#include "proxied.h"

/* How far beyond the server's last acknowledgement a client's reset or FIN is believed. */
#define RESET_WINDOW (1 << 22)

/* Sets the client's first sequence number. A probe of the closed window repeats it, where the ACK itself was lost. */
OKO_INLINE int returns_cookie(const struct proxy_state *state, const struct oko_packet *packet,
                              const struct oko_tcp *tcp, u32 *first, u64 now)
{
    u32 cookie = tcp->acknowledgement - 1;
    u64 epoch = now >> COOKIE_EPOCH_BITS;
    if ((tcp->flags & (OKO_ACK | OKO_RST)) != OKO_ACK || !state->last_cookie
        || now - state->last_cookie > COOKIE_LIFETIME) {
        return 0;
    }
    epoch -= (epoch ^ cookie >> 8) & 1;
    *first = tcp->sequence - 1;
    if (cookie_of(state, packet, tcp, *first, cookie & 0xff, epoch) == cookie) {
        return 1;
    }
    *first = tcp->sequence;
    return cookie_of(state, packet, tcp, *first, cookie & 0xff, epoch) == cookie;
}

OKO_INLINE struct proxied *begin(struct proxy_state *state, const struct tuple *tuple, u32 first, u32 cookie, u64 now)
{
    const struct listener *listener = find_listener(tuple->server, tuple->server_port);
    if (!listener) {
        return 0;
    }
    struct proxied fresh;
    oko_zero(fresh);
    fresh.deadline = now + OPENING_LIFETIME;
    fresh.first_sequence = first;
    fresh.cookie = cookie;
    fresh.shown_scale = scale_in(cookie) == NO_SCALE ? NO_SCALE : listener->scale;
    if (oko_update(proxied, tuple, &fresh)) {
        state->full_until = now + SECOND;
    }
    return oko_lookup(proxied, tuple);
}

/* Each packet of the client repeats the SYN, until the server answers. */
OKO_INLINE u64 ask_server(const struct oko_packet *packet, const struct oko_tcp *tcp, struct proxied *connection,
                          u64 before)
{
    struct oko_tcp_options options;
    oko_parse_tcp_options(packet, tcp, &options);
    u64 offers = connection->cookie & 0xff, exact = options.timestamp_echo >> 16;
    connection->has_stamps = options.has_timestamp;
    connection->stamp = options.timestamp_echo;
    connection->mss = exact ? exact : mss_at(offers >> 5);
    tag_put(proven, handshake_tag(endpoint_tag(packet->source, tcp->source_port)
        + endpoint_tag(packet->destination, tcp->destination_port), connection->first_sequence));
    u8 *copy = copy_headers(before + 4), *header = copy + before;
    oko_put32(header, 4, connection->first_sequence);
    oko_put16(header, 12, OPENING_SIZE << 10 | OKO_SYN);
    oko_put16(header, 14, rescaled(tcp->window, scale_in(offers), NO_SCALE));
    put_opening_options(header, connection->mss, scale_in(offers), offers & 1, connection->has_stamps,
        options.timestamp, 0);
    replace_segment(packet, copy, before, OPENING_SIZE);
    return OKO_MATCH;
}

OKO_INLINE u64 translate(const struct oko_packet *packet, const struct oko_tcp *tcp, struct proxied *connection,
                         u64 before, u64 now)
{
    /* A forged reset must not end the translation. If the server goes on after all, that renews it. */
    if (tcp->flags & (OKO_FIN | OKO_RST) && (u32)(tcp->sequence - connection->acknowledged) < RESET_WINDOW) {
        connection->closed |= tcp->flags & OKO_FIN ? CLIENT_CLOSED : 0;
        connection->deadline = now + (tcp->flags & OKO_RST || connection->closed & SERVER_CLOSED ? CLOSED_LIFETIME
            : HALF_CLOSED_LIFETIME);
    }
    u64 size = oko_opaque(tcp->header_length) & 60;
    u8 *copy = copy_headers(before + size), *header = copy + before;
    u64 sum = oko_sum(header, size, 0);
    if (tcp->flags & OKO_ACK) {
        shift32(header, 8, -connection->sequence_shift);
    }
    if (connection->server_scale == NO_SCALE) {
        oko_put16(header, 14, rescaled(tcp->window, scale_in(connection->cookie), NO_SCALE));
    }
    shift_options(packet, tcp, header, 0, -connection->stamp_shift, -connection->sequence_shift);
    rewrite_segment(copy, before, size, sum);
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
    struct tuple tuple = { packet.source, packet.destination, tcp.source_port, tcp.destination_port };
    struct proxied *connection = find_proxied(&tuple, now);
    u32 first;
    /* The ports may be those of a connection that is over. */
    int may_be_new = !connection || (connection->deadline < now + HALF_CLOSED_LIFETIME + SECOND
        && connection->cookie != (u32)(tcp.acknowledgement - 1));
    if (may_be_new && returns_cookie(state, &packet, &tcp, &first, now)) {
        connection = begin(state, &tuple, first, tcp.acknowledgement - 1, now);
    }
    u64 before = oko_opaque(packet.transport);
    if (!connection || before > HEADROOM) {
        return OKO_NO_MATCH;
    }
    if (connection->is_open) {
        return translate(&packet, &tcp, connection, before, now);
    }
    return !(tcp.flags & OKO_RST) && connection->cookie == (u32)(tcp.acknowledgement - 1)
        && ask_server(&packet, &tcp, connection, before);
}
