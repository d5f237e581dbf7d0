/*
 * A stateless access list. It matches the packets that the list denies, so deploy it with a drop action.
 *
 * A key is a source address and a TCP or UDP destination port. Port 0 stands for all that the address sends, and an
 * entry with a port wins over it.
 */
#include "oko.h"

enum decision { ALLOW, DENY };

struct sender {
    oko_ip source;
    oko_be16 port;
    u16 padding[3];
};

struct ruling {
    enum decision decision;
    u32 padding;
    u64 packets;
};

/* A parameter: 1 denies what the list does not mention. */
const volatile u32 deny_by_default = 0;

OKO_HASH(acl, struct sender, struct ruling, 1024);

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    if (!oko_parse(&packet, frame, length)) {
        return deny_by_default != 0;
    }
    struct sender key = { .source = packet.source };
    if ((packet.protocol == OKO_TCP || packet.protocol == OKO_UDP) && oko_has_transport(&packet, 4)) {
        key.port = ((const struct oko_udp *)oko_transport(&packet))->destination_port;
    }
    struct ruling *ruling = oko_lookup(acl, &key);
    if (!ruling) {
        key.port = 0;
        ruling = oko_lookup(acl, &key);
    }
    if (!ruling) {
        return deny_by_default != 0;
    }
    oko_count(&ruling->packets, 1);
    return ruling->decision == DENY;
}
