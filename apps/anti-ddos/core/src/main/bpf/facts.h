/* What signatures and conversations go by, read once from a frame. */
#pragma once

#include "tags.h"

struct facts {
    struct oko_packet packet;
    u64 kind;
    u64 payload;   /* its offset: behind the header of TCP, UDP or ICMP, and else behind the IP header */
    u32 source_port, destination_port; /* both are the id of an ICMP echo, and 0 where there are none */
    u32 control;   /* TCP's flags, or ICMP's type and code */
    u32 sequence, acknowledgement;
    u32 is_tcp;    /* with a whole header */
};

OKO_INLINE int is_echo(const struct facts *facts, u64 reply)
{
    u64 request = facts->packet.version == 4 ? 8 : 128, answer = facts->packet.version == 4 ? 0 : 129;
    return facts->control == (reply ? answer : request) << 8;
}

OKO_INLINE int is_icmp(const struct facts *facts)
{
    return (facts->packet.protocol == OKO_ICMP || facts->packet.protocol == OKO_ICMPV6)
        && !facts->packet.later_fragment;
}

OKO_INLINE int read_facts(struct facts *facts, const void *frame, u64 length)
{
    struct oko_packet *packet = &facts->packet;
    struct oko_tcp tcp = { 0 };
    facts->kind = oko_opaque(classify(packet, &tcp, frame, length));
    if (facts->kind == KIND_NOT_IP) {
        return 0;
    }
    facts->is_tcp = tcp.header_length != 0;
    facts->source_port = tcp.source_port;
    facts->destination_port = tcp.destination_port;
    facts->control = tcp.flags;
    facts->sequence = tcp.sequence;
    facts->acknowledgement = tcp.acknowledgement;
    facts->payload = packet->transport + tcp.header_length;
    if ((packet->protocol == OKO_UDP || is_icmp(facts)) && oko_has_transport(packet, 8)) {
        const void *header = oko_transport(packet);
        facts->payload += 8;
        if (packet->protocol == OKO_UDP) {
            facts->source_port = oko_u16(header, 0);
            facts->destination_port = oko_u16(header, 2);
        } else {
            facts->control = oko_u16(header, 0);
            facts->source_port = is_echo(facts, 0) || is_echo(facts, 1) ? oko_u16(header, 4) : 0;
            facts->destination_port = facts->source_port;
        }
    }
    packet->end = oko_min(packet->end, length);
    /* Else Linux's verifier walks all that follows once for each way through the headers. */
    asm volatile("" :: "r"(facts) : "memory");
    return 1;
}

/* The same in both directions. */
OKO_INLINE u64 flow_tag(const struct facts *facts)
{
    return endpoint_tag(facts->packet.source, facts->source_port)
        + endpoint_tag(facts->packet.destination, facts->destination_port);
}

/* The 8 bytes that end at an offset, which is at least 8 and within the frame. */
OKO_INLINE u64 word_before(const struct oko_packet *packet, u64 offset)
{
    return oko_raw64(oko_at_known(packet, offset - 8, 8), 0);
}
