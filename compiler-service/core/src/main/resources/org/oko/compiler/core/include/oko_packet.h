/* Ethernet, VLAN, IPv4 and IPv6. Include "oko.h" instead of this file. */
#pragma once

#include "oko_base.h"

#define OKO_ICMP 1
#define OKO_TCP 6
#define OKO_UDP 17
#define OKO_ICMPV6 58

#define OKO_MAX_VLAN_TAGS 2
#define OKO_MAX_IPV6_EXTENSIONS 4

/* Headers as they are on the wire, for the pointer that oko_transport() gives. */

struct oko_udp {
    oko_be16 source_port, destination_port, length, checksum;
};

struct oko_icmp {
    u8 type, code;
    oko_be16 checksum, id, sequence;
};

/* What oko_parse() finds. Offsets count from the start of the frame. Fields that you do not use cost nothing. */
struct oko_packet {
    const u8 *frame;
    u64 length;         /* of the frame */
    u64 ip;             /* offset of the IP header */
    u64 transport;      /* offset of what follows the IP header, its options and its extension headers */
    u64 end;            /* offset at which the IP header says that the packet ends; may be beyond the frame */
    u64 version;        /* 4 or 6 */
    u64 protocol;       /* OKO_TCP and so on */
    u64 ttl;
    u64 fragment;       /* 1 for any part of a fragmented packet */
    u64 later_fragment; /* 1 for a part other than the first, which has no transport header */
    oko_ip source, destination;
    u64 oversized;      /* 1 for an offloaded packet too long for its length field (BIG TCP); `end` is the frame's */
};

/*
 * Whether the frame has `size` (a constant) bytes at `offset`, which must be a u64 variable or field below 65536.
 * After it, oko_at() with the same variable gives a pointer that both verifiers accept.
 */
#define oko_has(packet, offset, size) ({ \
    asm("" : "+r"(offset)); \
    oko_opaque((offset) + (size)) <= (packet)->length; })

OKO_INLINE const void *oko_at(const struct oko_packet *packet, u64 offset)
{
    const u8 *pointer = packet->frame;
#ifdef OKO_UPSTREAM
    /* That verifier learns a range only from a mask, and refuses "scalar += pointer", which clang may choose. */
    asm("%1 &= 65535\n%0 += %1" : "+r"(pointer), "+r"(offset));
#else
    asm("%0 += %1" : "+r"(pointer) : "r"(offset));
#endif
    return pointer;
}

/*
 * As oko_at(), for bytes that you know to be in the frame when the verifier cannot see why. If they are not, the
 * program ends at once with OKO_NO_MATCH. `size` is a constant.
 */
#define oko_at_known(packet, offset, size) ({ \
    const u8 *oko_pointer_ = (packet)->frame; \
    u64 oko_offset_ = (offset), oko_end_; \
    asm volatile("%1 &= 65535\n%2 = %1\n%2 += %4\nif %3 >= %2 goto +2\nr0 = 0\nexit\n%0 += %1" \
                 : "+&r"(oko_pointer_), "+&r"(oko_offset_), "=&r"(oko_end_) : "r"((packet)->length), "i"(size)); \
    (const void *)oko_pointer_; })

/* Loads at a constant distance from a checked pointer: as stored, or converted from network byte order. */
#define OKO_LOAD_(type, pointer, at) (*(const type __attribute__((may_alias)) *)((const u8 *)(pointer) + (at)))
#define oko_u8(pointer, at) ((u64)OKO_LOAD_(u8, pointer, at))
#define oko_raw16(pointer, at) ((u64)OKO_LOAD_(u16, pointer, at))
#define oko_raw32(pointer, at) ((u64)OKO_LOAD_(u32, pointer, at))
#define oko_raw64(pointer, at) ((u64)OKO_LOAD_(u64, pointer, at))
#define oko_u16(pointer, at) ((u64)oko_ntohs(OKO_LOAD_(u16, pointer, at)))
#define oko_u32(pointer, at) ((u64)oko_ntohl(OKO_LOAD_(u32, pointer, at)))

OKO_INLINE u64 oko_is_vlan_(u64 raw_type)
{
    return oko_equal(raw_type, oko_htons(0x8100)) | oko_equal(raw_type, oko_htons(0x88a8));
}

/* Hop-by-hop, routing, fragment, authentication and destination options. */
OKO_INLINE u64 oko_is_ipv6_extension_(u64 protocol)
{
    return oko_equal(protocol, 0) | oko_equal(protocol, 43) | oko_equal(protocol, 44) | oko_equal(protocol, 51)
        | oko_equal(protocol, 60);
}

