// oko-targets: extended
/* Learns from a protected host's SYN+ACK that its port listens, and with which options. Never matches. */
#include "listeners.h"

#define LISTENER_LIFETIME (3600ull * SECOND)
#define USUAL_SCALE 7

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    struct oko_tcp_options options;
    if (!oko_parse(&packet, frame, length) || !oko_parse_tcp(&packet, &tcp)) {
        return OKO_NO_MATCH;
    }
    oko_parse_tcp_options(&packet, &tcp, &options);
    struct endpoint endpoint = { packet.source, tcp.source_port };
    struct listener *known = oko_lookup(listeners, &endpoint), fresh = { .scale = USUAL_SCALE };
    if (!known) {
        fresh.deadline = oko_now() + LISTENER_LIFETIME;
        fresh.mss = 536;
        oko_update(listeners, &endpoint, &fresh);
        known = oko_lookup(listeners, &endpoint);
    }
    if (known) {
        known->deadline = oko_now() + LISTENER_LIFETIME;
        known->mss = options.mss ? options.mss : known->mss;
        /* An option that it lacks may only be one that its client did not offer. */
        known->scale = options.has_window_scale ? oko_min(options.window_scale, 14) : known->scale;
        known->declines_stamps &= !options.has_timestamp;
    }
    return OKO_NO_MATCH;
}
