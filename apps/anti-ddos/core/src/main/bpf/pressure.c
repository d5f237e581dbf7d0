// oko-targets: extended
/* Matches the SYNs that are to get a cookie: in a surge, from strangers, to a port whose handshakes do not complete. */
#include "handshakes.h"
#include "listeners.h"

#define WINDOW (SECOND / 8)
#define HOLD (10ull * SECOND)
#define UNANSWERED 16

struct gauge {
    u64 threshold; /* SYNs in a window */
    u64 window, count;
    u64 surge_until;
};

OKO_HASH(gauge, u64, struct gauge, 1);

/* Once a surge is known it is not counted for a second, so that CPUs do not fight over the count. */
OKO_INLINE int in_surge(u64 now)
{
    u64 only = 0;
    struct gauge *service = oko_lookup(gauge, &only);
    if (!service) {
        return 0;
    }
    if (service->surge_until < now + HOLD - SECOND) {
        if (now - service->window > WINDOW) {
            service->window = now;
            service->count = 0;
        }
        if (++service->count > service->threshold) {
            service->surge_until = now + HOLD;
        }
    }
    return now < service->surge_until;
}

u64 entry(void *frame, u64 length)
{
    struct facts facts;
    u64 now = oko_now();
    if (!in_surge(now) || !read_facts(&facts, frame, length) || facts.kind != KIND_SYN) {
        return OKO_NO_MATCH;
    }
    struct listener *listener = find_listener(facts.packet.destination, facts.destination_port);
    const struct proxy_state *state = read_proxy_state();
    if (!listener || !state || now < state->full_until || is_proven_syn(&facts)) {
        return OKO_NO_MATCH;
    }
    if (listener->unanswered < 4 * UNANSWERED) {
        listener->unanswered++;
    }
    if (listener->unanswered >= UNANSWERED && listener->pressed_until < now + HOLD - SECOND) {
        listener->pressed_until = now + HOLD;
    }
    return now < listener->pressed_until && !is_clients_syn(&facts, now);
}
