// oko-targets: extended
/* Notes each SYN and SYN+ACK of a protected host, so that the sampler can tell the answer. Never matches. */
#include "handshakes.h"

TAG_TABLE(awaited);
TAG_TABLE(asked);

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    if (oko_parse(&packet, frame, length) && oko_parse_tcp(&packet, &tcp)) {
        if (tcp.flags & OKO_ACK) {
            tag_put(awaited, handshake_tag(flow_tag(&packet, &tcp), tcp.sequence + 1));
        } else {
            tag_put(asked, handshake_tag(flow_tag(&packet, &tcp), tcp.source_port));
        }
    }
    return OKO_NO_MATCH;
}
