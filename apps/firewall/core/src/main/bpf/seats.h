/*
 * A limit of N connections is N seats. A seat names the connection that took it last, and is free once that has ended,
 * so nothing has to be given back when an entry expires, is evicted or is killed. Seats lie in rows, found by hash.
 */
#pragma once

#include "connection.h"
#include "tcp_states.h"

#define SEATS_A_ROW 4
#define SEATS_TRIED 32
/* A flow takes its seat just before it gets its entry. In the units of `opened`. */
#define SEATING_TIME 1000

struct seat {
    u64 number;
    struct flow_key holder;
    u32 opened, unused;
};

struct seat_row {
    struct seat seats[SEATS_A_ROW];
};

/* The controller writes its size into the object. */
OKO_ARRAY(seat_rows, struct seat_row, 1);

OKO_INLINE int is_held(const struct seat *seat)
{
    const struct connection *holder = seat->number ? oko_lookup(connections, &seat->holder) : 0;
    return holder && holder->opened - seat->opened < SEATING_TIME
        && (seat->holder.protocol != OKO_TCP || (holder->flags & SEATED && !has_ended(holder->state)));
}

/* 1 or 0, with no branch: Linux 6.1's verifier would follow the rest of the search once for each outcome. */
OKO_INLINE u64 is_zero(u64 value)
{
    return oko_opaque(~value & (value - 1)) >> 63;
}

/* The place of this seat if it is free, and otherwise 0. One that has no place yet takes that of any free seat. */
OKO_INLINE struct seat *find_free(u64 number, u64 rows)
{
    u64 index = ((number ^ number >> 29) * 0xd6e8feb86659fd93ULL >> 32) % rows;
    struct seat_row *row = oko_lookup(seat_rows, &index);
    if (!row) {
        return 0;
    }
    u64 own = 0; /* A bit for each way. */
#pragma clang loop unroll(full)
    for (u64 way = 0; way < SEATS_A_ROW; way++) {
        own |= is_zero(row->seats[way].number ^ number) << way;
    }
    u64 eligible = oko_opaque(own | is_zero(own) * ((1 << SEATS_A_ROW) - 1));
    OKO_LOOP
    for (u64 way = 0; way < SEATS_A_ROW; way++) {
        struct seat *seat = &row->seats[way];
        if (oko_opaque(eligible >> way) & 1 && !is_held(seat)) {
            return seat;
        }
    }
    return 0;
}

/*
 * Whether the owner has a free seat. The search starts at `hand` and leaves it where it ended, so a large limit is
 * searched over several attempts. The holder takes the seat if `takes` is set.
 */
OKO_INLINE int find_seat(const struct settings *settings, u64 owner, u64 seats, u64 *hand,
                         const struct flow_key *holder, u32 opened, const volatile u8 *takes)
{
    OKO_LOOP
    for (int tried = 0; tried < SEATS_TRIED; tried++) {
        u64 number = (owner + *hand % seats * 0x9e3779b97f4a7c16ULL) | 1;
        struct seat *seat = find_free(number, settings->seat_rows);
        if (seat) {
            if (*takes) {
                *seat = (struct seat){ number, *holder, opened };
            }
            return 1;
        }
        if (oko_opaque(tried + 1) >= seats) {
            return 0;
        }
        ++*hand;
    }
    return 0;
}
