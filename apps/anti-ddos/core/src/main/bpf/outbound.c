// oko-targets: extended
/* Follows and samples what one service sends to the outside. Matches when it has queued a record. */
#include "sent.h"

u64 entry(void *frame, u64 length)
{
    return follow_sent(1, frame, length);
}
