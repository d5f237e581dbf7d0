/* Keys for everything but TCP, and what ICMP messages mean to a tracker. */
#pragma once

#include "flow.h"

enum datagram {
    DATAGRAM_MALFORMED,
    DATAGRAM_OPENS,     /* may open a connection or belong to one */
    DATAGRAM_ANSWERS,   /* an ICMP reply, which opens nothing */
    DATAGRAM_ERROR,     /* an ICMP error, which quotes another packet */
    DATAGRAM_STATELESS, /* multicast listeners and neighbours: the rules alone decide */
    DATAGRAM_UNKNOWN
};

/* Says what a type is, and for a query or its reply gives the query's type. */
OKO_INLINE enum datagram icmp_role(u64 version, u64 type, u64 *query)
{
    if (version == 4) {
        if (type == 8 || type == 0) {
            *query = 8;
            return type ? DATAGRAM_OPENS : DATAGRAM_ANSWERS;
        }
        if (type >= 13 && type <= 18) {
            *query = (type - 1) | 1;
            return type & 1 ? DATAGRAM_OPENS : DATAGRAM_ANSWERS;
        }
        return (type >= 3 && type <= 5) || type == 11 || type == 12 ? DATAGRAM_ERROR : DATAGRAM_UNKNOWN;
    }
    if (type == 128 || type == 139) {
        *query = type;
        return DATAGRAM_OPENS;
    }
    if (type == 129 || type == 140) {
        *query = type - 1;
        return DATAGRAM_ANSWERS;
    }
    if (type < 128) {
        return DATAGRAM_ERROR;
    }
    return type <= 136 || type == 143 || (type >= 151 && type <= 153) ? DATAGRAM_STATELESS : DATAGRAM_UNKNOWN;
}

/* Makes the key from the first eight bytes of a transport header, which is all that an ICMP error must quote. */
OKO_INLINE enum datagram read_key(struct oko_packet *packet, struct flow_key *key, u64 *from_high)
{
    u64 protocol = packet->protocol, source_port = 0, destination_port = 0;
    u64 is_icmp = protocol == OKO_ICMP || protocol == OKO_ICMPV6;
    enum datagram role = DATAGRAM_OPENS;
    if (is_icmp || protocol == OKO_TCP || protocol == OKO_UDP) {
        if (!oko_has_transport(packet, 8)) {
            return DATAGRAM_MALFORMED;
        }
        const u8 *header = oko_transport(packet);
        source_port = oko_u16(header, 0);
        destination_port = oko_u16(header, 2);
        if (is_icmp) {
            if ((protocol == OKO_ICMP) != (packet->version == 4)) {
                return DATAGRAM_MALFORMED;
            }
            u64 query = 0, id = oko_u16(header, 4);
            role = icmp_role(packet->version, oko_u8(header, 0), &query);
            query = query << 8 | oko_u8(header, 1);
            source_port = role == DATAGRAM_OPENS ? id : query;
            destination_port = role == DATAGRAM_OPENS ? query : id;
        }
    }
    *from_high = make_key(key, packet, source_port, destination_port);
    if (is_icmp) {
        key->high_asks = *from_high ^ (role == DATAGRAM_ANSWERS);
    }
    return role;
}

/* After read_key(). A first fragment holds less than its UDP header announces, and an oversized packet announces 0. */
OKO_INLINE int has_bad_udp_length(const struct oko_packet *packet)
{
    if (packet->protocol != OKO_UDP) {
        return 0;
    }
    u64 length = oko_u16(oko_at_known(packet, packet->transport, 8), 4);
    if (length < 8) {
        return length || packet->end - packet->transport <= 0xffff;
    }
    return !packet->fragment && packet->transport + length > packet->end;
}
