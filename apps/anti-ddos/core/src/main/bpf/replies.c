// oko-targets: extended
/* Follows what one protected host sends to another, whose sampler has counted it. Matches when it has queued news. */
#include "sent.h"

u64 entry(void *frame, u64 length)
{
    return follow_sent(0, frame, length);
}
