/* Changes to a TCP segment that passes. `before` is the offset of its header, and at most OKO_HEADROOM. */
#pragma once

#include "oko.h"

#define OKO_HEADROOM 256

/* Copies the packet's first bytes to scratch memory. Go forward from there: stock kernels take no negative offset. */
OKO_INLINE u8 *oko_copy_headers(u64 size)
{
    u8 *copy = oko_scratch(2 * OKO_HEADROOM + 128);
    oko_copy(copy, 0, size);
    return copy;
}

/* After oko_copy_headers(): sends, in the packet's place, a segment of `size` bytes whose checksum is still 0. */
OKO_INLINE void oko_replace_segment(const struct oko_packet *packet, u8 *copy, u64 before, u64 size)
{
    u64 start = oko_opaque(packet->ip), ip_size = oko_opaque(before - start);
    u64 sum = (u64)oko_htons(OKO_TCP) + oko_htons(size);
    if (start > OKO_HEADROOM || ip_size > OKO_HEADROOM) {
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

#define oko_shift32(header, at, shift) oko_put32(header, at, oko_u32(header, at) + (shift))

/* Adds to the two time stamps of a copied header, and to the edges of its SACK blocks. */
OKO_INLINE void oko_shift_options(const struct oko_packet *packet, const struct oko_tcp *tcp, u8 *header, u32 stamp,
                                  u32 echo, u32 edges)
{
    u64 places = oko_locate_tcp_options_(packet, tcp->header_length);
    u64 stamps = oko_opaque(places >> 6 * 8) & 63, sack = oko_opaque(places >> 6 * 5) & 63;
    if (stamps && oko_u8(header + stamps, 1) == 10) {
        oko_shift32(header + stamps, 2, stamp);
        oko_shift32(header + stamps, 6, echo);
    }
    u64 size = sack && edges ? oko_u8(header + sack, 1) : 0;
#pragma clang loop unroll(full)
    for (int at = 2; at < 34; at += 4) {
        if (size >= (u64)at + 4) {
            oko_shift32(header + sack, at, edges);
        }
    }
}

/* Sends the copied headers in the packet's own, and mends the checksum, given the header's sum before the changes. */
OKO_INLINE void oko_rewrite_segment(u8 *copy, u64 before, u64 size, u64 sum_before)
{
    u8 *header = copy + before;
    oko_put_raw16(header, 16, oko_checksum_change(oko_raw16(header, 16), sum_before, oko_sum(header, size, 0)));
    oko_rewrite(copy, before + size);
}
