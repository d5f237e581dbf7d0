/* From a packet to the key of its connection, which is the same in both directions. */
#pragma once

#include "settings.h"

/* Its type and size. */
#define JUMBO_OPTION 0xc204

/* The ends are sorted. An ICMP query has its id as the asker's port, and its type and code as the other. */
struct flow_key {
    oko_ip low, high;
    u16 low_port, high_port;
    u8 protocol;
    u8 high_asks; /* for ICMP, where two hosts may query each other under one id */
    u16 unused;
};

#ifdef OKO_UPSTREAM

OKO_INLINE u64 word_less(u64 a, u64 b)
{
    return oko_less(a >> 1, b >> 1) | (oko_equal(a >> 1, b >> 1) & oko_less(a & 1, b & 1));
}

/* Puts the ends into the key, and returns 1 if `from` is the high one. */
OKO_INLINE u64 sort_ends(struct flow_key *key, oko_ip from, oko_ip to, u64 source_port, u64 destination_port)
{
    u64 in_first = oko_any(from.words[0] ^ to.words[0]), in_second = oko_any(from.words[1] ^ to.words[1]);
    u64 from_high = word_less(
        oko_select(in_first, to.words[0], oko_select(in_second, to.words[1], destination_port)),
        oko_select(in_first, from.words[0], oko_select(in_second, from.words[1], source_port)));
    key->low.words[0] = oko_select(from_high, to.words[0], from.words[0]);
    key->low.words[1] = oko_select(from_high, to.words[1], from.words[1]);
    key->high.words[0] = oko_select(from_high, from.words[0], to.words[0]);
    key->high.words[1] = oko_select(from_high, from.words[1], to.words[1]);
    key->low_port = oko_select(from_high, destination_port, source_port);
    key->high_port = oko_select(from_high, source_port, destination_port);
    return from_high;
}

#else

OKO_INLINE void put_ends(struct flow_key *key, oko_ip low, oko_ip high, u64 low_port, u64 high_port)
{
    key->low = low;
    key->high = high;
    key->low_port = low_port;
    key->high_port = high_port;
}

/* The same with one branch. The barriers keep clang from making a branch of each word. */
OKO_INLINE u64 sort_ends(struct flow_key *key, oko_ip from, oko_ip to, u64 source_port, u64 destination_port)
{
    if (from.words[0] != to.words[0] ? oko_opaque(to.words[0]) < from.words[0]
        : from.words[1] != to.words[1] ? oko_opaque(to.words[1]) < from.words[1] : destination_port < source_port) {
        put_ends(key, to, from, destination_port, source_port);
        asm volatile("# from high" ::: "memory");
        return 1;
    }
    put_ends(key, from, to, source_port, destination_port);
    asm volatile("# from low" ::: "memory");
    return 0;
}

#endif

/* Fills the key, and returns 1 if the packet's source is its high end. */
OKO_INLINE u64 make_key(struct flow_key *key, const struct oko_packet *packet, u64 source_port, u64 destination_port)
{
    u64 from_high = sort_ends(key, packet->source, packet->destination, source_port, destination_port);
    key->protocol = packet->protocol;
    key->high_asks = 0;
    key->unused = 0;
    return from_high;
}

OKO_INLINE u64 is_mapped(oko_ip address)
{
    return oko_any(address.words[0] | (((address.words[1] >> 16) & 0xffff) ^ 0xffff) | (address.words[1] & 0xffff)) ^ 1;
}

/* No host takes a packet that is cut short, and an IPv4-mapped address would share the key of an IPv4 flow. */
OKO_INLINE u64 is_sound(const struct oko_packet *packet)
{
    return packet->end <= packet->length
        && (packet->version == 4 || !(is_mapped(packet->source) | is_mapped(packet->destination)));
}

/* Whether the one extension header is the hop-by-hop header that holds an oversized packet's length. */
OKO_INLINE u64 has_only_jumbo_header(const struct oko_packet *packet)
{
    if (packet->end - packet->transport <= 0xffff - 8 || packet->transport != packet->ip + 48) {
        return 0;
    }
    const u8 *ip = oko_at_known(packet, packet->ip, 48);
    return !oko_u16(ip, 4) && !oko_u8(ip, 6) && oko_u16(ip, 42) == JUMBO_OPTION;
}

/* Whether an IPv6 packet has an extension header other than that of its fragmentation, or one that no wire sees. */
OKO_INLINE u64 has_extensions(const struct oko_packet *packet)
{
    u64 any = oko_equal(packet->version, 6) & oko_less(packet->ip + 40 + 8 * packet->fragment, packet->transport);
#ifdef OKO_UPSTREAM
    return any;
#else
    return any && !has_only_jumbo_header(packet);
#endif
}
