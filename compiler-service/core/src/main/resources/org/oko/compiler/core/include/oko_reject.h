/*
 * Answers a packet with its TCP reset or its ICMP error, in the name of its destination.
 *
 *     if (oko_parse(&packet, frame, length) && oko_may_reject(&packet)) {
 *         oko_reject(&packet, OKO_RESET);
 *     }
 *     return OKO_MATCH;
 *
 * Nothing here limits the rate. The packet's checksums are not checked, since with offloads they are not finished.
 */
#pragma once

#include "oko.h"

/* How to reject. With OKO_RESET, a packet that is not TCP gets OKO_PORT_UNREACHABLE. */
enum { OKO_RESET, OKO_PORT_UNREACHABLE, OKO_HOST_UNREACHABLE, OKO_NET_UNREACHABLE, OKO_PROHIBITED };

/* An error quotes as much as keeps it within the size that every host takes: 576 bytes in IPv4, 1,280 in IPv6. */
enum { OKO_IPV4_QUOTE_ = 576 - 20 - 8, OKO_IPV6_QUOTE_ = 1280 - 40 - 8, OKO_ETHERNET_ = 14 + 4 * OKO_MAX_VLAN_TAGS };

/* Whether the address stands for one host that can be on a wire. */
OKO_INLINE int oko_is_one_host_(u64 version, oko_ip address)
{
    if (version == 4) {
        u64 first = address.words[1] >> 32 & 0xff;
        return first && first != 127 && first < 224;
    }
    return address.words[0] && (u8)address.words[0] != 0xff;
}

/*
 * After oko_parse(): whether the packet may be answered. A reset, an ICMP error or redirect, a later fragment, a packet
 * with a cut-off header, and one from or to anything but one host may not.
 */
OKO_INLINE int oko_may_reject(struct oko_packet *packet)
{
    if (packet->length < 14 || (oko_u8(packet->frame, 0) | oko_u8(packet->frame, 6)) & 1 || packet->later_fragment
        || packet->end > packet->length || !oko_is_one_host_(packet->version, packet->source)
        || !oko_is_one_host_(packet->version, packet->destination)) {
        return 0;
    }
    if (packet->protocol == OKO_TCP) {
        struct oko_tcp tcp;
        return oko_parse_tcp(packet, &tcp) && !(tcp.flags & OKO_RST);
    }
    if (packet->protocol != (packet->version == 4 ? OKO_ICMP : OKO_ICMPV6)) {
        return 1;
    }
    if (!oko_has_transport(packet, 8)) {
        return 0;
    }
    u64 type = oko_u8(oko_transport(packet), 0);
    if (packet->version == 6) {
        return type >= 128 && type != 137;
    }
    /* The queries and their replies. A type that we do not know may be an error. */
    return type == 0 || (type >= 8 && type <= 18 && type != 11 && type != 12);
}

/*
 * Writes the Ethernet header, the tags and the IP header of an answer that carries `size` bytes of a protocol. They end
 * at `body`, which has OKO_ANSWER_HEADERS bytes of zeroed scratch memory before it. Returns how many of those it used.
 */
#define OKO_ANSWER_HEADERS (OKO_ETHERNET_ + 40)
OKO_INLINE u64 oko_answer_headers(const struct oko_packet *packet, u8 *body, u64 protocol, u64 size)
{
    u64 link = oko_opaque(packet->ip), used;
    if (link < 14 || link > OKO_ETHERNET_) {
        return 0;
    }
    if (packet->version == 4) {
        used = link + 20;
        oko_put8(body, -20, 0x45);
        oko_put16(body, -18, 20 + size);
        oko_put16(body, -14, 0x4000);
        oko_put16(body, -12, 64 << 8 | protocol);
        oko_put_raw32(body, -8, packet->destination.words[1] >> 32);
        oko_put_raw32(body, -4, packet->source.words[1] >> 32);
        oko_put_raw16(body, -10, ~oko_sum(body - 20, 20, 0));
    } else {
        used = link + 40;
        oko_put8(body, -40, 0x60);
        oko_put16(body, -36, size);
        oko_put16(body, -34, protocol << 8 | 64);
        oko_put_raw64(body, -32, packet->destination.words[0]);
        oko_put_raw64(body, -24, packet->destination.words[1]);
        oko_put_raw64(body, -16, packet->source.words[0]);
        oko_put_raw64(body, -8, packet->source.words[1]);
    }
    u8 *start = body - oko_opaque(used);
    oko_copy(start, 0, link);
    u64 destination = oko_raw32(start, 0) | oko_raw16(start, 4) << 32;
    oko_put_raw32(start, 0, oko_raw32(start, 6));
    oko_put_raw16(start, 4, oko_raw16(start, 10));
    oko_put_raw32(start, 6, destination);
    oko_put_raw16(start, 10, destination >> 32);
    return used;
}

