// oko-targets: extended
/* Samples what one service receives, and notes who sends it. Matches when it has queued a record. */
#include "idlers.h"
#include "listeners.h"
#include "sample_queue.h"

/* The controller hears of a client from this many idle connections on. */
#define NOTABLE_IDLE 16

OKO_INLINE void complete_handshake(const struct facts *facts, struct finding *found, u64 flow, u64 now)
{
    tag_put(connections, flow);
    note_client(facts->packet.source, now);
    found->is_handshake = 1;
    tell_if_sampled(found, flow);
    struct listener *listener = find_listener(facts->packet.destination, facts->destination_port);
    if (listener && listener->unanswered) {
        listener->unanswered -= 1 + listener->unanswered / 8;
    }
    tag_put(silent, flow);
    found->age = count_idle(facts->packet.source, 1, now);
    if (found->age >= NOTABLE_IDLE) {
        found->kind = KIND_CONNECTION;
        found->bucket = SYN_BUCKETS - 1 + KIND_CONNECTION;
    }
}

/* Returns whether the segment is in a connection that the switch saw open. */
OKO_INLINE int follow_segment(const struct facts *facts, struct finding *found, u64 now)
{
    u64 flow = flow_tag(facts), is_open = tag_find(connections, flow) != 0;
    found->flow = flow;
    if ((facts->control & (OKO_SYN | OKO_ACK | OKO_RST)) == OKO_ACK
        && tag_take(awaited, handshake_tag(flow, facts->acknowledgement))) {
        complete_handshake(facts, found, flow, now);
        is_open = 1;
    }
    if (facts->packet.end > facts->payload || facts->control & (OKO_FIN | OKO_RST)) {
        end_silence(facts->packet.source, flow, now);
    }
    return is_open;
}

OKO_INLINE void follow_datagram(const struct facts *facts, struct finding *found, u64 tag, u64 now)
{
    if (found->standing == OWN) {
        u64 *talk = find_talk(tag, now);
        if (talk && !(*talk & REPLIED)) {
            *talk |= REPLIED;
        }
        tell_if_sampled(found, sampled_flow(tag, OUTBOUND));
    } else {
        u64 age = note_peer(facts->packet.source, is_surging(bucket_of(&facts->packet, facts->kind)), now);
        found->age = oko_min(age / 10000000, 0xffff);
        u64 end = dns_of(facts) == OKO_DNS_QUERY ? name_end(facts) : 0;
        if (end) {
            tag_put(asked_names, question_tag(facts, end));
        }
    }
    if (facts->packet.fragment) {
        u64 train = train_tag(facts), *slot = tag_slot(trains, train);
        if (slot) {
            *slot = with_note(train, found->standing);
        }
    }
}

OKO_INLINE int examine(struct finding *found, const void *frame, u64 length, u64 now)
{
    struct facts facts;
    if (!read_facts(&facts, frame, length)) {
        return 0;
    }
    *found = (struct finding){ .kind = facts.kind, .bucket = OWN_BUCKET, .standing = OWN };
    if (facts.kind == KIND_ACK && follow_segment(&facts, found, now)) {
        return 1;
    }
    if (facts.kind == KIND_SYN) {
        found->flow = flow_tag(&facts);
        found->standing = STRANGER;
        found->bucket = bucket_of(&facts.packet, KIND_SYN);
        /* A flood of SYNs would only push out the flows that matter. */
        if (!is_surging(found->bucket)) {
            tag_put(heard, talk_tag(&facts, INBOUND));
        }
        return 1;
    }
    u64 tag = talk_tag(&facts, INBOUND), follows;
    found->flow = tag;
    found->standing = facts.packet.later_fragment ? fragment_standing(&facts, &follows, now)
        : inbound_standing(&facts, tag, now);
    asm volatile("" :: "r"(found) : "memory");
    if (found->standing != OWN) {
        found->bucket = found->standing == ANSWERED ? ANSWERED_BUCKET : bucket_of(&facts.packet, facts.kind);
        tag_put(heard, tag);
    }
    if (!facts.is_tcp && !facts.packet.later_fragment) {
        follow_datagram(&facts, found, tag, now);
    }
    return 1;
}

u64 entry(void *frame, u64 length)
{
    struct finding found;
    u64 now = oko_now();
    if (!examine(&found, frame, length, now)) {
        return OKO_NO_MATCH;
    }
    asm volatile("" :: "r"(&found) : "memory");
    return report(&found, INBOUND, frame, length, now);
}
