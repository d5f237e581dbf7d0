/* Tables that remember by a hash. A flood overwrites their slots, and fills nothing. */
#pragma once

#include "traffic.h"

/* Each tag has the one slot that its top bits name. */
#define TAG_TABLE(name, bits) OKO_ARRAY(name, u64, 1 << (bits)); enum { name##_bits = (bits) }

#define tag_slot(table, tag) ({ u64 slot_ = (tag) >> (64 - table##_bits); oko_lookup(table, &slot_); })

#define tag_put(table, tag) ({ \
    u64 tag_ = (tag), *held_ = tag_slot(table, tag_); \
    if (held_ && *held_ != tag_) { \
        *held_ = tag_; \
    } })

/* The slot if it holds the tag, or else 0. */
#define tag_find(table, tag) ({ \
    u64 tag_ = (tag), *held_ = tag_slot(table, tag_); \
    held_ && *held_ == tag_ ? held_ : 0; })

/* Removes the tag, and says whether it was there. */
#define tag_take(table, tag) ({ \
    u64 *taken_ = tag_find(table, tag); \
    if (taken_) { \
        *taken_ = 0; \
    } \
    taken_ != 0; })

/* A slot may keep a note in place of its tag's low bits. */
#define NOTE_BITS 20
#define NOTE_MASK ((1 << NOTE_BITS) - 1)
#define same_tag(held, tag) (!(((held) ^ (tag)) >> NOTE_BITS))
#define with_note(tag, note) (((tag) & ~(u64)NOTE_MASK) | ((note) & NOTE_MASK))

OKO_INLINE u64 mix(u64 value)
{
    value *= 0x9e3779b97f4a7c15;
    return (value ^ value >> 32) * 0xd1342543de82ef95;
}

OKO_INLINE u64 endpoint_tag(oko_ip address, u64 port)
{
    return mix(mix(address.words[0] + port) ^ address.words[1]);
}