/*
 * The value of an IP length field that counts from `start`. Linux leaves 0 in an offloaded packet that is too long for
 * the field. No wire carries a frame of that size, so on any other frame a 0 is taken at its word. A quoted header has
 * lost its packet, and the upstream switch has no offloads.
 */
OKO_INLINE u64 oko_ip_length_(struct oko_packet *packet, u64 field, u64 start, int quoted)
{
    packet->oversized = 0;
#ifndef OKO_UPSTREAM
    if (__builtin_expect(!field, 0) && (quoted || packet->length > start + 0xffff)) {
        packet->oversized = 1;
        return packet->length - start;
    }
#endif
    return field;
}

OKO_INLINE int oko_parse_ipv4_(struct oko_packet *packet, u64 offset, int quoted)
{
    if (!oko_has(packet, offset, 20)) {
        return 0;
    }
    const u8 *ip = oko_at(packet, offset);
    u64 header = (oko_u8(ip, 0) & 15) * 4, total = oko_ip_length_(packet, oko_u16(ip, 2), offset, quoted);
    u64 fragment = oko_u16(ip, 6);
    if (oko_u8(ip, 0) >> 4 != 4 || header < 20 || total < header) {
        return 0;
    }
    packet->ip = offset;
    packet->transport = offset + header;
    packet->end = offset + total;
    packet->version = 4;
    packet->protocol = oko_u8(ip, 9);
    packet->ttl = oko_u8(ip, 8);
    packet->fragment = oko_any(fragment & 0x3fff);
    packet->later_fragment = oko_any(fragment & 0x1fff);
    packet->source = oko_ip_from_ipv4(oko_raw32(ip, 12));
    packet->destination = oko_ip_from_ipv4(oko_raw32(ip, 16));
    return 1;
}

/* Parses an IPv4 header at `offset`, such as the one inside a tunnel. Needs `frame` and `length` set. */
OKO_INLINE int oko_parse_ipv4(struct oko_packet *packet, u64 offset)
{
    return oko_parse_ipv4_(packet, offset, 0);
}

/* Steps over extension headers. Fails if one is cut off or if there are too many. */
OKO_INLINE int oko_skip_ipv6_extensions_(struct oko_packet *packet)
{
    OKO_LOOP
    for (int i = 0; i < OKO_MAX_IPV6_EXTENSIONS; i++) {
        u64 present = oko_is_ipv6_extension_(packet->protocol) & (packet->later_fragment ^ 1);
#ifndef OKO_UPSTREAM
        if (!present) {
            return 1;
        }
#endif
        /* Where there is no header, the step reads the start of the frame and keeps nothing of it. */
        u64 offset = oko_select(present, packet->transport, 0) & 0xffff;
        if (!oko_has(packet, offset, 8)) {
            return 0;
        }
        const u8 *header = oko_at(packet, offset);
        u64 is_fragment = present & oko_equal(packet->protocol, 44), units = oko_u8(header, 1);
        u64 size = oko_select(oko_equal(packet->protocol, 51), units * 4 + 8, units * 8 + 8);
        u64 position = oko_select(is_fragment, oko_u16(header, 2), 0);
        packet->fragment |= oko_any(position & 0xfff9);
        packet->later_fragment |= oko_any(position & 0xfff8);
        packet->transport += oko_select(present, oko_select(is_fragment, 8, size), 0);
        packet->protocol = oko_select(present, oko_u8(header, 0), packet->protocol);
    }
    return !(oko_is_ipv6_extension_(packet->protocol) & (packet->later_fragment ^ 1));
}

OKO_INLINE int oko_parse_ipv6_(struct oko_packet *packet, u64 offset, int quoted)
{
    if (!oko_has(packet, offset, 40)) {
        return 0;
    }
    const u8 *ip = oko_at(packet, offset);
    if (oko_u8(ip, 0) >> 4 != 6) {
        return 0;
    }
    packet->ip = offset;
    packet->transport = offset + 40;
    packet->end = offset + 40 + oko_ip_length_(packet, oko_u16(ip, 4), offset + 40, quoted);
    packet->version = 6;
    packet->protocol = oko_u8(ip, 6);
    packet->ttl = oko_u8(ip, 7);
    packet->fragment = 0;
    packet->later_fragment = 0;
    packet->source = (oko_ip){ { oko_raw64(ip, 8), oko_raw64(ip, 16) } };
    packet->destination = (oko_ip){ { oko_raw64(ip, 24), oko_raw64(ip, 32) } };
    return oko_skip_ipv6_extensions_(packet) && packet->transport <= packet->end;
}

