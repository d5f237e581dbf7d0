// oko-targets: extended
#include "sets.h"

OKO_PREFIX_MAP(destinations, OKO_MAX_PREFIXES);

u64 entry(void *frame, u64 length)
{
    oko_ip source, destination;
    return read_addresses(frame, length, &source, &destination) && holds(destinations, &destination);
}
