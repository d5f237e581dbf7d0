/*
 * A SYN cookie, and the options of the segments that open a connection.
 *
 *   sequence number:  23 bits of SipHash | parity of the epoch | 8 bits of offers
 *   offers:           index of the MSS (3) | window scale, or 15 for none (4) | SACK (1)
 *   time stamp:       the client's exact MSS (16) | 1
 */
#pragma once

#include "listeners.h"

/* An epoch is 69 s, and a cookie is good in its own and the next. */
#define COOKIE_EPOCH_BITS 36
#define COOKIE_LIFETIME (2ull << COOKIE_EPOCH_BITS)
#define NO_SCALE 15
#define OPENING_SIZE 40

OKO_INLINE u64 mss_at(u64 index)
{
    static const u16 SIZES[8] = { 536, 1200, 1300, 1360, 1400, 1440, 1460, 8940 };
    return SIZES[index & 7];
}

OKO_INLINE u64 offers_of(const struct oko_tcp_options *options)
{
    u64 index = 0;
#pragma clang loop unroll(full)
    for (int next = 1; next < 8; next++) {
        index += oko_opaque(mss_at(next) - 1 - options->mss) >> 63;
    }
    u64 scale = options->has_window_scale ? oko_min(options->window_scale, 14) : NO_SCALE;
    return index << 5 | scale << 1 | options->sack_permitted;
}

#define scale_in(offers) ((offers) >> 1 & 15)

/* The packet is the client's. */
OKO_INLINE u32 cookie_of(const struct proxy_state *state, const struct oko_packet *packet, const struct oko_tcp *tcp,
                         u32 first_sequence, u64 offers, u64 epoch)
{
    u64 key[2] = { state->key[0], state->key[1] + epoch };
    u64 input[5] = { packet->source.words[0], packet->source.words[1], packet->destination.words[0],
        packet->destination.words[1],
        tcp->source_port | tcp->destination_port << 16 | (u64)first_sequence << 32 };
    key[0] += offers;
    return oko_siphash(key, input, sizeof(input)) << 9 | (epoch & 1) << 8 | offers;
}

/* Writes the 20 bytes of options of a SYN or SYN+ACK, with NOPs for those that it lacks. */
OKO_INLINE void put_opening_options(u8 *header, u64 mss, u64 scale, u64 sack, u64 has_stamps, u32 stamp, u32 echo)
{
    oko_put32(header, 20, 0x02040000 | mss);
    oko_put16(header, 24, sack ? 0x0402 : 0x0101);
    oko_put16(header, 26, has_stamps ? 0x080a : 0x0101);
    oko_put32(header, 28, has_stamps ? stamp : 0x01010101);
    oko_put32(header, 32, has_stamps ? echo : 0x01010101);
    oko_put32(header, 36, scale == NO_SCALE ? 0x01010101 : 0x01030300 | scale);
}
