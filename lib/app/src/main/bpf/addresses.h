/* A packet's addresses, for the programs that look them up in sets. */
#pragma once

#include "oko.h"

/* Addresses with this value count as absent, so that two variants of a program can read one map as two sets. */
const volatile u32 ignored = 0;

#define holds(set, address) ({ u32 value = oko_prefix_value(set, address); value && value != ignored; })

/* An IPv6 header's mapped address would pass for IPv4, so it counts as the unspecified one. */
OKO_INLINE oko_ip unmapped(u64 first, u64 second)
{
    int mapped = !first && (second & 0xffffffff) == oko_ip_from_ipv4(0).words[1];
    return (oko_ip){ { first, mapped ? 0 : second } };
}

/* Asks nothing of what follows the addresses, unlike oko_parse(): else one extension header too many would get by. */
OKO_INLINE int find_addresses(oko_ip *source, oko_ip *destination, void *frame, u64 length)
{
    struct oko_packet packet;
    u64 type = oko_parse_ethernet(&packet, frame, length), offset = packet.ip;
    if (type == 0x0800 && oko_has(&packet, offset, 20)) {
        const u8 *ip = oko_at(&packet, offset);
        *source = oko_ip_from_ipv4(oko_raw32(ip, 12));
        *destination = oko_ip_from_ipv4(oko_raw32(ip, 16));
        return 1;
    }
    if (type == 0x86dd && oko_has(&packet, offset, 40)) {
        const u8 *ip = oko_at(&packet, offset);
        *source = unmapped(oko_raw64(ip, 8), oko_raw64(ip, 16));
        *destination = unmapped(oko_raw64(ip, 24), oko_raw64(ip, 32));
        return 1;
    }
    return 0;
}
