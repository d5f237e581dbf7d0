// oko-targets: extended
/* Answers a marked DNS query with a truncated reply of no more bytes, which sends a real resolver to TCP. */
#include "dns.h"
#include "oko_reject.h"
#include "reply_cap.h"

#define LONGEST_MESSAGE (OKO_DNS_HEADER + 255 + 4)

OKO_INLINE void truncate(const struct facts *facts, u64 size)
{
    u8 *udp = oko_answer_body(8 + LONGEST_MESSAGE);
    u64 headers = oko_answer_headers(&facts->packet, udp, OKO_UDP, 8 + size);
    if (!headers || oko_copy(udp + 8, facts->payload, size)) {
        return;
    }
    oko_put16(udp, 0, facts->destination_port);
    oko_put16(udp, 2, facts->source_port);
    oko_put16(udp, 4, 8 + size);
    /* A response, truncated, with the query's wish for recursion, and only its question. */
    oko_put16(udp, 10, 0x8200 | (oko_u16(udp, 10) & 0x0100));
    oko_put16(udp, 18, 0);
    u64 sum = (u16)~oko_sum(udp, 8 + size, oko_pseudo_header_sum(&facts->packet, udp, OKO_UDP, 8 + size));
    oko_put_raw16(udp, 6, sum ? sum : 0xffff);
    oko_answer(udp - headers, headers + 8 + size);
}

u64 entry(void *frame, u64 length)
{
    struct facts facts;
    if (!(oko_metadata() & CHALLENGE) || !read_facts(&facts, frame, length)) {
        return OKO_NO_MATCH;
    }
    u64 end = dns_of(&facts) == OKO_DNS_QUERY ? name_end(&facts) : 0, size = oko_opaque(end + 4 - facts.payload);
    if (end && size <= LONGEST_MESSAGE && oko_may_reject(&facts.packet) && may_reply(&facts.packet, oko_now())) {
        truncate(&facts, size);
    }
    return OKO_MATCH;
}
