/* The ports that have answered a SYN through this switch, which alone can get cookies. */
#pragma once

#include "facts.h"

/* A packet with this bit of the metadata is to be answered by the switch, and never forwarded. See Marks.java. */
#define CHALLENGE (1 << 27)

struct endpoint {
    oko_ip address;
    u64 port;
};

struct listener {
    u64 deadline;
    u64 pressed_until;
    u32 unanswered;     /* rises with each SYN in a surge, and falls faster with each handshake */
    u16 mss;
    u8 scale;
    u8 declines_stamps;
};

struct proxy_state {
    u64 key[2];
    u64 last_cookie;
    u64 full_until;     /* no cookies while there is no room for their connections */
};

OKO_EXPIRING_HASH(listeners, struct endpoint, struct listener, 16384);
OKO_ARRAY(proxy_state, struct proxy_state, 1);

OKO_INLINE struct listener *find_listener(oko_ip address, u64 port)
{
    struct endpoint endpoint = { address, port };
    return oko_lookup(listeners, &endpoint);
}

OKO_INLINE struct proxy_state *read_proxy_state(void)
{
    u64 only = 0;
    return oko_lookup(proxy_state, &only);
}
