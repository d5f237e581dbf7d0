/*
 * The connections that began with a cookie. The client goes on with the cookie's numbers and the server with its own.
 * Inbound packets are translated before every other stage and outbound ones after, so all see the server's side.
 */
#pragma once

#include "cookie.h"

#define PROXIED 131072
#define OPENING_LIFETIME (30ull * SECOND)
#define OPEN_LIFETIME (5 * 86400ull * SECOND)
#define HALF_CLOSED_LIFETIME (600ull * SECOND)
#define CLOSED_LIFETIME (30ull * SECOND)
/* Room for the headers before TCP's. */
#define HEADROOM 256

#define CLIENT_CLOSED 1
#define SERVER_CLOSED 2

struct tuple {
    oko_ip client, server;
    u32 client_port, server_port;
};

struct proxied {
    u64 deadline;
    u32 acknowledged;                /* by the server, lately */
    u32 closed;
    /* What follows does not change once it is open. */
    u32 first_sequence, cookie, stamp;
    u32 sequence_shift, stamp_shift; /* from the server's numbers to the client's */
    u16 mss;
    u8 is_open;
    u8 has_stamps;
    u8 shown_scale, server_scale;    /* NO_SCALE if that SYN+ACK had none */
};

OKO_EXPIRING_HASH(proxied, struct tuple, struct proxied, PROXIED);
/* Those of the other switches of a failover group. There is an entry in `grouped` if this switch is in one. */
OKO_HASH(copies, struct tuple, struct proxied, PROXIED);
OKO_HASH(grouped, u64, u64, 1);

OKO_INLINE int is_grouped(void)
{
    u64 only = 0;
    return oko_lookup(grouped, &only) != 0;
}

/* Most switches have never sent a cookie, and need not parse the packet. */
OKO_INLINE struct proxy_state *state_if_in_use(void)
{
    struct proxy_state *state = read_proxy_state();
    return state && (state->last_cookie || is_grouped()) ? state : 0;
}

OKO_INLINE struct proxied *find_proxied(const struct tuple *tuple, u64 now)
{
    struct proxied *connection = oko_lookup(proxied, tuple);
    const struct proxied *copy = !connection && is_grouped() ? oko_lookup(copies, tuple) : 0;
    if (!copy) {
        return connection;
    }
    struct proxied own = *copy;
    own.deadline = now + HALF_CLOSED_LIFETIME;
    oko_update(proxied, tuple, &own);
    return oko_lookup(proxied, tuple);
}

OKO_INLINE void forget_proxied(const struct tuple *tuple)
{
    oko_delete(proxied, tuple);
    oko_delete(copies, tuple);
}

OKO_INLINE void renew(struct proxied *connection, u64 now)
{
    connection->deadline = now + (!connection->closed ? OPEN_LIFETIME
        : connection->closed == (CLIENT_CLOSED | SERVER_CLOSED) ? CLOSED_LIFETIME : HALF_CLOSED_LIFETIME);
}

/* Copies the packet's first bytes to scratch memory. Go forward from there: stock kernels take no negative offset. */
OKO_INLINE u8 *copy_headers(u64 size)
{
    u8 *copy = oko_scratch(2 * HEADROOM + 128);
    oko_copy(copy, 0, size);
    return copy;
}

/* After copy_headers(): sends, in the packet's place, a segment of `size` bytes whose checksum is still 0. */
OKO_INLINE void replace_segment(const struct oko_packet *packet, u8 *copy, u64 before, u64 size)
{
    u64 start = oko_opaque(packet->ip), ip_size = oko_opaque(before - start);
    u64 sum = (u64)oko_htons(OKO_TCP) + oko_htons(size);
    if (start > HEADROOM || ip_size > HEADROOM) {
        return;
    }
    u8 *ip = copy + start, *header = copy + before;
    if (packet->version == 4) {
        oko_put16(ip, 2, ip_size + size);
        oko_put_raw16(ip, 6, oko_raw16(ip, 6) & oko_htons(0x4000));
        oko_put_raw16(ip, 10, 0);
        oko_put_raw16(ip, 10, ~oko_sum(ip, ip_size, 0));
        sum = oko_sum(ip + 12, 8, sum);
    } else {
        oko_put16(ip, 4, ip_size - 40 + size);
        sum = oko_sum(ip + 8, 32, sum);
    }
    oko_put_raw16(header, 16, ~oko_sum(header, size, sum));
    oko_replace(copy, before + size);
}

#define shift32(header, at, shift) oko_put32(header, at, oko_u32(header, at) + (shift))

/* Adds to the two time stamps of a copied header, and to the edges of its SACK blocks. */
OKO_INLINE void shift_options(const struct oko_packet *packet, const struct oko_tcp *tcp, u8 *header, u32 stamp,
                              u32 echo, u32 edges)
{
    u64 places = oko_locate_tcp_options_(packet, tcp->header_length);
    u64 stamps = oko_opaque(places >> 6 * 8) & 63, sack = oko_opaque(places >> 6 * 5) & 63;
    if (stamps && oko_u8(header + stamps, 1) == 10) {
        shift32(header + stamps, 2, stamp);
        shift32(header + stamps, 6, echo);
    }
    u64 size = sack && edges ? oko_u8(header + sack, 1) : 0;
#pragma clang loop unroll(full)
    for (int at = 2; at < 34; at += 4) {
        if (size >= (u64)at + 4) {
            shift32(header + sack, at, edges);
        }
    }
}

/* Sends the copied headers in the packet's own, and mends the checksum, given the header's sum before the changes. */
OKO_INLINE void rewrite_segment(u8 *copy, u64 before, u64 size, u64 sum_before)
{
    u8 *header = copy + before;
    oko_put_raw16(header, 16, oko_checksum_change(oko_raw16(header, 16), sum_before, oko_sum(header, size, 0)));
    oko_rewrite(copy, before + size);
}

OKO_INLINE u64 rescaled(u64 window, u64 from, u64 to)
{
    return oko_min(window << (from == NO_SCALE ? 0 : from & 15) >> (to == NO_SCALE ? 0 : to & 15), 0xffff);
}
