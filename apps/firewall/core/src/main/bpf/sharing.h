/*
 * Tells the controller which connections the other switches of a share group should have a copy of. Only those go that
 * one forged packet cannot have made. Flows have a queue of their own, since two forged packets can make one.
 */
#pragma once

#include "connection.h"
#include "tally.h"
#include "tcp_states.h"

/* Half a second, in the units of `opened`. */
#define SHARED_AGE 477

struct change {
    struct flow_key key;
    u8 lives, handovers, unused[6];
};

OKO_QUEUE(tcp_changes, struct change, 16384);
OKO_QUEUE(flow_changes, struct change, 4096);

OKO_INLINE int is_to_be_shared(const struct visit *visit, u64 protocol)
{
    const struct connection *connection = visit->connection;
    if (protocol == OKO_TCP) {
        return !(connection->flags & UNPROVEN) && !has_ended(connection->state);
    }
    return connection->flags & REPLIED && (u32)(visit->now >> 20) - connection->opened > SHARED_AGE;
}

OKO_INLINE int has_news(const struct visit *visit, u64 protocol)
{
    return visit->settings->shares && !is_to_be_shared(visit, protocol) != !(visit->connection->flags & SHARED);
}

/* What does not fit the queue is made up for by the controller's next round over the table. */
OKO_INLINE void announce(const struct visit *visit, const struct flow_key *key)
{
    struct connection *connection = visit->connection;
    struct change change = { *key, !(connection->flags & SHARED), connection->last.handovers };
    if (change.lives) {
        set_flag(connection, SHARED);
    } else {
        clear_flag(connection, SHARED);
    }
    if (key->protocol == OKO_TCP) {
        oko_add(tcp_changes, &change);
    } else {
        oko_add(flow_changes, &change);
    }
    struct further_tally *tally = read_further_tally();
    if (tally && !tally->born) {
        oko_swap_if(&tally->born, 0, visit->now);
    }
}
