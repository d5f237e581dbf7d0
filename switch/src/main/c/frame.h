/* Copies a frame to the scratch block, which is the only place where rules and programs read it. */
#pragma once
#include "memory.h"

enum { TAG = 4 };

INLINE long load(void *context, u32 offset, u8 *to, u64 size)
{
    /* In this form, because Linux 6.1 learns nothing from a test for 0. */
    u64 last = hide(size - 1);
    if (last >= MAX_FRAME) {
        return -1;
    }
    size = last + 1;
    return AT_XDP ? bpf_xdp_load_bytes(context, offset, to, size) : bpf_skb_load_bytes(context, offset, to, size);
}

/* At TC, Linux has moved the outer VLAN tag out of the frame. The length and the copy have it back. */
INLINE u64 length_of(void *context)
{
    const struct socket_buffer *buffer = context;
    return AT_XDP ? bpf_xdp_length(context) : buffer->length + (buffer->tagged ? TAG : 0);
}

/* Makes sure that the first bytes are there, up to a limit of at most MAX_FRAME, and returns 0 if they are. */
FUNCTION copy(void *context, struct scratch *cpu, u64 limit)
{
    const struct socket_buffer *buffer = context;
    u64 size = hide(cpu->event.length < limit ? cpu->event.length : limit);
    if (size <= cpu->copied) {
        return 0;
    }
    cpu->copied = size;
    if (AT_XDP || !buffer->tagged) {
        return load(context, 0, cpu->frame, size);
    }
    if (load(context, 0, cpu->frame + TAG, size - TAG)) {
        return -1;
    }
    u32 *words = (u32 *)cpu->frame;
    words[0] = words[1];
    words[1] = words[2];
    words[2] = words[3];
    words[3] = (u16)buffer->tag_type | (u32)__builtin_bswap16(buffer->tag) << 16;
    return 0;
}

INLINE const u8 *frame_at(const struct scratch *cpu, u64 offset)
{
    return cpu->frame + (hide(offset) & MAX_FRAME);
}

INLINE u64 be16(const u8 *header, int offset)
{
    return __builtin_bswap16(*(const u16 *)(header + offset));
}

INLINE u64 be32(const u8 *header, int offset)
{
    return __builtin_bswap32(*(const u32 *)(header + offset));
}

INLINE u64 be64(const u8 *header, int offset)
{
    return __builtin_bswap64(*(const u64 *)(header + offset));
}

/* Frames that the agent is to keep or send must leave most of the ring to the rules' own records. */
INLINE int is_ring_crowded(void)
{
    return bpf_ring_query(&ring, UNREAD_BYTES) > 1 << 20;
}

/* Sends the agent the event, with the frame's first bytes. */
INLINE long report(void *context, struct scratch *cpu, u64 limit)
{
    u64 size = hide(cpu->event.length < limit ? cpu->event.length : limit) & MAX_FRAME;
    if (copy(context, cpu, limit)) {
        cpu->losses[FRAME_UNREADABLE]++;
    } else if (bpf_ring_output(&ring, &cpu->event, sizeof(cpu->event) + size, 0)) {
        cpu->losses[RING_BUFFER_FULL]++;
    }
    return 0;
}

FUNCTION packet_in(void *context, struct scratch *cpu, u64 limit, u64 rule)
{
    cpu->event.kind = PACKET_IN;
    cpu->event.subject = rule;
    cpu->event.metadata = cpu->key[0];
    return report(context, cpu, limit);
}
