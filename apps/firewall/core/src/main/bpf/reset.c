// oko-targets: extended
/*
 * Turns a segment of a connection that was killed with resets into a reset for each end. Only a segment tells the
 * numbers that they will take, and the way to them.
 */
#include "connection.h"
#include "killed.h"
#include "oko_reject.h"

/* For as long as a reset that is lost is worth repeating. */
#define LINGER (120 * SECOND)
#define ROOM (2 * OKO_ANSWER_HEADERS + 20)

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    struct flow_key key;
    if (!oko_parse(&packet, frame, length) || !is_sound(&packet) || !oko_parse_tcp(&packet, &tcp)) {
        return OKO_NO_MATCH;
    }
    make_key(&key, &packet, tcp.source_port, tcp.destination_port);
    struct killing *killing = find_killing(&key);
    if (!killing || !killing->resets || oko_lookup(connections, &key) || !oko_may_reject(&packet)) {
        return OKO_NO_MATCH;
    }
    killing->deadline = oko_min(killing->deadline, oko_now() + LINGER);
    u8 *back = (u8 *)oko_scratch(2 * ROOM) + OKO_ANSWER_HEADERS, *onward = back + ROOM;
    u64 headers = oko_write_reset(&packet, &tcp, back);
    if (!headers) {
        return OKO_NO_MATCH;
    }
    oko_answer(back - headers, headers + 20);

    /* The answer to the same segment, had the other end sent it. */
    oko_ip source = packet.source;
    packet.source = packet.destination;
    packet.destination = source;
    tcp = (struct oko_tcp){ .source_port = tcp.destination_port, .destination_port = tcp.source_port,
        .acknowledgement = tcp.sequence, .flags = OKO_ACK };
    headers = oko_write_reset(&packet, &tcp, onward);
    if (!headers) {
        return OKO_NO_MATCH;
    }
    oko_copy(onward - headers, 0, 12);
    oko_replace(onward - headers, headers + 20);
    return OKO_MATCH;
}
