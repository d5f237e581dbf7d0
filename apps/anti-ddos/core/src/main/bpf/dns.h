/* DNS messages, on any port, and what is remembered of their names. */
#pragma once

#include "facts.h"

#define DNS_HEADER 12
#define DNS_LABELS 40

enum dns { DNS_NONE, DNS_QUERY, DNS_ANSWER, DNS_NO_RECORD, DNS_ERROR };

/* Names that a protected server has answered with a record, and names that were asked for lately. */
TAG_TABLE(real_names, 16);
TAG_TABLE(asked_names, 16);

OKO_INLINE u64 dns_of(const struct facts *facts)
{
    if (facts->packet.protocol != OKO_UDP || facts->packet.later_fragment
        || facts->payload + DNS_HEADER + 5 > facts->packet.end) {
        return DNS_NONE;
    }
    const u8 *header = oko_at_known(&facts->packet, facts->payload, DNS_HEADER);
    u64 flags = oko_u16(header, 2);
    if (flags & 0x7840 || oko_u16(header, 4) != 1) {
        return DNS_NONE;
    }
    if (!(flags & 0x8000)) {
        return oko_raw32(header, 6) ? DNS_NONE : DNS_QUERY;
    }
    return flags & 15 ? DNS_ERROR : oko_raw16(header, 6) ? DNS_ANSWER : DNS_NO_RECORD;
}

/* The offset behind the name of the question, or 0 if that is malformed. */
OKO_INLINE u64 name_end(const struct facts *facts)
{
    u64 at = facts->payload + DNS_HEADER;
    OKO_LOOP
    for (int label = 0; label < DNS_LABELS; label++) {
        if (at + 5 > facts->packet.end) {
            return 0;
        }
        u64 size = oko_u8(oko_at_known(&facts->packet, at, 1), 0);
        at = oko_opaque(at + size + 1);
        if (!size) {
            return at;
        }
    }
    return 0;
}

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
    return name_tag(facts, end, end - facts->payload - DNS_HEADER);
}
