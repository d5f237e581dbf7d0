/*
 * TCP connections that went on where the tracker could not see them: before it was deployed, or during a bypass.
 *
 * A stray ACK looks like one of these until the server answers it. So unanswered ACKs pass on a budget, which each
 * real answer pays back. One that is over the budget still leaves an entry, and so a real connection gets through
 * with the server's next packet, or with its own: repeats have a budget of their own.
 */
#pragma once

#include "tally.h"
#include "tcp_window.h"

/* The time in which an empty budget fills again. */
#define REFILL (8 * SECOND)
/* How far a server's next segment may be from what its client acknowledged. */
#define PLAUSIBLE_FLIGHT (1U << 24)

struct pick_up {
    u64 full_at[2]; /* of the budgets for first and for further packets */
    u64 skips;      /* as they were when pick-up last started */
};

OKO_ARRAY(pick_ups, struct pick_up, 1);

OKO_INLINE struct pick_up *read_pick_up(void)
{
    u64 only = 0;
    return oko_lookup(pick_ups, &only);
}

OKO_INLINE int is_picking_up(const struct visit *visit, const struct tally *tally)
{
    return visit->now - tally->enforcing_since < visit->settings->pick_up_seconds * SECOND;
}

/* Starts pick-up afresh while nothing is enforced, and whenever packets have skipped the firewall. */
OKO_INLINE void notice_gap(const struct visit *visit, struct tally *tally)
{
    struct pick_up *pick_up = read_pick_up();
    u64 skips = skips_ended();
    if (pick_up && (!tally->enforcing_since || visit->settings->log_only || pick_up->skips != skips)) {
        tally->enforcing_since = visit->now;
        pick_up->skips = skips;
    }
}

/* CPUs that race may each spend the same share. */
OKO_INLINE int spend(const struct visit *visit, int is_first)
{
    struct pick_up *pick_up = read_pick_up();
    if (!pick_up) {
        return 0;
    }
    u64 *full_at = is_first ? &pick_up->full_at[0] : &pick_up->full_at[1];
    u64 owed = READ_NOW(*full_at) - visit->now;
    /* Either it is full, or the clock was set back. */
    owed = (owed > 2 * REFILL ? 0 : owed) + REFILL / visit->settings->pick_up_budget;
    if (owed > REFILL) {
        return 0;
    }
    *full_at = visit->now + owed;
    return 1;
}

OKO_INLINE void pay_back(const struct visit *visit)
{
    struct pick_up *pick_up = read_pick_up();
    if (pick_up) {
        u64 share = REFILL / visit->settings->pick_up_budget;
        oko_count(&pick_up->full_at[0], -share);
        oko_count(&pick_up->full_at[1], -share);
    }
}

OKO_INLINE int awaits_answer(const struct visit *visit)
{
    return !visit->reply && (visit->connection->flags & (PICKED_UP | REPLIED)) == PICKED_UP;
}

OKO_INLINE int answers_pick_up(const struct visit *visit, const struct segment *segment)
{
    return visit->connection->flags & PICKED_UP
        && segment->sequence - visit->connection->last.ack + PLAUSIBLE_FLIGHT < 2 * PLAUSIBLE_FLIGHT;
}

/* Whether this is its side's first segment since packets skipped the firewall, and shows that we missed some. */
OKO_INLINE int has_moved_unseen(const struct visit *visit, const struct segment *segment)
{
    struct connection *connection = visit->connection;
    u8 skips = skips_ended();
    if (connection->skips != skips) {
        set_flag(&connection->original, SIDE_UNCHECKED);
        set_flag(&connection->reply, SIDE_UNCHECKED);
        connection->skips = skips;
    }
    if (!(visit->sender->flags & SIDE_UNCHECKED) || !carries_on(segment)) {
        return 0;
    }
    clear_flag(visit->sender, SIDE_UNCHECKED);
    return connection->state == TCP_SYN_SENT || fit_of(visit, segment) != FITS;
}
