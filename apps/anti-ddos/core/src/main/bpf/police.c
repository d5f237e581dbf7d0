/* Matches the packets of one kind that exceed a rate, and counts them. */
#include "traffic.h"

struct policy {
    u64 kind;
    u64 gap;    /* ns between packets that may pass; 0 lets none pass */
    u64 next;
    u64 dropped;
};

OKO_HASH(policy, u64, struct policy, 1);

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    u64 kind = oko_opaque(classify(&packet, &tcp, frame, length)), key = 0;
    struct policy *rule = oko_lookup(policy, &key);
    if (!rule || rule->kind != kind || admit(&rule->next, rule->gap, LIMIT_BURST, oko_now())) {
        return OKO_NO_MATCH;
    }
    oko_count(&rule->dropped, 1);
    return OKO_MATCH;
}
