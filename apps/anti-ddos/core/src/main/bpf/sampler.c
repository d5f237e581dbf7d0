// oko-targets: extended
/* Samples one service's traffic into a queue and follows handshakes. Matches when it has queued a record. */
#include "clients.h"
#include "sampling.h"

OKO_QUEUE(samples, struct sample, 1024);
OKO_ARRAY(buckets, struct bucket, BUCKETS);
TAG_TABLE(awaited);
TAG_TABLE(asked);
TAG_TABLE(sampled);

/* If the segment completes a handshake, notes its client and connection and returns 1. */
OKO_INLINE int completes_handshake(const struct oko_packet *packet, const struct oko_tcp *tcp, u64 flow)
{
    if ((tcp->flags & (OKO_SYN | OKO_ACK | OKO_RST)) != OKO_ACK) {
        return 0;
    }
    u64 *slot = tag_find(awaited, handshake_tag(flow, tcp->acknowledgement));
    if (!slot) {
        return 0;
    }
    *slot = 0;
    tag_put(connections, flow);
    oko_ip source = packet->source;
    struct client *client = oko_lookup(clients, &source), fresh = { oko_now() + CLIENT_LIFETIME, 0 };
    if (client) {
        client->deadline = fresh.deadline;
    } else {
        oko_update(clients, &source, &fresh);
    }
    return 1;
}

OKO_INLINE int is_established(const struct oko_packet *packet, const struct oko_tcp *tcp, u64 flow)
{
    /* The answer to a protected host's SYN. The port gives the tag a direction. */
    if (tcp->flags & (OKO_SYN | OKO_RST) && tag_find(asked, handshake_tag(flow, tcp->destination_port))) {
        tag_put(connections, flow);
        return 1;
    }
    if (tag_find(connections, flow)) {
        return 1;
    }
    oko_ip source = packet->source;
    if (!oko_lookup(clients, &source)) {
        return 0;
    }
    /* Another flow took the slot. Taking it back keeps a long connection known when its client's time is up. */
    tag_put(connections, flow);
    return 1;
}

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp = { 0 };
    struct sample sample;
    u64 kind = classify(&packet, &tcp, frame, length);
    if (kind == KIND_OTHER) {
        return OKO_NO_MATCH;
    }
    u64 flow = flow_tag(&packet, &tcp);
    if (kind == KIND_ACK) {
        if (completes_handshake(&packet, &tcp, flow)) {
            if (!tag_find(sampled, flow)) {
                return OKO_NO_MATCH;
            }
            oko_zero(sample);
            sample.time = oko_now();
            sample.flow = flow;
            oko_add(samples, &sample);
            return OKO_MATCH;
        }
        if (is_established(&packet, &tcp, flow)) {
            return OKO_NO_MATCH;
        }
    }

    u64 index = bucket_of(&packet, kind), now = oko_now();
    struct bucket *bucket = oko_lookup(buckets, &index);
    u64 weight = bucket ? draw(bucket, kind, now) : 0;
    if (!weight) {
        return OKO_NO_MATCH;
    }
    if (kind == KIND_SYN) {
        tag_put(sampled, flow);
    }
    oko_zero(sample);
    sample.time = now;
    sample.seen = bucket->seen;
    sample.flow = flow;
    sample.weight = weight;
    sample.kind = kind;
    sample.bucket = index;
    capture(&sample, &packet);
    oko_add(samples, &sample);
    return OKO_MATCH;
}
