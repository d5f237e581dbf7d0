// oko-targets: extended
/* Matches the TCP packets that limits must spare: those of known clients and of open connections. */
#include "clients.h"

/* One handshake must not buy the right to flood: beyond this a known client shares the limit with everyone else. */
#define CLIENT_SYNS_PER_SECOND 200

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    if (!oko_parse(&packet, frame, length) || !oko_parse_tcp(&packet, &tcp)) {
        return OKO_NO_MATCH;
    }
    oko_ip source = packet.source;
    struct client *client = oko_lookup(clients, &source);
    if ((tcp.flags & (OKO_SYN | OKO_ACK)) == OKO_SYN) {
        return client && admit(&client->next_syn, SECOND / CLIENT_SYNS_PER_SECOND, SECOND, oko_now());
    }
    return client || tag_find(connections, flow_tag(&packet, &tcp));
}
