/* Samples and news for the controller, on a switch that has queues. */
#pragma once

#include "sampling.h"
#include "talks.h"

/* Established traffic is the bulk, and only one packet in so many of it is counted. */
#define BULK_BITS 4

OKO_QUEUE(samples, struct sample, 1024);
OKO_ARRAY(buckets, struct bucket, BUCKETS);

/* What a program has found out about a packet. */
struct finding {
    u64 flow;     /* what the news of its answer will name */
    u64 news;     /* the flow of an earlier sample that this packet answers, or 0 */
    u32 age;
    u8 bucket;
    u8 kind;
    u8 standing;
    u8 is_handshake;
};

OKO_INLINE struct bucket *bucket_at(u64 index)
{
    return oko_lookup(buckets, &index);
}

/* Whether a bucket counts more than some 1,000 packets a second. */
OKO_INLINE u64 is_surging(u64 index)
{
    const struct bucket *bucket = bucket_at(index);
    return bucket && oko_max(bucket->previous_epoch_count, bucket->seen - bucket->seen_before_epoch) > 128;
}

OKO_INLINE u64 weigh(const struct finding *found, u64 *seen, u64 now)
{
    u64 is_bulk = found->bucket == OWN_BUCKET;
    if (is_bulk && mix(now ^ found->flow) >> (64 - BULK_BITS)) {
        return 0;
    }
    struct bucket *bucket = bucket_at(found->bucket);
    if (!bucket) {
        return 0;
    }
    u64 weight = draw(bucket, found->bucket < ANSWERED_BUCKET ? SUSPECT_QUOTA_BITS : 3, now);
    *seen = bucket->seen << is_bulk * BULK_BITS;
    return weight << is_bulk * BULK_BITS;
}

/* Queues the news, and the packet if it is drawn. Returns whether it queued anything. */
OKO_INLINE u64 report(const struct finding *found, u64 direction, const void *frame, u64 length, u64 now)
{
    u64 seen = 0, weight = found->bucket < BUCKETS ? weigh(found, &seen, now) : 0;
    if (!weight && !found->news) {
        return OKO_NO_MATCH;
    }
    struct sample sample;
    oko_zero(sample);
    sample.time = now;
    if (found->news) {
        sample.flow = found->news;
        sample.kind = found->is_handshake ? KIND_SYN : KIND_UDP;
        oko_add(samples, &sample);
    }
    if (weight) {
        if (found->standing != OWN) {
            tag_put(sampled, found->flow);
        }
        sample.seen = seen;
        sample.flow = found->flow;
        sample.weight = weight;
        sample.kind = found->kind;
        sample.bucket = found->bucket;
        sample.age = oko_min(found->age, 0xffff);
        sample.standing = found->standing;
        sample.direction = direction;
        capture(&sample, frame, length);
        if (length >= 4 && length <= sizeof(sample.frame)) {
            struct oko_packet whole = { .frame = frame, .length = length };
            sample.tail = oko_raw32(oko_at_known(&whole, length - 4, 4), 0);
        }
        oko_add(samples, &sample);
    }
    return OKO_MATCH;
}

/* The two directions of a talk are sampled apart. */
OKO_INLINE u64 sampled_flow(u64 tag, u64 direction)
{
    return direction == OUTBOUND ? ~tag : tag;
}

OKO_INLINE void tell_if_sampled(struct finding *found, u64 flow)
{
    if (tag_take(sampled, flow)) {
        found->news = flow;
    }
}
