// oko-targets: extended
/*
 * Answers a packet that a rule rejects, and always matches. What belongs to a connection gets no answer, nor does TCP
 * in midstream: a reset for a late or misplaced segment would cut a connection that the policy allows.
 */
#include "connection.h"
#include "icmp.h"
#include "oko_reject.h"
#include "pace.h"
#include "tcp_states.h"

OKO_ARRAY(rejects_full_at, u64, 1);

OKO_INLINE int would_open(struct oko_packet *packet)
{
    struct flow_key key;
    struct oko_tcp tcp;
    u64 from_high;
    if (read_key(packet, &key, &from_high) != DATAGRAM_OPENS || has_bad_udp_length(packet)) {
        return 0;
    }
    const struct connection *connection = oko_lookup(connections, &key);
    if (packet->protocol != OKO_TCP) {
        return !connection;
    }
    return (!connection || has_ended(connection->state)) && oko_parse_tcp(packet, &tcp)
        && segment_kind(tcp.flags) == KIND_SYN;
}

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    u64 only = 0;
    const struct settings *settings = read_settings();
    u64 *full_at = oko_lookup(rejects_full_at, &only);
    if (settings && full_at && oko_parse(&packet, frame, length) && is_sound(&packet) && oko_may_reject(&packet)
        && would_open(&packet) && take_token(full_at, oko_now(), SECOND / settings->rejects_per_second, SECOND)) {
        oko_reject(&packet, OKO_RESET);
    }
    return OKO_MATCH;
}
