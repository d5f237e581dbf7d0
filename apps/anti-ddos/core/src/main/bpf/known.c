// oko-targets: extended
/* Matches the TCP packets that limits must spare: those of known clients and of open connections. */
#include "talks.h"

u64 entry(void *frame, u64 length)
{
    struct facts facts;
    if (!read_facts(&facts, frame, length) || !facts.is_tcp) {
        return OKO_NO_MATCH;
    }
    if (facts.kind == KIND_SYN) {
        return is_proven_syn(&facts) || is_clients_syn(&facts, oko_now());
    }
    return inbound_standing(&facts, talk_tag(&facts, INBOUND), oko_now()) == OWN;
}
