/*
 * Counts every packet and samples a bounded number. SYNs are spread over buckets by destination, each with a budget of
 * its own, so that the flood of one victim does not crowd out another's. Each other kind has one bucket, and
 * so have the packets of senders who have been answered, and those that the host has asked for.
 */
#pragma once

#include "traffic.h"

#define SYN_BUCKETS 8
#define ANSWERED_BUCKET 14
#define OWN_BUCKET 15
#define BUCKETS 16
/* An epoch is 2^27 ns, about an eighth of a second. A bucket takes 32 possible suspects in one, and fewer others. */
#define EPOCH_BITS 27
#define SUSPECT_QUOTA_BITS 5
/* Two VLAN tags, and IPv4 and TCP headers with every option. */
#define ETHERNET_BYTES 14
#define HEADER_WORDS 34

struct bucket {
    u64 seen;
    u64 epoch;
    u64 seen_before_epoch;
    u64 previous_epoch_count;
    u64 taken;
};

/* A weight of 0 marks no packet, but the news that the sample of `flow` was answered, or led to a connection. */
struct sample {
    u64 time;
    u64 seen;   /* by the bucket so far, so rates are exact whatever is sampled */
    u64 flow;
    u32 weight; /* how many packets this one stands for */
    u16 length;
    u8 kind;
    u8 bucket;
    u32 tail;   /* the frame's last bytes, which `frame` lacks unless they fill a word */
    u16 age;    /* since its sender was first seen, in units of 10 ms; for KIND_CONNECTION, its idle connections */
    u8 standing;
    u8 direction;
    u16 captured;
    u8 frame[ETHERNET_BYTES + 4 * HEADER_WORDS];
};

OKO_INLINE u64 scramble(u64 value)
{
    value *= 0x61c88647;
    return ((value ^ value >> 29) * 0x2c1b3c6d) >> 24;
}

OKO_INLINE u64 bucket_of(const struct oko_packet *packet, u64 kind)
{
    u64 folded = packet->destination.words[0] ^ packet->destination.words[1];
    return oko_select(oko_any(kind), SYN_BUCKETS - 1 + kind, scramble(folded ^ folded >> 32) & (SYN_BUCKETS - 1));
}

/*
 * Counts a packet, and returns its weight if it is to be sampled, or else 0. The draw is random because a fixed
 * spacing, in time or in packets, would favour whatever arrives between the bursts of a flood.
 */
OKO_INLINE u64 draw(struct bucket *bucket, u64 quota_bits, u64 now)
{
    u64 seen = bucket->seen, epoch = now >> EPOCH_BITS;
    oko_count(&bucket->seen, 1);
    u64 count = oko_max(seen, bucket->seen_before_epoch) - bucket->seen_before_epoch;
    if (epoch != bucket->epoch) {
        bucket->previous_epoch_count = count * oko_equal(epoch, bucket->epoch + 1);
        bucket->seen_before_epoch = seen;
        bucket->epoch = epoch;
        count = 0;
    }
    u64 stride = (oko_opaque(oko_max(count, bucket->previous_epoch_count) >> (quota_bits & 7)) & 0xffffff) + 1;
    return stride * oko_equal(oko_remainder(scramble(now ^ scramble(seen)), stride), 0);
}

/* Copies the start of the frame. IP and TCP headers end on a word after the Ethernet header. */
OKO_INLINE void capture(struct sample *sample, const void *frame, u64 length)
{
    typedef u16 __attribute__((may_alias)) half;
    typedef u32 __attribute__((may_alias)) word;
    sample->length = oko_min(length, 0xffff);
#pragma clang loop unroll(full)
    for (int at = 0; at < ETHERNET_BYTES; at += 2) {
        *(half *)(sample->frame + at) = oko_raw16(frame, at);
    }
#pragma clang loop unroll(full)
    for (int at = ETHERNET_BYTES; at < (int)sizeof(sample->frame); at += 4) {
        if (length < (u64)at + 4) {
            return;
        }
        *(word *)(sample->frame + at) = oko_raw32(frame, at);
        sample->captured = at + 4;
    }
}