/* After oko_answer_headers(): the sum of the pseudo-header that TCP, UDP and ICMPv6 start their checksums with. */
OKO_INLINE u64 oko_pseudo_header_sum(const struct oko_packet *packet, const u8 *body, u64 protocol, u64 size)
{
    u64 rest = (u64)oko_htons(protocol) + oko_htons(size);
    return packet->version == 4 ? oko_sum(body - 8, 8, rest) : oko_sum(body - 32, 32, rest);
}

/* The verifier allows for the longest headers behind the latest start, so their room is counted twice. */
#define oko_answer_body(size) ((u8 *)oko_scratch(2 * OKO_ANSWER_HEADERS + (size)) + OKO_ANSWER_HEADERS)

/*
 * Writes the 20 bytes of a segment's reset at `body`, and the headers before them as oko_answer_headers() does. The
 * sender takes a reset whose number is the one that it acknowledged, or that acknowledges all that it sent.
 */
OKO_INLINE u64 oko_write_reset(const struct oko_packet *packet, const struct oko_tcp *tcp, u8 *body)
{
    oko_put16(body, 0, tcp->destination_port);
    oko_put16(body, 2, tcp->source_port);
    if (tcp->flags & OKO_ACK) {
        oko_put32(body, 4, tcp->acknowledgement);
        oko_put16(body, 12, 5 << 12 | OKO_RST);
    } else {
        oko_put32(body, 8, tcp->sequence + tcp->payload_length + (tcp->flags & OKO_FIN) + (tcp->flags >> 1 & 1));
        oko_put16(body, 12, 5 << 12 | OKO_RST | OKO_ACK);
    }
    u64 headers = oko_answer_headers(packet, body, OKO_TCP, 20);
    oko_put_raw16(body, 16, ~oko_sum(body, 20, oko_pseudo_header_sum(packet, body, OKO_TCP, 20)));
    return headers;
}

OKO_INLINE void oko_reset_(const struct oko_packet *packet, const struct oko_tcp *tcp)
{
    u8 *body = oko_answer_body(20);
    u64 headers = oko_write_reset(packet, tcp, body);
    if (headers) {
        oko_answer(body - headers, headers + 20);
    }
}

OKO_INLINE void oko_unreachable_(const struct oko_packet *packet, u64 how)
{
    /* A code in each 4 bits, in the order of the ways to reject. */
    u64 ipv4 = packet->version == 4, code = (ipv4 ? 0xd0133 : 0x10344) >> (how & 7) * 4 & 15;
    u64 protocol = ipv4 ? OKO_ICMP : OKO_ICMPV6;
    u64 quoted = oko_opaque(oko_min(packet->end - packet->ip, ipv4 ? OKO_IPV4_QUOTE_ : OKO_IPV6_QUOTE_));
    if (quoted > OKO_IPV6_QUOTE_) {
        return;
    }
    u8 *body = oko_answer_body(8 + OKO_IPV6_QUOTE_);
    oko_put16(body, 0, (ipv4 ? 3 : 1) << 8 | code);
    u64 headers = oko_answer_headers(packet, body, protocol, 8 + quoted);
    if (headers && !oko_copy(body + 8, packet->ip, quoted)) {
        u64 pseudo_header = ipv4 ? 0 : oko_pseudo_header_sum(packet, body, protocol, 8 + quoted);
        oko_put_raw16(body, 2, ~oko_sum(body, 8 + quoted, pseudo_header));
        oko_answer(body - headers, headers + 8 + quoted);
    }
}

/* After oko_may_reject(). It takes the scratch memory, and the answer leaves if the program returns OKO_MATCH. */
OKO_INLINE void oko_reject(struct oko_packet *packet, u64 how)
{
    struct oko_tcp tcp;
    if (how == OKO_RESET && oko_parse_tcp(packet, &tcp)) {
        oko_reset_(packet, &tcp);
    } else {
        oko_unreachable_(packet, how);
    }
}
