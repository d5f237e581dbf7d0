/* DNS messages, on any port, and what is remembered of their names. */
#pragma once

#include "facts.h"
#include "oko_dns.h"

/* Names that a protected server has answered with a record, and names that were asked for lately. */
TAG_TABLE(real_names, 16);
TAG_TABLE(asked_names, 16);

#define dns_of(facts) oko_dns_kind(&(facts)->packet, (facts)->payload)
#define name_end(facts) oko_dns_name_end(&(facts)->packet, (facts)->payload)

/* A hash of the bytes that end at an offset, whatever their case. PatternSlots.java computes the same for a zone. */
OKO_INLINE u64 name_tag(const struct facts *facts, u64 end, u64 size)
{
    u64 tag = 0;
    OKO_LOOP
    for (int word = 0; word < 32; word++) {
        u64 bytes = word_before(&facts->packet, end) | 0x2020202020202020;
        if (size <= 8) {
            return mix(tag ^ bytes >> ((64 - 8 * size) & 63));
        }
        tag = mix(tag ^ bytes);
        end = oko_opaque(end - 8);
        size = oko_opaque(size - 8);
    }
    return tag;
}

OKO_INLINE u64 question_tag(const struct facts *facts, u64 end)
{
    return name_tag(facts, end, end - facts->payload - OKO_DNS_HEADER);
}
