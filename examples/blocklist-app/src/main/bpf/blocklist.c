/* Matches the packets of listed sources, and counts them. */
#include "oko.h"

OKO_HASH(listed, oko_ip, u64, 1024);

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    if (!oko_parse(&packet, frame, length)) {
        return OKO_NO_MATCH;
    }
    oko_ip source = packet.source;
    u64 *packets = oko_lookup(listed, &source);
    if (!packets) {
        return OKO_NO_MATCH;
    }
    oko_count(packets, 1);
    return OKO_MATCH;
}
