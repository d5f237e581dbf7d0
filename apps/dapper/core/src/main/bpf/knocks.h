/*
 * Dapper comes behind the firewall, and never sees what that denies. So one program notes each SYN just before the
 * firewall, another strikes it out just behind, and the controller reads what is left.
 */
#pragma once

#include "packet.h"

/* Of Marks.java. A flood that is being challenged must cost no state. */
#define CHALLENGE (1 << 27)

const char oko_guarded_reads = 1;

struct knock {
    u64 deadline_ns;
    u64 first_seen_ns, last_seen_ns;
    u32 sequence, repeats;
    u64 from_b;
};

OKO_EXPIRING_HASH(knocks, struct key, struct knock, 1024);
