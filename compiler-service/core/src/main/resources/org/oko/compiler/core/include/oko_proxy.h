/*
 * Connections that began with a SYN cookie. The client goes on with the cookie's numbers and the server with its own.
 *
 *   client                  switch                 server
 *     ── SYN ──────────────►  oko_answer_cookie
 *     ── ACK ──────────────►  oko_ask_server  ── SYN ────►
 *     ◄─ opens the window ──  oko_greet       ◄─ SYN+ACK ─
 *     ── all the rest ─────►  oko_translate_* ───────────►
 *
 * The program keeps each struct oko_proxied in an OKO_EXPIRING_HASH. `before` is as in oko_segment.h.
 */
#pragma once

#include "oko_cookie.h"
#include "oko_segment.h"

#define OKO_SECOND 1000000000
#define OKO_OPENING_LIFETIME (30ull * OKO_SECOND)
#define OKO_OPEN_LIFETIME (5 * 86400ull * OKO_SECOND)
#define OKO_HALF_CLOSED_LIFETIME (600ull * OKO_SECOND)
#define OKO_CLOSED_LIFETIME (30ull * OKO_SECOND)
/* How far beyond the server's last acknowledgement a client's reset or FIN is believed. */
#define OKO_RESET_WINDOW (1 << 22)
#define OKO_GREETING_HEADER 32

#define OKO_CLIENT_CLOSED 1
#define OKO_SERVER_CLOSED 2

struct oko_tuple {
    oko_ip client, server;
    u32 client_port, server_port;
};

struct oko_proxied {
    u64 deadline;
    u32 acknowledged;                /* by the server, lately */
    u32 closed;
    /* What follows does not change once it is open. */
    u32 first_sequence, cookie, stamp;
    u32 sequence_shift, stamp_shift; /* from the server's numbers to the client's */
    u16 mss;
    u8 is_open;
    u8 has_stamps;
    u8 shown_scale, server_scale;    /* OKO_NO_SCALE if that SYN+ACK had none */
};

OKO_INLINE void oko_renew(struct oko_proxied *connection, u64 now)
{
    connection->deadline = now + (!connection->closed ? OKO_OPEN_LIFETIME
        : connection->closed == (OKO_CLIENT_CLOSED | OKO_SERVER_CLOSED) ? OKO_CLOSED_LIFETIME
        : OKO_HALF_CLOSED_LIFETIME);
}

OKO_INLINE u64 oko_rescaled(u64 window, u64 from, u64 to)
{
    return oko_min(window << (from == OKO_NO_SCALE ? 0 : from & 15) >> (to == OKO_NO_SCALE ? 0 : to & 15), 0xffff);
}

/* Whether a client's segment may return a cookie. The ports may be those of a connection that is over. */
#define oko_may_be_new(connection, tcp, now) \
    (!(connection) || ((connection)->deadline < (now) + OKO_HALF_CLOSED_LIFETIME + OKO_SECOND \
        && (connection)->cookie != (u32)((tcp)->acknowledgement - 1)))

/* After oko_returns_cookie(). Then set shown_scale. */
OKO_INLINE void oko_begin_proxied(struct oko_proxied *fresh, u32 first, u32 cookie, u64 now)
{
    oko_zero(*fresh);
    fresh->deadline = now + OKO_OPENING_LIFETIME;
    fresh->first_sequence = first;
    fresh->cookie = cookie;
}

/* Recovers what the client's SYN offered from a segment that returns the cookie, and returns the offers. */
OKO_INLINE u64 oko_recall_offers(struct oko_proxied *connection, const struct oko_tcp_options *options)
{
    u64 offers = connection->cookie & 0xff, exact = options->timestamp_echo >> 16;
    connection->has_stamps = options->has_timestamp;
    connection->stamp = options->timestamp_echo;
    connection->mss = exact ? exact : oko_mss_at(offers >> 5);
    return offers;
}

/* Makes a SYN of that segment. Each one of the client repeats it, until the server answers. */
OKO_INLINE void oko_ask_server(const struct oko_packet *packet, const struct oko_tcp *tcp,
                               const struct oko_proxied *connection, u64 offers, u32 stamp, u64 before)
{
    u8 *copy = oko_copy_headers(before + 4), *header = copy + before;
    oko_put32(header, 4, connection->first_sequence);
    oko_put16(header, 12, OKO_OPENING_SIZE << 10 | OKO_SYN);
    oko_put16(header, 14, oko_rescaled(tcp->window, oko_scale_in(offers), OKO_NO_SCALE));
    oko_put_opening_options(header, connection->mss, oko_scale_in(offers), offers & 1, connection->has_stamps,
        stamp, 0);
    oko_replace_segment(packet, copy, before, OKO_OPENING_SIZE);
}

/* Learns the server's numbers from its SYN+ACK. */
OKO_INLINE void oko_open_proxied(struct oko_proxied *connection, const struct oko_tcp *tcp,
                                 const struct oko_tcp_options *options, u64 now)
{
    u32 shift = connection->cookie - tcp->sequence;
    if (!connection->is_open || connection->sequence_shift != shift) {
        connection->sequence_shift = shift;
        connection->stamp_shift = connection->stamp - options->timestamp;
        connection->server_scale = options->has_window_scale ? oko_min(options->window_scale, 14) : OKO_NO_SCALE;
        connection->acknowledged = tcp->acknowledgement;
        connection->is_open = 1;
    }
    oko_renew(connection, now);
}

