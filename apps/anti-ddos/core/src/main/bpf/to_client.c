// oko-targets: extended
/* Translates what a server sends to a client that began with a cookie. */
#include "proxied.h"

OKO_INLINE u64 greet(const struct oko_packet *packet, const struct oko_tcp *tcp, struct oko_proxied *connection,
                     u64 before, u64 now)
{
    struct oko_tcp_options options;
    oko_parse_tcp_options(packet, tcp, &options);
    oko_open_proxied(connection, tcp, &options, now);
    struct listener *listener = find_listener(packet->source, tcp->source_port);
    if (listener && connection->has_stamps && !options.has_timestamp) {
        listener->declines_stamps = 1;
    }
    oko_greet(packet, tcp, connection, &options, before);
    return OKO_MATCH;
}

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    if (!state_if_in_use() || !oko_parse(&packet, frame, length) || !oko_parse_tcp(&packet, &tcp)) {
        return OKO_NO_MATCH;
    }
    u64 now = oko_now();
    struct oko_tuple tuple = { packet.destination, packet.source, tcp.destination_port, tcp.source_port };
    struct oko_proxied *connection = find_proxied(&tuple, now);
    u64 before = oko_opaque(packet.transport);
    if (!connection || before > OKO_HEADROOM) {
        return OKO_NO_MATCH;
    }
    if (!(tcp.flags & OKO_SYN)) {
        return (connection->is_open || tcp.flags & OKO_RST)
            && oko_translate_to_client(&packet, &tcp, connection, before, now);
    }
    if (tcp.flags & OKO_ACK && tcp.acknowledgement == (u32)(connection->first_sequence + 1)) {
        return greet(&packet, &tcp, connection, before, now);
    }
    /* Another connection has the ports now. */
    forget_proxied(&tuple);
    return OKO_NO_MATCH;
}
