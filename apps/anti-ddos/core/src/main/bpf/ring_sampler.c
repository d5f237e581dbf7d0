/*
 * The sampler for a switch that has one map a program and no queue: the controller polls a ring of recent samples.
 * It never matches, because a program with one verdict cannot upset the upstream switch's flow cache.
 */
#include "sampling.h"

/* With the buckets, what fits one dump. */
#define RING 28
#define RING_BUCKETS (SYN_BUCKETS + KIND_FRAGMENT)

/* Each bucket has the keys from index * (RING + 1): first its own state, with a weight of 0, and then its ring. */
OKO_HASH(samples, u64, struct sample, RING_BUCKETS * (RING + 1));

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    struct sample sample;
    u64 kind = oko_opaque(classify(&packet, &tcp, frame, length));
    if (kind > KIND_FRAGMENT) {
        return OKO_NO_MATCH;
    }
    u64 index = bucket_of(&packet, kind), key = index * (RING + 1), now = oko_now();
    oko_zero(sample);
    struct sample *state = oko_lookup(samples, &key);
    if (!state) {
        oko_update(samples, &key, &sample);
        return OKO_NO_MATCH;
    }
    /* The first aligned room inside the frame field. */
    struct bucket *bucket = (struct bucket *)(state->frame + ETHERNET_BYTES);
    u64 weight = draw(bucket, oko_select(oko_any(kind), 1, SUSPECT_QUOTA_BITS), now);
    if (!weight) {
        return OKO_NO_MATCH;
    }
    key += 1 + oko_remainder(bucket->taken++, RING);
    sample.time = now;
    sample.seen = bucket->seen;
    sample.weight = weight;
    sample.kind = kind;
    sample.bucket = index;
    capture(&sample, frame, length);
    oko_update(samples, &key, &sample);
    return OKO_NO_MATCH;
}
