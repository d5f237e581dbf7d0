/* From a frame to its connection's key and its segment, through one tunnel, and as far as the frame is not cut off. */
#pragma once

#include "state.h"

#define GRE 47
#define VXLAN_PORT 4789
#define ETHER_IPV4 0x0800
#define ETHER_IPV6 0x86dd
#define ETHER_BRIDGED 0x6558
#define ETHER_ERSPAN 0x88be
#define ETHER_ERSPAN_3 0x22eb
/* The ports, both sequence numbers and the flags. */
#define TCP_ESSENTIALS 14

/* The options of nearly every packet are a time stamp behind two pads, which need no search. */
OKO_INLINE void read_options(const struct oko_packet *packet, const struct oko_tcp *tcp, struct segment *in)
{
#ifndef OKO_UPSTREAM
    if (tcp->header_length == 20 || in->cut_at) {
        return;
    }
    if (tcp->header_length == 32 && !(tcp->flags & OKO_SYN)) {
        const u8 *option = oko_at_known(packet, packet->transport + 20, 12);
        if (oko_raw32(option, 0) == oko_htonl(0x0101080a)) {
            in->has_stamp = 1;
            in->stamp = oko_u32(option, 4);
            in->echo = oko_u32(option, 8);
            return;
        }
    }
#endif
    struct oko_tcp_options options;
    oko_parse_tcp_options(packet, tcp, &options);
    in->has_stamp = options.has_timestamp;
    in->stamp = options.timestamp;
    in->echo = options.timestamp_echo;
    in->has_sack = oko_any(options.sack_blocks);
    in->sack_left = options.sack_left;
    in->sack_right = options.sack_right;
    in->mss = options.mss;
    in->offers_scale = options.has_window_scale;
    in->scale = options.window_scale;
}

/* Returns 1 if the packet goes from b to a. Any order does, as long as both directions agree on it. */
OKO_INLINE u64 read_ends(const struct oko_packet *packet, const struct oko_tcp *tcp, struct key *key)
{
    const u64 *from = packet->source.words, *to = packet->destination.words;
    u64 difference = oko_select(oko_any(from[1] ^ to[1]), from[1] ^ to[1], from[0] ^ to[0]);
    u64 word = oko_select(oko_any(from[1] ^ to[1]), from[1], from[0]);
    u64 from_b = oko_select(oko_any(difference), oko_any(word & difference & -difference),
                            oko_less(tcp->destination_port, tcp->source_port));
    key->address_a = (oko_ip){ { oko_select(from_b, to[0], from[0]), oko_select(from_b, to[1], from[1]) } };
    key->address_b = (oko_ip){ { oko_select(from_b, from[0], to[0]), oko_select(from_b, from[1], to[1]) } };
    key->port_a = oko_select(from_b, tcp->destination_port, tcp->source_port);
    key->port_b = oko_select(from_b, tcp->source_port, tcp->destination_port);
    return from_b;
}

#ifdef OKO_UPSTREAM

OKO_INLINE int find_tcp(struct oko_packet *packet, struct oko_tcp *tcp, struct key *key, struct segment *in,
                        const void *frame, u64 length)
{
    if (!oko_parse(packet, frame, length) || !oko_parse_tcp(packet, tcp)) {
        return 0;
    }
    key->vlan = oko_select(oko_less(14, packet->ip), oko_u16(packet->frame, 14) & 0xfff, 0);
    key->inner_vlan = oko_select(oko_less(18, packet->ip), oko_u16(packet->frame, 18) & 0xfff, 0);
    return 1;
}

#else

/* Steps over the Ethernet header at `*offset` and its tags, and returns the EtherType. */
OKO_INLINE u64 skip_ethernet(const struct oko_packet *packet, u64 *offset, struct key *key)
{
    const u8 *header = oko_at_known(packet, *offset, 22);
    key->vlan = key->inner_vlan = 0;
    *offset += 14;
    if (!oko_is_vlan_(oko_raw16(header, 12))) {
        return oko_u16(header, 12);
    }
    key->vlan = oko_u16(header, 14) & 0xfff;
    *offset += 4;
    if (!oko_is_vlan_(oko_raw16(header, 16))) {
        return oko_u16(header, 16);
    }
    key->inner_vlan = oko_u16(header, 18) & 0xfff;
    *offset += 4;
    return oko_u16(header, 20);
}

