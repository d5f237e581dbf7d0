// oko-targets: extended
/* track.c for a switch whose programs have only the basic helpers. */
#define WITHOUT_METADATA
#include "tracker.h"

u64 entry(void *frame, u64 length)
{
    return track_frame(frame, length);
}
