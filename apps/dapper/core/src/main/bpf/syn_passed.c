// oko-targets: extended
/* Strikes out a SYN that the firewall has let through. */
#include "knocks.h"

u64 entry(void *frame, u64 length)
{
    struct key key;
    struct segment in = {};
    u64 from_b;
    if (!(oko_metadata() & CHALLENGE) && read_segment(frame, length, &key, &from_b, &in)) {
        oko_delete(knocks, &key);
    }
    return OKO_NO_MATCH;
}
