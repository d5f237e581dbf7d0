// oko-targets: extended
/* Translates what a server sends to a client that began with a cookie. */
#include "proxied.h"

#define GREETING_HEADER 32

/*
 * Makes of the server's SYN+ACK a segment that opens the client's window. Like a keep-alive it has one byte that the
 * client has had, so the client acknowledges it, and that completes the handshake for the server and for every stage.
 * If either is lost, the server repeats its SYN+ACK.
 */
OKO_INLINE u64 greet(const struct oko_packet *packet, const struct oko_tcp *tcp, struct proxied *connection,
                     u64 before, u64 now)
{
    struct oko_tcp_options options;
    oko_parse_tcp_options(packet, tcp, &options);
    u32 shift = connection->cookie - tcp->sequence;
    if (!connection->is_open || connection->sequence_shift != shift) {
        connection->sequence_shift = shift;
        connection->stamp_shift = connection->stamp - options.timestamp;
        connection->server_scale = options.has_window_scale ? oko_min(options.window_scale, 14) : NO_SCALE;
        connection->acknowledged = tcp->acknowledgement;
        connection->is_open = 1;
    }
    renew(connection, now);
    struct listener *listener = find_listener(packet->source, tcp->source_port);
    if (listener && connection->has_stamps && !options.has_timestamp) {
        listener->declines_stamps = 1;
    }
    u8 *copy = copy_headers(before + 12), *header = copy + before;
    oko_put32(header, 4, connection->cookie);
    oko_put16(header, 12, GREETING_HEADER << 10 | OKO_ACK);
    oko_put16(header, 14, rescaled(tcp->window, NO_SCALE, connection->shown_scale));
    if (options.has_timestamp) {
        oko_put32(header, 20, 0x0101080a);
        oko_put32(header, 24, options.timestamp + connection->stamp_shift);
        oko_put32(header, 28, options.timestamp_echo);
    }
    replace_segment(packet, copy, before, GREETING_HEADER + 1);
    return OKO_MATCH;
}

OKO_INLINE u64 translate(const struct oko_packet *packet, const struct oko_tcp *tcp, struct proxied *connection,
                         u64 before, u64 now)
{
    connection->closed |= tcp->flags & OKO_RST ? CLIENT_CLOSED | SERVER_CLOSED
        : tcp->flags & OKO_FIN ? SERVER_CLOSED : 0;
    if (tcp->flags & OKO_ACK) {
        connection->acknowledged = tcp->acknowledgement;
    }
    renew(connection, now);
    u64 size = oko_opaque(tcp->header_length) & 60;
    u8 *copy = copy_headers(before + size), *header = copy + before;
    u64 sum = oko_sum(header, size, 0);
    /* A reset that refuses the SYN has no number of its own. */
    oko_put32(header, 4, connection->is_open ? tcp->sequence + connection->sequence_shift : connection->cookie + 1);
    oko_put16(header, 14, rescaled(tcp->window, connection->server_scale, connection->shown_scale));
    shift_options(packet, tcp, header, connection->stamp_shift, 0, 0);
    rewrite_segment(copy, before, size, sum);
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
    struct tuple tuple = { packet.destination, packet.source, tcp.destination_port, tcp.source_port };
    struct proxied *connection = find_proxied(&tuple, now);
    u64 before = oko_opaque(packet.transport);
    if (!connection || before > HEADROOM) {
        return OKO_NO_MATCH;
    }
    if (!(tcp.flags & OKO_SYN)) {
        return (connection->is_open || tcp.flags & OKO_RST) && translate(&packet, &tcp, connection, before, now);
    }
    if (tcp.flags & OKO_ACK && tcp.acknowledgement == (u32)(connection->first_sequence + 1)) {
        return greet(&packet, &tcp, connection, before, now);
    }
    /* Another connection has the ports now. */
    forget_proxied(&tuple);
    return OKO_NO_MATCH;
}
