/*
 * The connections that began with a cookie.
 * Inbound packets are translated before every other stage and outbound ones after, so all see the server's side.
 */
#pragma once

#include "listeners.h"
#include "oko_proxy.h"

#define PROXIED 131072

OKO_EXPIRING_HASH(proxied, struct oko_tuple, struct oko_proxied, PROXIED);
/* Those of the other switches of a failover group. There is an entry in `grouped` if this switch is in one. */
OKO_HASH(copies, struct oko_tuple, struct oko_proxied, PROXIED);
OKO_HASH(grouped, u64, u64, 1);

OKO_INLINE int is_grouped(void)
{
    u64 only = 0;
    return oko_lookup(grouped, &only) != 0;
}

/* Most switches have never sent a cookie, and need not parse the packet. */
OKO_INLINE struct proxy_state *state_if_in_use(void)
{
    struct proxy_state *state = read_proxy_state();
    return state && (state->last_cookie || is_grouped()) ? state : 0;
}

OKO_INLINE struct oko_proxied *find_proxied(const struct oko_tuple *tuple, u64 now)
{
    struct oko_proxied *connection = oko_lookup(proxied, tuple);
    const struct oko_proxied *copy = !connection && is_grouped() ? oko_lookup(copies, tuple) : 0;
    if (!copy) {
        return connection;
    }
    struct oko_proxied own = *copy;
    own.deadline = now + OKO_HALF_CLOSED_LIFETIME;
    oko_update(proxied, tuple, &own);
    return oko_lookup(proxied, tuple);
}

OKO_INLINE void forget_proxied(const struct oko_tuple *tuple)
{
    oko_delete(proxied, tuple);
    oko_delete(copies, tuple);
}
