/* Changes the packet as Linux holds it. */
#pragma once
#include "frame.h"

enum { MACS = 12, ETHERNET = 14, MOST_TAGS = 4 };

INLINE long store(void *context, u32 offset, const u8 *from, u64 size, u64 flags)
{
    u64 last = hide(size - 1);
    if (last >= 2 * MAX_SCRATCH) {
        return -1;
    }
    size = last + 1;
    return AT_XDP ? bpf_xdp_store_bytes(context, offset, from, size)
        : bpf_skb_store_bytes(context, offset, from, size, flags);
}

/* Whether the sender left a checksum to the hardware. Linux shows that only by ignoring a change to a checksum. */
FUNCTION is_unfinished(void *context)
{
    u16 before = 0, after = 0;
    if (AT_XDP || bpf_skb_load_bytes(context, 0, &before, 2) || bpf_change_checksum(context, 0, 0, 1, 2)
            || bpf_skb_load_bytes(context, 0, &after, 2)) {
        return 0;
    }
    bpf_skb_store_bytes(context, 0, &before, 2, 0);
    return hide(before == after);
}

/* Writes the first bytes of the copy back, at least those of the Ethernet header. Returns 0 if it could. */
FUNCTION write_back(void *context, const struct scratch *cpu, u64 size)
{
    if (AT_XDP) {
        return store(context, 0, cpu->frame, size, 0);
    }
    struct socket_buffer *buffer = context;
    u64 tag = SHARED(buffer->tagged) ? TAG : 0, type = SHARED(buffer->tag_type);
    if (tag && be16(cpu->frame, ETHERNET) != SHARED(buffer->tag)
            && (bpf_skb_vlan_pop(context) || bpf_skb_vlan_push(context, type, be16(cpu->frame, ETHERNET)))) {
        return -1;
    }
    /* The sum that a network card has made leaves the Ethernet header out. */
    return hide(store(context, 0, cpu->frame, MACS, FORGET_HASH) || store(context, MACS, cpu->frame + MACS + tag, 2, 0)
        || (size > ETHERNET + tag
            && store(context, ETHERNET, cpu->frame + ETHERNET + tag, size - ETHERNET - tag, KEEP_SUM)));
}

INLINE int has_tag(struct socket_buffer *buffer)
{
    u64 type = __builtin_bswap16(SHARED(buffer->protocol));
    return hide(SHARED(buffer->tagged) || type == 0x8100 || type == 0x88a8);
}

/*
 * Linux would finish a checksum at its old place in the new frame. It forgets that one is owed when the place is cut
 * off the front, and what it knows of offloads and sums when the length changes.
 */
INLINE long make_plain(void *context, const struct scratch *cpu, u64 length)
{
    struct socket_buffer *buffer = context;
#pragma nounroll
    for (int tags = 0; has_tag(buffer); tags++) {
        if (tags == MOST_TAGS || bpf_skb_vlan_pop(context)) {
            return -1;
        }
    }
    long cut = hide(cpu->buffer_transport) + 32;
    if (is_unfinished(context) && (bpf_skb_change_tail(context, 2 * cut + 64, 0)
            || bpf_skb_adjust_room(context, -cut, ROOM_AFTER_MAC, 0)
            || bpf_skb_adjust_room(context, cut, ROOM_AFTER_MAC, 0))) {
        return -1;
    }
    if (SHARED(buffer->length) == length && bpf_skb_change_tail(context, length + 1, 0)) {
        return -1;
    }
    /* The end cannot be cut back into the headers that Linux has found. Then the front has to go. */
    return bpf_skb_change_tail(context, length, 0) && (cut <= length || bpf_skb_change_tail(context, cut, 0)
        || bpf_skb_adjust_room(context, length - cut, ROOM_AFTER_MAC, 0));
}

/* Makes the packet another frame altogether. Returns 0 if it could. */
FUNCTION become(void *context, const struct scratch *cpu, const u8 *frame, u64 length)
{
    if (AT_XDP) {
        int more = length - bpf_xdp_length(context);
        if (bpf_xdp_adjust_tail(context, more) && bpf_xdp_adjust_head(context, -more)) {
            return -1;
        }
    } else if (make_plain(context, cpu, length)) {
        return -1;
    }
    return hide(store(context, 0, frame, length, FORGET_HASH));
}