/*
 * Makes of the server's SYN+ACK a segment that opens the client's window. Like a keep-alive it has one byte that the
 * client has had, so the client acknowledges it, and that completes the handshake for the server and for every stage.
 * If either is lost, the server repeats its SYN+ACK.
 */
OKO_INLINE void oko_greet(const struct oko_packet *packet, const struct oko_tcp *tcp,
                          const struct oko_proxied *connection, const struct oko_tcp_options *options, u64 before)
{
    u8 *copy = oko_copy_headers(before + 12), *header = copy + before;
    oko_put32(header, 4, connection->cookie);
    oko_put16(header, 12, OKO_GREETING_HEADER << 10 | OKO_ACK);
    oko_put16(header, 14, oko_rescaled(tcp->window, OKO_NO_SCALE, connection->shown_scale));
    if (options->has_timestamp) {
        oko_put32(header, 20, 0x0101080a);
        oko_put32(header, 24, options->timestamp + connection->stamp_shift);
        oko_put32(header, 28, options->timestamp_echo);
    }
    oko_replace_segment(packet, copy, before, OKO_GREETING_HEADER + 1);
}

OKO_INLINE u64 oko_translate_from_client(const struct oko_packet *packet, const struct oko_tcp *tcp,
                                         struct oko_proxied *connection, u64 before, u64 now)
{
    /* A forged reset must not end the translation. If the server goes on after all, that renews it. */
    if (tcp->flags & (OKO_FIN | OKO_RST) && (u32)(tcp->sequence - connection->acknowledged) < OKO_RESET_WINDOW) {
        connection->closed |= tcp->flags & OKO_FIN ? OKO_CLIENT_CLOSED : 0;
        connection->deadline = now + (tcp->flags & OKO_RST || connection->closed & OKO_SERVER_CLOSED
            ? OKO_CLOSED_LIFETIME : OKO_HALF_CLOSED_LIFETIME);
    }
    u64 size = oko_opaque(tcp->header_length) & 60;
    u8 *copy = oko_copy_headers(before + size), *header = copy + before;
    u64 sum = oko_sum(header, size, 0);
    if (tcp->flags & OKO_ACK) {
        oko_shift32(header, 8, -connection->sequence_shift);
    }
    if (connection->server_scale == OKO_NO_SCALE) {
        oko_put16(header, 14, oko_rescaled(tcp->window, oko_scale_in(connection->cookie), OKO_NO_SCALE));
    }
    oko_shift_options(packet, tcp, header, 0, -connection->stamp_shift, -connection->sequence_shift);
    oko_rewrite_segment(copy, before, size, sum);
    return OKO_MATCH;
}

OKO_INLINE u64 oko_translate_to_client(const struct oko_packet *packet, const struct oko_tcp *tcp,
                                       struct oko_proxied *connection, u64 before, u64 now)
{
    connection->closed |= tcp->flags & OKO_RST ? OKO_CLIENT_CLOSED | OKO_SERVER_CLOSED
        : tcp->flags & OKO_FIN ? OKO_SERVER_CLOSED : 0;
    if (tcp->flags & OKO_ACK) {
        connection->acknowledged = tcp->acknowledgement;
    }
    oko_renew(connection, now);
    u64 size = oko_opaque(tcp->header_length) & 60;
    u8 *copy = oko_copy_headers(before + size), *header = copy + before;
    u64 sum = oko_sum(header, size, 0);
    /* A reset that refuses the SYN has no number of its own. */
    oko_put32(header, 4, connection->is_open ? tcp->sequence + connection->sequence_shift : connection->cookie + 1);
    oko_put16(header, 14, oko_rescaled(tcp->window, connection->server_scale, connection->shown_scale));
    oko_shift_options(packet, tcp, header, connection->stamp_shift, 0, 0);
    oko_rewrite_segment(copy, before, size, sum);
    return OKO_MATCH;
}

/* After oko_parse() of ICMP: whether it is an error that quotes a TCP segment as far as its sequence number. */
#define oko_quotes_segment(error, quoted) (oko_has_transport(error, 8) && ({ \
    u64 oko_type_ = oko_u8(oko_transport(error), 0); \
    !((error)->version == 4 ? oko_type_ != 3 && oko_type_ != 11 && oko_type_ != 12 : oko_type_ > 4); }) \
    && oko_parse_quoted(error, quoted) && (quoted)->protocol == OKO_TCP && oko_has_transport(quoted, 8))

/* Translates the server's segment in such an error. Else the server ignores it, and never learns the MTU. */
OKO_INLINE u64 oko_translate_error(const struct oko_packet *error, const struct oko_packet *quoted,
                                   const struct oko_proxied *connection)
{
    u64 before = oko_opaque(quoted->transport), start = oko_opaque(error->transport);
    if (!connection || !connection->is_open || before > OKO_HEADROOM || start > OKO_HEADROOM) {
        return OKO_NO_MATCH;
    }
    u8 *copy = oko_copy_headers(before + 8), *segment = copy + before, *icmp = copy + start;
    u32 old = oko_raw32(segment, 4);
    oko_shift32(segment, 4, -connection->sequence_shift);
    oko_put_raw16(icmp, 2, oko_checksum_change(oko_raw16(icmp, 2), old, oko_raw32(segment, 4)));
    oko_rewrite(copy, before + 8);
    return OKO_MATCH;
}
