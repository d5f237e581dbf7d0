/*
 * Gives a DNS server no more than RATE packets a second over UDP, and no query for a name outside ZONE.
 *
 *     ./oko tenant load dns-limiter dns-limiter.c -D RATE=5000 -D 'ZONE="shop.example"'
 */
#include "oko_dns.h"

#ifndef RATE
#define RATE 1000
#endif
#ifndef BURST
#define BURST (RATE / 10 + 1)
#endif
/* Without a dot at the end. Every name is in the empty one. */
#ifndef ZONE
#define ZONE ""
#endif

#define INTERVAL (1000000000ull / (RATE))
_Static_assert(RATE >= 1 && RATE <= 10000000 && BURST >= 1, "RATE is from 1 to 10000000, and BURST at least 1");

struct bucket {
    u64 full_at; /* each packet that passes puts this off by INTERVAL */
    u64 passed, over_rate, outside_zone;
};

OKO_ARRAY(bucket, struct bucket, 1);

/* Compares from the end, where a dot of the zone stands for the length of the label behind it. */
OKO_INLINE int is_in_zone(const struct oko_packet *packet, u64 start, u64 end)
{
    if (end < start + sizeof(ZONE) + 1) {
        return 0;
    }
    const u8 *name = oko_at_known(packet, end - sizeof(ZONE) - 1, sizeof(ZONE));
    u64 label = 0, differs = 0;
#pragma clang loop unroll(full)
    for (int at = sizeof(ZONE) - 1; at >= 0; at--) {
        u8 wanted = ("." ZONE)[at], any_case = (wanted | 32) >= 'a' && (wanted | 32) <= 'z' ? 32 : 0;
        differs |= (oko_u8(name, at) | any_case) ^ (wanted == '.' ? label : wanted | any_case);
        label = wanted == '.' ? 0 : label + 1;
    }
    return !differs;
}

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    if (!oko_parse(&packet, frame, length) || packet.protocol != OKO_UDP || !oko_has_transport(&packet, 8)
        || oko_u16(oko_transport(&packet), 2) != 53) {
        return OKO_NO_MATCH;
    }
    u64 only = 0, message = packet.transport + 8;
    struct bucket *state = oko_lookup(bucket, &only);
    if (!state) {
        return OKO_NO_MATCH;
    }
    packet.end = oko_min(packet.end, length);
    /* What is no plain query, such as a NOTIFY, is only limited. */
    u64 end = sizeof(ZONE) > 1 && oko_dns_kind(&packet, message) == OKO_DNS_QUERY
        ? oko_dns_name_end(&packet, message) : 0;
    if (end && !is_in_zone(&packet, message + OKO_DNS_HEADER, end)) {
        oko_count(&state->outside_zone, 1);
        return OKO_MATCH;
    }
    u64 now = oko_now(), full_at = state->full_at;
    if (full_at > now + ((BURST) - 1) * INTERVAL) {
        oko_count(&state->over_rate, 1);
        return OKO_MATCH;
    }
    if (full_at < now) {
        state->full_at = now;
    }
    oko_count(&state->full_at, INTERVAL);
    oko_count(&state->passed, 1);
    return OKO_NO_MATCH;
}
