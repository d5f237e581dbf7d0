/* The TCP header and its options. Include "oko.h" instead of this file. */
#pragma once

#include "oko_packet.h"

#define OKO_FIN 0x01
#define OKO_SYN 0x02
#define OKO_RST 0x04
#define OKO_PSH 0x08
#define OKO_ACK 0x10
#define OKO_URG 0x20
#define OKO_ECE 0x40
#define OKO_CWR 0x80

/* How many options oko_parse_tcp_options() looks at, padding included. Define it before the include to change it. */
#ifndef OKO_MAX_TCP_OPTIONS
#define OKO_MAX_TCP_OPTIONS 10
#endif

/* In host byte order. */
struct oko_tcp {
    u64 source_port, destination_port;
    u64 sequence, acknowledgement;
    u64 flags;
    u64 window;         /* as sent, without scaling */
    u64 header_length;
    u64 payload_length; /* by the IP header */
};

/* An absent option leaves zeros. Of two options of one kind the last counts. */
struct oko_tcp_options {
    u64 mss;
    u64 has_window_scale, window_scale;
    u64 sack_permitted;
    u64 has_timestamp, timestamp, timestamp_echo;
    u64 sack_blocks, sack_left, sack_right; /* the edges are those of the first block */
};

/* After oko_parse(). Returns 0 unless the packet is TCP and its whole header is in the frame. */
OKO_INLINE int oko_parse_tcp(struct oko_packet *packet, struct oko_tcp *tcp)
{
    if (packet->protocol != OKO_TCP || !oko_has_transport(packet, 20)) {
        return 0;
    }
    const u8 *header = oko_transport(packet);
    u64 size = oko_u8(header, 12) >> 4 << 2, payload = packet->transport + size;
    if (size < 20 || payload > packet->end || payload > packet->length) {
        return 0;
    }
    tcp->source_port = oko_u16(header, 0);
    tcp->destination_port = oko_u16(header, 2);
    tcp->sequence = oko_u32(header, 4);
    tcp->acknowledgement = oko_u32(header, 8);
    tcp->flags = oko_u8(header, 13);
    tcp->window = oko_u16(header, 14);
    tcp->header_length = size;
    tcp->payload_length = packet->end - payload;
    return 1;
}

/* Where the option of each kind up to 8 starts in the TCP header, in six bits a kind. 0 is absent. */
OKO_INLINE u64 oko_locate_tcp_options_(const struct oko_packet *packet, u64 header_length)
{
    u64 places = 0, at = 20;
    OKO_LOOP
    for (int i = 0; i < OKO_MAX_TCP_OPTIONS; i++) {
        u64 live = oko_less(at + 1, header_length);
#ifndef OKO_UPSTREAM
        if (!live) {
            break;
        }
        /* Arithmetic on hidden values keeps the number of states that a verifier meets in this loop small. */
        at = oko_opaque(at);
#endif
        const u8 *option = oko_at_known(packet, packet->transport + oko_select(live, at, 0), 2);
        u64 kind = oko_u8(option, 0), size = oko_u8(option, 1);
        u64 is_padding = oko_opaque((kind ^ 1) - 1) >> 63;
        u64 broken = oko_opaque((kind - 1) | (size - 2) | (header_length - at - size)) >> 63;
        u64 keep = oko_opaque(live & (broken ^ 1) & oko_opaque(kind - 9) >> 63), shift = (kind * 6) & 63;
        places ^= (((places >> shift ^ at) & 63) * keep) << shift;
        at += oko_opaque(is_padding + oko_opaque(is_padding ^ 1) * (size | broken << 6));
    }
    return places;
}

/* After oko_parse_tcp(). Stops at the first malformed option, and ignores one of the wrong size. */
OKO_INLINE void oko_parse_tcp_options(const struct oko_packet *packet, const struct oko_tcp *tcp,
                                      struct oko_tcp_options *options)
{
    u64 places = oko_locate_tcp_options_(packet, tcp->header_length);
    /* An absent option, or one too near the end, is read from the fixed header, and what is read is discarded. */
#define OKO_OPTION_(name, kind, size) \
    u64 name##_at = places >> (6 * (kind)) & 63; \
    name##_at *= oko_opaque(name##_at + (size) - 1 - tcp->header_length) >> 63; \
    const u8 *name = oko_at_known(packet, packet->transport + name##_at, size); \
    u64 name##_size = oko_u8(name, 1) * oko_opaque(oko_opaque(-name##_at) >> 63)
    OKO_OPTION_(mss, 2, 4);
    options->mss = oko_u16(mss, 2) * oko_equal(mss_size, 4);
    OKO_OPTION_(scale, 3, 3);
    options->has_window_scale = oko_equal(scale_size, 3);
    options->window_scale = oko_u8(scale, 2) * options->has_window_scale;
    options->sack_permitted = oko_any(places >> (6 * 4) & 63);
    OKO_OPTION_(stamp, 8, 10);
    options->has_timestamp = oko_equal(stamp_size, 10);
    options->timestamp = oko_u32(stamp, 2) * options->has_timestamp;
    options->timestamp_echo = oko_u32(stamp, 6) * options->has_timestamp;
    OKO_OPTION_(sack, 5, 10);
    u64 has_sack = oko_less(9, sack_size);
    options->sack_blocks = (sack_size >> 3) * has_sack;
    options->sack_left = oko_u32(sack, 2) * has_sack;
    options->sack_right = oko_u32(sack, 6) * has_sack;
#undef OKO_OPTION_
}
