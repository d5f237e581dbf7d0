/*
 * Answers pings for the tenant, whose machines never see them.
 *
 *     ./oko tenant load ping-responder ping-responder.c
 */
#include "oko_reject.h"

#define LONGEST 1480

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    if (!oko_parse(&packet, frame, length) || packet.protocol != (packet.version == 4 ? OKO_ICMP : OKO_ICMPV6)
        || !oko_may_reject(&packet) || !oko_has_transport(&packet, 8)) {
        return OKO_NO_MATCH;
    }
    u64 ipv4 = packet.version == 4;
    /* Fragments, IP options and link-local addresses are left to the machine. */
    if (oko_u16(oko_transport(&packet), 0) != (ipv4 ? 8 : 128) << 8 || packet.fragment
        || packet.transport != packet.ip + (ipv4 ? 20 : 40) || oko_is_link_local(packet.destination)) {
        return OKO_NO_MATCH;
    }
    u8 *echo = oko_answer_body(LONGEST);
    u64 size = oko_opaque(oko_min(packet.end - packet.transport, LONGEST));
    if (packet.transport + size != packet.end || oko_copy(echo, packet.transport, size)) {
        return OKO_NO_MATCH;
    }
    u64 headers = oko_answer_headers(&packet, echo, packet.protocol, size);
    u64 pseudo_header = ipv4 ? 0 : oko_pseudo_header_sum(&packet, echo, OKO_ICMPV6, size);
    if (!headers || oko_sum(echo, size, pseudo_header) != 0xffff) {
        return OKO_NO_MATCH;
    }
    oko_put32(echo, 0, ipv4 ? 0 : 129u << 24);
    oko_put_raw16(echo, 2, ~oko_sum(echo, size, pseudo_header));
    oko_answer(echo - headers, headers + size);
    return OKO_MATCH;
}
