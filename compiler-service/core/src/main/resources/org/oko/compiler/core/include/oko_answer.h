/*
 * Programs that answer, which upstream Oko lacks. Include "oko.h" instead of this file.
 *
 * The frame never changes while a program runs. The program writes in scratch memory, and names the bytes there that
 * are to be sent. The switch takes them when the program returns OKO_MATCH, and otherwise does nothing.
 */
#pragma once

#include "oko_base.h"

#define OKO_MAX_SCRATCH 4096
#define OKO_MAX_SENT 2048

/* Zeroed memory of a constant size, for this run. Each call gives the same memory, and zeroes it again. */
static void *(*const oko_scratch)(u64 size) = (void *)8;

/* Copies bytes of the frame to scratch memory and returns 0, or copies none and returns -1 if the frame ends sooner. */
static s64 (*const oko_copy)(void *to, u64 offset, u64 count) = (void *)9;

/*
 * Adds bytes of scratch memory to an Internet checksum, and returns the new sum in 16 bits. Sums are in network byte
 * order, so numbers that you add yourself go through oko_htons(). The field in a header holds ~sum.
 */
static u64 (*const oko_sum)(const void *bytes, u64 count, u32 sum) = (void *)10;

/* SipHash-2-4 of a constant number of bytes, under a key of 16. */
static u64 (*const oko_siphash)(const void *key, const void *bytes, u64 size) = (void *)11;

/* Good for sampling and jitter, but not for secrets: have the controller put those in a map. */
static u32 (*const oko_random)(void) = (void *)12;

/* Sends this frame out of the port that the packet came from. The rule says whether the packet goes on as well. */
static void (*const oko_answer)(const void *frame, u64 length) = (void *)13;

/*
 * Overwrites the start of the packet, which keeps its length, its offloads and its first EtherType. Mend its checksums
 * with oko_checksum_change(). If the sender left the transport's checksum to the hardware, the switch mends that one.
 */
static void (*const oko_rewrite)(const void *start, u64 size) = (void *)14;

/* Makes this frame the packet. As in an answer, sum its checksums whole: those that came may be unfinished. */
static void (*const oko_replace)(const void *frame, u64 length) = (void *)15;

/* The packet's metadata, as the rules before this program's have left it. */
static u64 (*const oko_metadata)(void) = (void *)16;

/* In a tenant's program: whether the packet comes from the tenant, rather than goes to it. */
#define oko_is_outbound() (oko_metadata() & 1)

/* Stores at a constant distance from a pointer: as they are, or converted to network byte order. */
#define OKO_STORE_(type, pointer, at) (*(type __attribute__((may_alias)) *)((u8 *)(pointer) + (at)))
#define oko_put8(pointer, at, value) (OKO_STORE_(u8, pointer, at) = (value))
#define oko_put_raw16(pointer, at, value) (OKO_STORE_(u16, pointer, at) = (value))
#define oko_put_raw32(pointer, at, value) (OKO_STORE_(u32, pointer, at) = (value))
#define oko_put_raw64(pointer, at, value) (OKO_STORE_(u64, pointer, at) = (value))
#define oko_put16(pointer, at, value) oko_put_raw16(pointer, at, oko_htons(value))
#define oko_put32(pointer, at, value) oko_put_raw32(pointer, at, oko_htonl(value))

/* A checksum after 2 or 4 of its bytes, at an even offset, have changed. All three are as they are stored. */
OKO_INLINE oko_be16 oko_checksum_change(oko_be16 checksum, u32 before, u32 after)
{
    u64 sum = (u64)(u16)~checksum + (u32)~before + after;
    sum = (sum & 0xffff) + (sum >> 16);
    sum = (sum & 0xffff) + (sum >> 16);
    return ~(sum + (sum >> 16));
}
