/*
 * Who has completed a handshake. Only a client that received the server's SYN+ACK knows the number to acknowledge,
 * so a spoofed source never becomes known. The maps are shared by every program of the stage that includes this.
 */
#pragma once

#include "traffic.h"

#define TAG_BITS 14
#define CLIENT_LIFETIME (6 * 3600ull * SECOND)

struct client {
    u64 deadline;
    u64 next_syn;
};

/* A table of tags holds each in the one slot that its top bits name. A flood overwrites slots and fills nothing. */
#define TAG_TABLE(name) OKO_ARRAY(name, u64, 1 << TAG_BITS)

#define tag_put(table, tag) ({ \
    u64 tag_ = (tag), slot_ = tag_ >> (64 - TAG_BITS), *held_ = oko_lookup(table, &slot_); \
    if (held_) { \
        *held_ = tag_; \
    } })

/* The slot if it holds the tag, or else 0. */
#define tag_find(table, tag) ({ \
    u64 tag_ = (tag), slot_ = tag_ >> (64 - TAG_BITS), *held_ = oko_lookup(table, &slot_); \
    held_ && *held_ == tag_ ? held_ : 0; })

OKO_INLINE u64 mix(u64 value)
{
    value *= 0x9e3779b97f4a7c15;
    return (value ^ value >> 32) * 0xd1342543de82ef95;
}

OKO_INLINE u64 endpoint_tag(oko_ip address, u64 port)
{
    return mix(mix(address.words[0] + port) ^ address.words[1]);
}

/* The same in both directions. */
OKO_INLINE u64 flow_tag(const struct oko_packet *packet, const struct oko_tcp *tcp)
{
    return endpoint_tag(packet->source, tcp->source_port) + endpoint_tag(packet->destination, tcp->destination_port);
}

OKO_INLINE u64 handshake_tag(u64 flow, u32 acknowledgement)
{
    return mix(flow + acknowledgement);
}
