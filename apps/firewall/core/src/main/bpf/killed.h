/* The TCP connections that an operator has killed last, so that they do not come back midway. */
#pragma once

#include "flow.h"

struct killing {
    u64 deadline;
    u64 resets;
};

OKO_EXPIRING_HASH(oko_unsaved_killed, struct flow_key, struct killing, 16384);

OKO_INLINE struct killing *find_killing(const struct flow_key *key)
{
    return oko_lookup(oko_unsaved_killed, key);
}
