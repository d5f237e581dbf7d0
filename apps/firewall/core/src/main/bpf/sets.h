/*
 * Whether a packet's addresses are in address sets. A rule that names sets has one of these programs, and matches
 * its other fields by itself.
 */
#pragma once

#include "oko.h"

/*
 * A member has the value 1. While a set changes, an address that leaves has 2 and one that joins has 3, so that one
 * map serves the old rules and the new. The controller changes this constant for the new ones.
 */
const volatile u32 no_member = 3;

#define holds(set, address) ({ u32 value = oko_prefix_value(set, address); value && value != no_member; })

/* Reads no further than the addresses. The tracker denies a packet that is malformed, whichever rule it fits. */
OKO_INLINE int read_addresses(const void *frame, u64 length, oko_ip *source, oko_ip *destination)
{
    struct oko_packet packet;
    u64 type = oko_parse_ethernet(&packet, frame, length);
    if (type == 0x0800 && oko_has(&packet, packet.ip, 20)) {
        const void *ip = oko_at(&packet, packet.ip);
        *source = oko_ip_from_ipv4(oko_raw32(ip, 12));
        *destination = oko_ip_from_ipv4(oko_raw32(ip, 16));
        return 1;
    }
    if (type == 0x86dd && oko_has(&packet, packet.ip, 40)) {
        const void *ip = oko_at(&packet, packet.ip);
        *source = (oko_ip){ { oko_raw64(ip, 8), oko_raw64(ip, 16) } };
        *destination = (oko_ip){ { oko_raw64(ip, 24), oko_raw64(ip, 32) } };
        return 1;
    }
    return 0;
}
