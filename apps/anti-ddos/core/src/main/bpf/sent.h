/* Notes what a protected host sends, so that the answers can be told from a flood. */
#pragma once

#include "idlers.h"
#include "sample_queue.h"

OKO_INLINE void note_segment(const struct facts *facts, struct finding *found, u64 tag, u64 now)
{
    u64 flags = facts->control & (OKO_SYN | OKO_ACK | OKO_RST);
    if (facts->control & (OKO_FIN | OKO_RST)) {
        end_silence(facts->packet.destination, flow_tag(facts), now);
    }
    if (flags == (OKO_SYN | OKO_ACK)) {
        tag_put(awaited, handshake_tag(flow_tag(facts), facts->sequence + 1));
    } else if (flags == OKO_SYN) {
        put_talk(tag, ASKED, now);
    } else if (flags == OKO_ACK) {
        /* A host resets what is in no connection, so this proves one, however old. */
        const u64 *talk = find_talk(tag, now);
        if (!talk || !(*talk & REPLIED)) {
            tell_if_sampled(found, sampled_flow(tag, talk ? OUTBOUND : INBOUND));
        }
        put_talk(tag, REPLIED, now);
    }
}

OKO_INLINE void note_reply(const struct facts *facts, struct finding *found, u64 tag, u64 now)
{
    u64 dns = dns_of(facts);
    if (dns == OKO_DNS_ERROR) {
        return;
    }
    put_talk(tag, REPLIED, now);
    tell_if_sampled(found, tag);
    struct peer *peer = find_peer(facts->packet.destination);
    if (peer) {
        peer->tag |= 1;
    }
    u64 end = dns == OKO_DNS_ANSWER ? name_end(facts) : 0;
    if (end) {
        tag_put(real_names, question_tag(facts, end));
    }
}

OKO_INLINE void note_datagram(const struct facts *facts, struct finding *found, u64 tag, u64 now)
{
    const struct oko_packet *packet = &facts->packet;
    const u64 *talk = find_talk(tag, now);
    if (is_icmp(facts) ? is_echo(facts, 1) : talk ? !(*talk & ASKED) : tag_find(heard, tag) != 0) {
        note_reply(facts, found, tag, now);
    } else if (!is_icmp(facts) || is_echo(facts, 0)) {
        put_talk(tag, talk ? *talk & (ASKED | REPLIED) : ASKED, now);
        if (facts->source_port) {
            put_talk(talk_between(packet->source, 0, packet->destination, 0, packet->protocol), ASKED, now);
        }
    }
}

/* With `samples_too`, the packet is also counted and may be drawn. */
OKO_INLINE int examine(struct finding *found, u64 samples_too, const void *frame, u64 length, u64 now)
{
    struct facts facts;
    if (!read_facts(&facts, frame, length)) {
        return 0;
    }
    u64 tag = talk_tag(&facts, OUTBOUND);
    *found = (struct finding){ .flow = sampled_flow(tag, OUTBOUND), .kind = facts.kind,
        .bucket = samples_too ? OWN_BUCKET : BUCKETS, .standing = OWN };
    if (facts.packet.later_fragment) {
        return 1;
    }
    if (samples_too && !is_wanted(&facts, tag, now)) {
        found->standing = STRANGER;
        found->bucket = facts.kind == KIND_SYN ? 0 : SYN_BUCKETS - 1 + facts.kind;
    }
    asm volatile("" :: "r"(found) : "memory");
    if (facts.is_tcp) {
        note_segment(&facts, found, tag, now);
    } else {
        note_datagram(&facts, found, tag, now);
    }
    return 1;
}

OKO_INLINE u64 follow_sent(u64 samples_too, const void *frame, u64 length)
{
    struct finding found;
    u64 now = oko_now();
    if (!examine(&found, samples_too, frame, length, now)) {
        return OKO_NO_MATCH;
    }
    asm volatile("" :: "r"(&found) : "memory");
    return report(&found, OUTBOUND, frame, length, now);
}
