/* DNS messages in UDP. `payload` is the offset of the message, and the packet's `end` must be within the frame. */
#pragma once

#include "oko.h"

#define OKO_DNS_HEADER 12
#define OKO_DNS_LABELS 40

/* OKO_DNS_NONE is all but a standard query or reply with one question. */
enum oko_dns { OKO_DNS_NONE, OKO_DNS_QUERY, OKO_DNS_ANSWER, OKO_DNS_NO_RECORD, OKO_DNS_ERROR };

OKO_INLINE u64 oko_dns_kind(const struct oko_packet *packet, u64 payload)
{
    if (packet->protocol != OKO_UDP || packet->later_fragment || payload + OKO_DNS_HEADER + 5 > packet->end) {
        return OKO_DNS_NONE;
    }
    const u8 *header = oko_at_known(packet, payload, OKO_DNS_HEADER);
    u64 flags = oko_u16(header, 2);
    if (flags & 0x7840 || oko_u16(header, 4) != 1) {
        return OKO_DNS_NONE;
    }
    if (!(flags & 0x8000)) {
        return oko_raw32(header, 6) ? OKO_DNS_NONE : OKO_DNS_QUERY;
    }
    return flags & 15 ? OKO_DNS_ERROR : oko_raw16(header, 6) ? OKO_DNS_ANSWER : OKO_DNS_NO_RECORD;
}

/* The offset behind the name of the question, or 0 if that is malformed. */
OKO_INLINE u64 oko_dns_name_end(const struct oko_packet *packet, u64 payload)
{
    u64 at = payload + OKO_DNS_HEADER;
    OKO_LOOP
    for (int label = 0; label < OKO_DNS_LABELS; label++) {
        if (at + 5 > packet->end) {
            return 0;
        }
        u64 size = oko_u8(oko_at_known(packet, at, 1), 0);
        at = oko_opaque(at + size + 1);
        if (!size) {
            return at;
        }
    }
    return 0;
}
