/* Connection tracking. It runs once, after the rules have classed a packet, and matches if the packet may pass. */
#ifdef OKO_UPSTREAM
#include "compact_tracker.h"
#else
#include "tracker.h"
#endif

u64 entry(void *frame, u64 length)
{
    return track_frame(frame, length);
}
