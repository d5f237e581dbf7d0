/* Counts the packets and bytes that each address sends. It never matches, so packets go on as if it were not there. */
#include "oko.h"

struct traffic {
    u64 packets;
    u64 bytes;
};

OKO_HASH(sources, oko_ip, struct traffic, 1024);

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    if (!oko_parse(&packet, frame, length)) {
        return OKO_NO_MATCH;
    }
    oko_ip source = packet.source;
    struct traffic *seen = oko_lookup(sources, &source);
    if (seen) {
        oko_count(&seen->packets, 1);
        oko_count(&seen->bytes, length);
    } else {
        struct traffic first = { 1, length };
        oko_update(sources, &source, &first);
    }
    return OKO_NO_MATCH;
}
