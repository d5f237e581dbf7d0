/* The kinds of traffic that floods are made of, and a rate limit. */
#pragma once

#include "oko.h"

/* In the order of the Java enum Kind. */
enum kind { KIND_SYN, KIND_UDP, KIND_ACK, KIND_FRAGMENT, KIND_ICMP, KIND_OTHER, KIND_CONNECTION, KIND_NOT_IP };

#define SECOND 1000000000
#define LIMIT_BURST (SECOND / 10)

/* Parses the frame. Fills `tcp` for KIND_SYN and KIND_ACK, which is every other TCP segment. */
OKO_INLINE u64 classify(struct oko_packet *packet, struct oko_tcp *tcp, const void *frame, u64 length)
{
    if (!oko_parse(packet, frame, length)) {
        return KIND_NOT_IP;
    }
    if (!oko_parse_tcp(packet, tcp)) {
        u64 icmp = oko_equal(packet->protocol, OKO_ICMP) | oko_equal(packet->protocol, OKO_ICMPV6);
        u64 whole = oko_select(oko_equal(packet->protocol, OKO_UDP), KIND_UDP, KIND_OTHER - icmp);
        return oko_select(packet->fragment, KIND_FRAGMENT, whole);
    }
    return oko_select(oko_equal(tcp->flags & (OKO_SYN | OKO_ACK), OKO_SYN), KIND_SYN, KIND_ACK);
}

/*
 * 1 if a packet fits a rate of one each `gap` ns, with up to `burst` ns of unused rate saved. A gap of 0 admits
 * nothing. CPUs that race here admit a packet or two too many, never too few.
 */
OKO_INLINE u64 admit(u64 *next, u64 gap, u64 burst, u64 now)
{
    /* The upper bound matters only when the clock steps back. */
    u64 due = oko_min(oko_max(*next, now), now + burst + gap);
    u64 admitted = oko_less(due, now + burst + 1) & oko_any(gap);
    *next = due + gap * admitted;
    return admitted;
}
