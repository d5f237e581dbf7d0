/* Refuses what its rule matches: TCP gets a reset, and the rest an ICMP error. Give the rule the action drop. */
#include "oko_reject.h"

/* One of the ways in oko_reject.h. */
const volatile u64 how = OKO_RESET;
const volatile u64 answers_per_second = 1000;

struct window { u64 second, answers; };

OKO_ARRAY(budget, struct window, 1);

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    u64 first = 0, second = oko_now() / 1000000000;
    struct window *window = oko_lookup(budget, &first);
    if (window && oko_parse(&packet, frame, length) && oko_may_reject(&packet)) {
        if (window->second != second) {
            *window = (struct window){ second, 0 };
        }
        if (window->answers < answers_per_second) {
            oko_count(&window->answers, 1);
            oko_reject(&packet, how);
        }
    }
    return OKO_MATCH;
}
