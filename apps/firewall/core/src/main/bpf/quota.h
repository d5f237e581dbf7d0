/*
 * How many connections an address has. Entries expire without a word, so a plain count could never go down.
 * Instead each connection is counted in a cell that lapses shortly after the connection would. There are eight
 * levels of four cells: a level's cells lapse 16, 64, 256... ticks apart, and a timeout takes the finest level that
 * spans it. The sum of the live cells errs on the high side. Addresses share buckets by hash.
 */
#pragma once

#include "connection.h"

#define TICK_SHIFT 30 /* a tick is a little over a second */
#define BUCKET_BITS 11
#define LEVELS 8
#define CELLS (4 * LEVELS)

struct load {
    u64 count[CELLS];
    u32 until[CELLS];
};

OKO_ARRAY(loads, struct load, 1 << BUCKET_BITS);

OKO_INLINE u64 bucket_of(oko_ip address)
{
    u64 mixed = (address.words[0] ^ address.words[0] >> 32) * 0x9e3779b97f4a7c15ULL + address.words[1];
    return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93ULL >> (64 - BUCKET_BITS);
}

OKO_INLINE s64 connections_in(u64 bucket, u64 now)
{
    const struct load *load = oko_lookup(loads, &bucket);
    if (!load) {
        return 0;
    }
    u64 tick = now >> TICK_SHIFT, sum = 0;
    OKO_LOOP
    for (u64 cell = 0; cell < CELLS; cell++) {
        sum += load->count[cell] & (u64)((s64)oko_opaque(tick - load->until[cell]) >> 63);
    }
    return sum;
}

/* Takes the connection out of its old cell in one bucket, and puts it into a new one unless `until` is 0. */
OKO_INLINE void move_charge(u64 bucket, const struct connection *connection, u64 cell, u32 until)
{
    struct load *load = oko_lookup(loads, &bucket);
    if (!load) {
        return;
    }
    u64 old_cell = oko_opaque(connection->cell) % CELLS, old_until = connection->charge.until;
    if (old_until && load->until[old_cell] == old_until) {
        oko_count(&load->count[old_cell], -1);
    }
    if (until) {
        cell = oko_opaque(cell) % CELLS;
        if (load->until[cell] != until) {
            load->count[cell] = 0;
            load->until[cell] = until;
        }
        oko_count(&load->count[cell], 1);
    }
}

/* Lets the connection live `seconds` more, and counts it for `charged` seconds, which may be longer. */
OKO_INLINE void keep(const struct visit *visit, u64 seconds, u64 charged)
{
    struct charge *charge = &visit->connection->charge;
    visit->connection->deadline = visit->now + seconds * SECOND;
    u64 lapse = (visit->now + charged * SECOND) >> TICK_SHIFT;
    if (charge->seconds == charged && lapse < charge->until) {
        return;
    }
    u64 level = 0;
#pragma clang loop unroll(full)
    for (int finer = 0; finer < LEVELS - 1; finer++) {
        level += oko_opaque((3 * 16ULL << 2 * finer) - charged) >> 63;
    }
    u64 shift = (4 + 2 * level) & 31, period = (lapse >> shift) + 1, cell = 4 * level + period % 4;
    move_charge(charge->low_bucket, visit->connection, cell, period << shift);
    move_charge(charge->high_bucket, visit->connection, cell, period << shift);
    charge->until = period << shift;
    charge->seconds = charged;
    visit->connection->cell = cell;
}

OKO_INLINE void forget(const struct flow_key *key, const struct connection *connection)
{
    move_charge(connection->charge.low_bucket, connection, 0, 0);
    move_charge(connection->charge.high_bucket, connection, 0, 0);
    oko_delete(connections, key);
}
