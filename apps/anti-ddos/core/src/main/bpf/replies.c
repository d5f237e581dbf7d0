// oko-targets: extended
/* Notes each SYN+ACK of a protected server, so that the sampler can tell the client's answer. Never matches. */
#include "handshakes.h"

TAG_TABLE(awaited);

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    if (oko_parse(&packet, frame, length) && oko_parse_tcp(&packet, &tcp)) {
        tag_put(awaited, handshake_tag(flow_tag(&packet, &tcp), tcp.sequence + 1));
    }
    return OKO_NO_MATCH;
}