/* Parses an IPv6 header and its extension headers at `offset`. Needs `frame` and `length` set. */
OKO_INLINE int oko_parse_ipv6(struct oko_packet *packet, u64 offset)
{
    return oko_parse_ipv6_(packet, offset, 0);
}

/* After oko_parse() of an ICMP error: parses the IP header that it quotes, and ends that packet with the error. */
OKO_INLINE int oko_parse_quoted(const struct oko_packet *error, struct oko_packet *quoted)
{
    *quoted = (struct oko_packet){ .frame = error->frame, .length = error->length };
    u64 offset = (error->transport + 8) & 0xffff;
    if (!(error->version == 4 ? oko_parse_ipv4_(quoted, offset, 1) : oko_parse_ipv6_(quoted, offset, 1))) {
        return 0;
    }
    quoted->end = error->end;
    return 1;
}

/* The EtherType behind any VLAN tags, or 0 for a runt frame. Sets `frame`, `length` and `ip`. */
OKO_INLINE u64 oko_parse_ethernet(struct oko_packet *packet, const void *frame, u64 length)
{
    /* Every field gets a value, so that no path leaves one unset, not even a path that is never taken. */
    *packet = (struct oko_packet){ .frame = frame, .length = length, .ip = 14 };
    if (length < 14 + 4 * OKO_MAX_VLAN_TAGS) {
        return 0;
    }
    u64 type = oko_raw16(frame, 12);
#pragma clang loop unroll(full)
    for (int tag = 1; tag <= OKO_MAX_VLAN_TAGS; tag++) {
        u64 tagged = oko_is_vlan_(type);
#ifndef OKO_UPSTREAM
        if (!tagged) {
            break;
        }
#endif
        type = oko_select(tagged, oko_raw16(frame, 12 + 4 * tag), type);
        packet->ip += (tagged & 1) * 4;
    }
    packet->ip = oko_opaque(packet->ip) & 31;
    return oko_ntohs(type);
}

/* The usual frame, at fixed offsets: no tag, and a whole IPv4 packet without options. */
OKO_INLINE int oko_parse_plain_(struct oko_packet *packet, const void *frame, u64 length)
{
    /* The first word holds the EtherType, the version and the header's length. */
    if (length < 34 || (oko_raw32(frame, 12) & 0xffffff) != 0x450008 || oko_raw16(frame, 20) & oko_htons(0x3fff)
        || oko_u16(frame, 16) < 20) {
        return 0;
    }
    packet->frame = frame;
    packet->length = length;
    packet->ip = 14;
    packet->transport = 34;
    packet->end = 14 + oko_u16(frame, 16);
    packet->version = 4;
    packet->protocol = oko_u8(frame, 23);
    packet->ttl = oko_u8(frame, 22);
    packet->fragment = packet->later_fragment = packet->oversized = 0;
    packet->source = oko_ip_from_ipv4(oko_raw32(frame, 26));
    packet->destination = oko_ip_from_ipv4(oko_raw32(frame, 30));
    return 1;
}

/* Parses a frame up to its transport header. Returns 0 unless it holds a well-formed IPv4 or IPv6 header. */
OKO_INLINE int oko_parse(struct oko_packet *packet, const void *frame, u64 length)
{
#ifndef OKO_UPSTREAM
    if (__builtin_expect(oko_parse_plain_(packet, frame, length), 1)) {
        return 1;
    }
#endif
    u64 type = oko_parse_ethernet(packet, frame, length);
    if (type == 0x0800) {
        return oko_parse_ipv4(packet, packet->ip);
    }
    return type == 0x86dd && oko_parse_ipv6(packet, packet->ip);
}

/* Whether `size` (a constant) bytes of a transport header are there. Then oko_transport() points to them. */
#define oko_has_transport(packet, size) ({ \
    (packet)->transport = oko_opaque((packet)->transport) & 0xffff; \
    !(packet)->later_fragment && (packet)->transport + (size) <= (packet)->end \
        && oko_has(packet, (packet)->transport, size); })

OKO_INLINE const void *oko_transport(const struct oko_packet *packet)
{
    return oko_at(packet, packet->transport);
}
