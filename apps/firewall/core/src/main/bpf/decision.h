/* What the rules have written into the metadata, as Tables.java lays it out. */
#pragma once

#include "settings.h"

#define KNOWN (1 << 15)     /* classed by what all packets of its connection share, so it must not open one */
#define UNTRACKED (1 << 22)
#define LOGGED (1 << 23)
#define CHALLENGE (1 << 27) /* of Marks.java: the next stage answers it, so it is judged and leaves no trace */

/* A switch of release 1.0 does not tell, and takes no policy that needs it. */
OKO_INLINE u64 decision(void)
{
#ifdef WITHOUT_METADATA
    return 0;
#else
    return oko_metadata();
#endif
}

/* The id of the rule that decides whether the packet may open a connection, or 0. */
OKO_INLINE u32 deciding_rule(void)
{
    return decision() >> 32;
}
