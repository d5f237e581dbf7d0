// oko-targets: extended
/* Matches the packets that come from a set. */
#include "addresses.h"

OKO_PREFIX_MAP(sources, OKO_MAX_PREFIXES);

u64 entry(void *frame, u64 length)
{
    oko_ip source, destination;
    return find_addresses(&source, &destination, frame, length) && holds(sources, &source);
}
