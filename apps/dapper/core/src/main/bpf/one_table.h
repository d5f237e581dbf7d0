/*
 * The table of a switch that allows one map, which the controller polls. Nothing expires there and the controller
 * cannot delete, so it names finished connections in an entry of its own, and a full table drops those.
 */
#pragma once

#include "state.h"

/* As many entries as one dump holds. */
#define CAPACITY ((65535 - 20 - 16) / (sizeof(struct key) + sizeof(struct tracked)))
#define FINISHED_COUNT (sizeof(struct tracked) / sizeof(struct key))

/* Entries that are no connection have a key of zeros but for this VLAN, which no frame can carry. */
enum { BLANK = 0x1000, FINISHED, TOTALS };

OKO_HASH(tracked, struct key, struct tracked, CAPACITY);

OKO_INLINE void *special(u16 which)
{
    struct key key = { .vlan = which };
    return oko_lookup(tracked, &key);
}

/* The stack is too small to build a new entry on, so it is copied from one that stays blank. */
OKO_INLINE struct tracked *insert(const struct key *key)
{
    const struct tracked *blank = special(BLANK);
    if (!blank || oko_update(tracked, key, blank)) {
        return 0;
    }
    return oko_lookup(tracked, key);
}

OKO_INLINE void drop_finished(void)
{
    const struct key *finished = special(FINISHED);
    if (finished) {
        OKO_LOOP
        for (int i = 0; i < FINISHED_COUNT; i++) {
            struct key victim = finished[i];
            oko_delete(tracked, &victim);
        }
    }
}

/* Adds the connection, or starts it afresh. */
OKO_INLINE struct tracked *admit(const struct key *key)
{
    struct tracked *entry = insert(key);
    if (entry) {
        return entry;
    }
    drop_finished();
    entry = insert(key);
    if (entry) {
        return entry;
    }
    struct totals *sums = special(TOTALS);
    if (sums) {
        sums->untracked_packets++;
    }
    return 0;
}
