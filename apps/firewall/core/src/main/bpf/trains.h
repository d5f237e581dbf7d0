/*
 * The fragments of one datagram are a train. It has a slot from its first fragment until all have been seen. Slots are
 * in rows, found by hash, and a new train takes the oldest of its row. So the table is never full: a flood only
 * shortens the time that a train is remembered, and an honest one needs milliseconds.
 */
#pragma once

#include "settings.h"

#define TRAIN_ROW_BITS 13
#define TRAINS_A_ROW 4

/*
 * A train's state is its deadline, with the low bits given over to the length of its first fragment, or to
 * FIRST_DENIED. A CPU takes a slot by swapping the state, so that nobody reads a key that is half written.
 */
#define JUDGED_BYTES 0x1ffff
#define FIRST_DENIED JUDGED_BYTES
#define TRAIN_GONE 0
#define BEING_WRITTEN 1

struct train_key {
    oko_ip source, destination;
    u64 id_and_protocol;
};

struct train {
    u64 state;
    /* A fragment weighs the square of its end, or 0 if it is the last, less that of its start. All together weigh 0. */
    u64 balance;
    struct train_key key;
};

struct train_row {
    struct train trains[TRAINS_A_ROW];
};

OKO_ARRAY(train_rows, struct train_row, 1 << TRAIN_ROW_BITS);

struct fragment {
    struct train_key key;
    u64 start, end, weight;
};

/* In IPv6 the caller has made sure that the fragment header is the only extension header. */
OKO_INLINE void read_fragment(const struct oko_packet *packet, struct fragment *fragment)
{
    const u8 *header = oko_at_known(packet, packet->ip + (packet->version == 4 ? 0 : 40), 8);
    u64 id, more;
    if (packet->version == 4) {
        id = oko_u16(header, 4);
        fragment->start = (oko_u16(header, 6) & 0x1fff) * 8;
        more = oko_u16(header, 6) >> 13 & 1;
    } else {
        id = oko_u32(header, 4);
        fragment->start = oko_u16(header, 2) & 0xfff8;
        more = oko_u16(header, 2) & 1;
    }
    fragment->key = (struct train_key){ packet->source, packet->destination, id << 8 | packet->protocol };
    fragment->end = fragment->start + packet->end - packet->transport;
    fragment->weight = more * fragment->end * fragment->end - fragment->start * fragment->start;
}

OKO_INLINE struct train_row *row_of_train(const struct train_key *key)
{
    u64 index = oko_hash(key, sizeof(*key)) & ((1 << TRAIN_ROW_BITS) - 1);
    return oko_lookup(train_rows, &index);
}

OKO_INLINE u64 state_of(const struct train *train)
{
    return *(const volatile u64 *)&train->state;
}

/* The live train of this key, and its state. */
OKO_INLINE struct train *find_train(struct train_row *row, const struct train_key *key, u64 now, u64 *state)
{
#pragma clang loop unroll(full)
    for (int way = 0; way < TRAINS_A_ROW; way++) {
        struct train *train = &row->trains[way];
        *state = state_of(train);
        asm volatile("" ::: "memory");
        u64 differs = (train->key.id_and_protocol ^ key->id_and_protocol)
            | (train->key.source.words[0] ^ key->source.words[0]) | (train->key.source.words[1] ^ key->source.words[1])
            | (train->key.destination.words[0] ^ key->destination.words[0])
            | (train->key.destination.words[1] ^ key->destination.words[1]);
        if (!oko_opaque(differs) && *state > now && oko_swap_if(&train->state, *state, *state) == *state) {
            return train;
        }
    }
    return 0;
}
