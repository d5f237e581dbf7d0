/*
 * A first fragment is judged as the whole packet. The others share its verdict, and pass only if they leave its bytes
 * alone, so none can rewrite the header that was judged.
 */
#pragma once

#include "tally.h"
#include "trains.h"

#define REASSEMBLY_SECONDS 30

OKO_INLINE void weigh(struct train *train, u64 state, u64 weight)
{
    oko_count(&train->balance, weight);
    if (!*(volatile u64 *)&train->balance) {
        oko_swap_if(&train->state, state, TRAIN_GONE);
    }
}

/* Of two CPUs that take one slot in the same instant, the slower loses its datagram. */
OKO_INLINE void start_train(struct train_row *row, const struct fragment *first, u64 state)
{
    u64 oldest = -1, place = 0;
#pragma clang loop unroll(full)
    for (int way = 0; way < TRAINS_A_ROW; way++) {
        u64 seen = state_of(&row->trains[way]);
        u64 older = oko_less(seen >> 1, oldest >> 1) & oko_any(seen ^ BEING_WRITTEN);
        oldest = oko_select(older, seen, oldest);
        place = oko_select(older, way, place);
    }
    struct train *train = &row->trains[oko_opaque(place) % TRAINS_A_ROW];
    if (oko_swap_if(&train->state, oldest, BEING_WRITTEN) != oldest) {
        return;
    }
    train->key = first->key;
    train->balance = first->weight;
    oko_swap(&train->state, state);
    struct further_tally *tally = oldest + SECOND > state ? read_further_tally() : 0;
    if (tally) {
        oko_count(&tally->crowded_out, 1);
    }
}

/* Takes the verdict so far on any fragment, and gives the final one. */
OKO_INLINE u64 follow_fragment(const void *frame, u64 length, u64 now, u64 verdict)
{
    struct oko_packet packet;
    struct fragment fragment;
    if (!oko_parse(&packet, frame, length)) {
        return DENY(malformed);
    }
    read_fragment(&packet, &fragment);
    struct train_row *row = row_of_train(&fragment.key);
    if (!row) {
        return DENY(fragment);
    }
    u64 state;
    struct train *train = find_train(row, &fragment.key, now, &state);
    if (fragment.start) {
        if (!train) {
            return DENY(fragment);
        }
        weigh(train, state, fragment.weight);
        return fragment.start >= (state & JUDGED_BYTES) ? verdict : DENY(fragment);
    }
    u64 fresh = ((now + REASSEMBLY_SECONDS * SECOND) & ~JUDGED_BYTES)
        | (IS_PASS(verdict) ? fragment.end & JUDGED_BYTES : FIRST_DENIED);
    if (train && oko_swap_if(&train->state, state, fresh) == state) {
        /* A datagram that crosses the switch twice has twice the weight. */
        oko_count(&train->balance, fragment.weight);
    } else {
        start_train(row, &fragment, fresh);
    }
    return verdict;
}
