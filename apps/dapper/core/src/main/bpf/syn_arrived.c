// oko-targets: extended
/* Notes a SYN that is about to meet the firewall. */
#include "knocks.h"

/* Long enough for the controller to look twice. A client that insists is remembered through its longer pauses. */
#define FIRST_MEMORY_NS 4000000000
#define LATER_MEMORY_NS 20000000000

u64 entry(void *frame, u64 length)
{
    struct key key;
    struct segment in = {};
    u64 from_b, now_ns = oko_now();
    if (oko_metadata() & CHALLENGE || !read_segment(frame, length, &key, &from_b, &in)) {
        return OKO_NO_MATCH;
    }
    struct knock *known = oko_lookup(knocks, &key);
    if (known && known->sequence == in.seq) {
        known->repeats++;
        known->last_seen_ns = now_ns;
        known->deadline_ns = now_ns + LATER_MEMORY_NS;
        return OKO_NO_MATCH;
    }
    struct knock first = {
        .deadline_ns = now_ns + FIRST_MEMORY_NS, .first_seen_ns = now_ns, .last_seen_ns = now_ns, .sequence = in.seq,
        .from_b = from_b,
    };
    oko_update(knocks, &key, &first);
    return OKO_NO_MATCH;
}