/* Steps over VXLAN, GRE or ERSPAN, and returns the EtherType of what it carries, or 0. */
OKO_INLINE u64 skip_tunnel(const struct oko_packet *packet, u64 *offset)
{
    const u8 *header = oko_at_known(packet, packet->transport, 4);
    if (packet->protocol == OKO_UDP) {
        *offset = packet->transport + 16;
        return oko_u16(header, 2) == VXLAN_PORT ? ETHER_BRIDGED : 0;
    }
    /* A checksum, a key and a sequence number add a word each. Source routes and other versions are not read. */
    u64 flags = oko_u16(header, 0), type = oko_u16(header, 2), numbered = flags >> 12 & 1;
    if (packet->protocol != GRE || flags & 0x4007) {
        return 0;
    }
    *offset = packet->transport + 4 * (1 + (flags >> 15) + (flags >> 13 & 1) + numbered);
    if (type == ETHER_ERSPAN) {
        /* Type I has neither a sequence number nor a header. */
        *offset += 8 * numbered;
        return ETHER_BRIDGED;
    }
    if (type == ETHER_ERSPAN_3) {
        *offset += 12 + 8 * (oko_u8(oko_at_known(packet, *offset, 12), 11) & 1);
        return ETHER_BRIDGED;
    }
    return type;
}

/* As in a quoted header, a length of 0 means the rest of the frame: segmentation offload leaves it so. */
OKO_INLINE int parse_ip(struct oko_packet *packet, u64 type, u64 offset)
{
    offset = oko_opaque(offset) & 0xffff;
    return (type == ETHER_IPV4 ? oko_parse_ipv4_(packet, offset, 1)
        : type == ETHER_IPV6 && oko_parse_ipv6_(packet, offset, 1)) && !packet->later_fragment;
}

OKO_INLINE int find_tcp(struct oko_packet *packet, struct oko_tcp *tcp, struct key *key, struct segment *in,
                        const void *frame, u64 length)
{
    *packet = (struct oko_packet){ .frame = frame, .length = length };
    u64 offset = 0, type = skip_ethernet(packet, &offset, key);
    if (!parse_ip(packet, type, offset)) {
        return 0;
    }
    if (packet->protocol != OKO_TCP) {
        type = skip_tunnel(packet, &offset);
        if (type == ETHER_BRIDGED) {
            type = skip_ethernet(packet, &offset, key);
        }
        if (!parse_ip(packet, type, offset) || packet->protocol != OKO_TCP) {
            return 0;
        }
    }
    const u8 *ip = oko_at_known(packet, packet->ip, 8);
    in->labelled = packet->version == 6;
    in->id = in->labelled ? oko_u32(ip, 0) & 0xfffff : oko_u16(ip, 4);

    packet->transport = oko_opaque(packet->transport) & 0xffff;
    const u8 *header = oko_at_known(packet, packet->transport, TCP_ESSENTIALS);
    u64 size = oko_u8(header, 12) >> 4 << 2, payload = packet->transport + size;
    if (size < 20 || payload > packet->end) {
        return 0;
    }
    *tcp = (struct oko_tcp){
        .source_port = oko_u16(header, 0), .destination_port = oko_u16(header, 2), .sequence = oko_u32(header, 4),
        .acknowledgement = oko_u32(header, 8), .flags = oko_u8(header, 13), .window = 0xffff, .header_length = size,
        .payload_length = packet->end - payload,
    };
    in->cut_at = payload > length ? length : 0;
    if (packet->transport + TCP_ESSENTIALS + 2 <= length) {
        tcp->window = oko_u16(oko_at_known(packet, packet->transport + TCP_ESSENTIALS, 2), 0);
    }
    return 1;
}

#endif

/* `in` starts as zeros. Returns 0 unless the frame holds TCP. */
OKO_INLINE int read_segment(const void *frame, u64 length, struct key *key, u64 *from_b, struct segment *in)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    if (!find_tcp(&packet, &tcp, key, in, frame, length)) {
        return 0;
    }
    *from_b = read_ends(&packet, &tcp, key);
    in->seq = tcp.sequence;
    in->ack = tcp.acknowledgement;
    in->flags = tcp.flags;
    in->window = tcp.window;
    in->payload = tcp.payload_length;
    in->option_bytes = tcp.header_length - 20;
    in->from_lower_port = oko_less(tcp.source_port, tcp.destination_port);
    read_options(&packet, &tcp, in);
    return 1;
}
