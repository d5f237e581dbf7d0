/*
 * A SYN cookie, and the options of the segments that open a connection. oko_proxy.h goes on from a returned one.
 *
 *   sequence number:  23 bits of SipHash | parity of the epoch | 8 bits of offers
 *   offers:           index of the MSS (3) | window scale, or 15 for none (4) | SACK (1)
 *   time stamp:       the client's exact MSS (16) | 1
 */
#pragma once

#include "oko_reject.h"

/* An epoch is 69 s, and a cookie is good in its own and the next. */
#define OKO_COOKIE_EPOCH_BITS 36
#define OKO_COOKIE_LIFETIME (2ull << OKO_COOKIE_EPOCH_BITS)
#define OKO_NO_SCALE 15
#define OKO_OPENING_SIZE 40

OKO_INLINE u64 oko_mss_at(u64 index)
{
    static const u16 SIZES[8] = { 536, 1200, 1300, 1360, 1400, 1440, 1460, 8940 };
    return SIZES[index & 7];
}

OKO_INLINE u64 oko_offers_of(const struct oko_tcp_options *options)
{
    u64 index = 0;
#pragma clang loop unroll(full)
    for (int next = 1; next < 8; next++) {
        index += oko_opaque(oko_mss_at(next) - 1 - options->mss) >> 63;
    }
    u64 scale = options->has_window_scale ? oko_min(options->window_scale, 14) : OKO_NO_SCALE;
    return index << 5 | scale << 1 | options->sack_permitted;
}

#define oko_scale_in(offers) ((offers) >> 1 & 15)
/* The server's scale counts only if the client offers one. */
#define oko_shown_scale(offers, scale) (oko_scale_in(offers) == OKO_NO_SCALE ? OKO_NO_SCALE : (scale))

/* The packet is the client's. The secret has two words. */
OKO_INLINE u32 oko_cookie_of(const u64 *secret, const struct oko_packet *packet, const struct oko_tcp *tcp,
                             u32 first_sequence, u64 offers, u64 epoch)
{
    u64 key[2] = { secret[0], secret[1] + epoch };
    u64 input[5] = { packet->source.words[0], packet->source.words[1], packet->destination.words[0],
        packet->destination.words[1],
        tcp->source_port | tcp->destination_port << 16 | (u64)first_sequence << 32 };
    key[0] += offers;
    return oko_siphash(key, input, sizeof(input)) << 9 | (epoch & 1) << 8 | offers;
}

/* Writes the 20 bytes of options of a SYN or SYN+ACK, with NOPs for those that it lacks. */
OKO_INLINE void oko_put_opening_options(u8 *header, u64 mss, u64 scale, u64 sack, u64 has_stamps, u32 stamp, u32 echo)
{
    oko_put32(header, 20, 0x02040000 | mss);
    oko_put16(header, 24, sack ? 0x0402 : 0x0101);
    oko_put16(header, 26, has_stamps ? 0x080a : 0x0101);
    oko_put32(header, 28, has_stamps ? stamp : 0x01010101);
    oko_put32(header, 32, has_stamps ? echo : 0x01010101);
    oko_put32(header, 36, scale == OKO_NO_SCALE ? 0x01010101 : 0x01030300 | scale);
}

/* The floods that need cookies copy Linux, whose options can be read without a walk through them. */
OKO_INLINE void oko_parse_syn_options(const struct oko_packet *packet, const struct oko_tcp *tcp,
                                      struct oko_tcp_options *options)
{
    if (tcp->header_length == OKO_OPENING_SIZE) {
        const u8 *header = oko_at_known(packet, packet->transport, OKO_OPENING_SIZE);
        if (oko_u16(header, 20) == 0x0204 && oko_u32(header, 24) == 0x0402080a
            && oko_u32(header, 36) >> 8 == 0x010303) {
            *options = (struct oko_tcp_options){ .mss = oko_u16(header, 22), .sack_permitted = 1, .has_timestamp = 1,
                .timestamp = oko_u32(header, 28), .has_window_scale = 1, .window_scale = oko_u8(header, 39) };
            return;
        }
    }
    oko_parse_tcp_options(packet, tcp, options);
}

/* A SYN+ACK without its options. The window is 0, so the client waits for the server. */
OKO_INLINE void oko_put_cookie(u8 *header, const struct oko_tcp *tcp, u32 cookie)
{
    oko_put16(header, 0, tcp->destination_port);
    oko_put16(header, 2, tcp->source_port);
    oko_put32(header, 4, cookie);
    oko_put32(header, 8, tcp->sequence + 1);
    oko_put16(header, 12, OKO_OPENING_SIZE << 10 | OKO_SYN | OKO_ACK);
}

/* After oko_put_cookie() and oko_put_opening_options() have filled an oko_answer_body(OKO_OPENING_SIZE). */
OKO_INLINE void oko_answer_cookie(const struct oko_packet *packet, u8 *header)
{
    u64 headers = oko_answer_headers(packet, header, OKO_TCP, OKO_OPENING_SIZE);
    if (headers) {
        oko_put_raw16(header, 16,
            ~oko_sum(header, OKO_OPENING_SIZE, oko_pseudo_header_sum(packet, header, OKO_TCP, OKO_OPENING_SIZE)));
        oko_answer(header - headers, headers + OKO_OPENING_SIZE);
    }
}

/*
 * Whether `cookie`, which is an ACK's acknowledgement less 1, is one of this epoch or the last. Sets the client's first
 * sequence number. A probe of the closed window repeats that, where the ACK itself was lost.
 */
OKO_INLINE int oko_returns_cookie(const u64 *secret, const struct oko_packet *packet, const struct oko_tcp *tcp,
                                  u32 cookie, u64 epoch, u32 *first)
{
    epoch -= (epoch ^ cookie >> 8) & 1;
    *first = tcp->sequence - 1;
    if (oko_cookie_of(secret, packet, tcp, *first, cookie & 0xff, epoch) == cookie) {
        return 1;
    }
    *first = tcp->sequence;
    return oko_cookie_of(secret, packet, tcp, *first, cookie & 0xff, epoch) == cookie;
}
