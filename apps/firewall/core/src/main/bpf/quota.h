/*
 * How many proven connections an address has. Entries expire without a word, so a plain count could never go down.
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
/* A limit that is lowered takes hold within this many connections. */
#define MAX_LEEWAY 64
/* A busy connection moves its deadline only once in a millisecond. */
#define DEADLINE_SLACK (SECOND / 1000)

struct load {
    u64 count[CELLS];
    u32 until[CELLS];
};

OKO_ARRAY(loads, struct load, 1 << BUCKET_BITS);
/* How many more connections a bucket surely has room for, which spares most of them the sum of its cells. */
OKO_ARRAY(leeways, s64, 1 << BUCKET_BITS);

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

/* Whether the bucket is below its limit. `taken` is how many connections the caller is about to add. */
OKO_INLINE int has_leeway(const struct visit *visit, u64 bucket, u64 taken)
{
    s64 *leeway = oko_lookup(leeways, &bucket);
    if (!leeway) {
        return 0;
    }
    if (READ_NOW(*leeway) <= 0) {
        s64 left = visit->settings->address_limit - connections_in(bucket, visit->now);
        if (left <= 0) {
            return 0;
        }
        *leeway = oko_min(left, MAX_LEEWAY);
    }
    if (taken) {
        oko_count((u64 *)leeway, -taken);
    }
    return 1;
}

OKO_INLINE int is_within_limits(const struct visit *visit, const struct charge *charge, u64 taken)
{
    return !visit->settings->address_limit
        || (has_leeway(visit, charge->low_bucket, taken) && has_leeway(visit, charge->high_bucket, taken));
}

/* A charge is one word, with `until` in its low half and `seconds` above, so that one CPU at a time takes it over. */
OKO_INLINE u64 *charge_of(struct connection *connection)
{
    return (u64 *)&connection->charge;
}

OKO_INLINE u64 level_of(u64 seconds)
{
    u64 level = 0;
#pragma clang loop unroll(full)
    for (int finer = 0; finer < LEVELS - 1; finer++) {
        level += oko_opaque((3 * 16ULL << 2 * finer) - seconds) >> 63;
    }
    return level;
}

OKO_INLINE u64 period_bits(u64 level)
{
    return (4 + 2 * level) & 31;
}

OKO_INLINE u64 cell_of(u64 charge)
{
    u64 level = level_of(charge >> 32);
    return oko_opaque(4 * level + ((u32)charge >> period_bits(level)) % 4) % CELLS;
}

/* Counts one more in a cell. The first CPU to find it lapsed takes the old count out, and no new one with it. */
OKO_INLINE void add_charge(u64 bucket, u64 cell, u32 until)
{
    struct load *load = oko_lookup(loads, &bucket);
    if (!load) {
        return;
    }
    u64 lapsed = READ_NOW(load->count[cell]), *pair = (u64 *)load->until + cell / 2, seen = READ_NOW(*pair);
    u64 shift = cell % 2 * 32, change = (u32)(seen >> shift) ^ until;
    if (change && oko_swap_if(pair, seen, seen ^ change << shift) == seen) {
        oko_count(&load->count[cell], -lapsed);
    }
    oko_count(&load->count[cell], 1);
}

OKO_INLINE void remove_from(u64 bucket, u64 cell, u32 until)
{
    struct load *load = oko_lookup(loads, &bucket);
    if (load && load->until[cell] == until) {
        oko_count(&load->count[cell], -1);
    }
}

OKO_INLINE void remove_charge(const struct connection *connection, u64 charge)
{
    if ((u32)charge) {
        u64 cell = cell_of(charge);
        remove_from(connection->charge.low_bucket, cell, charge);
        remove_from(connection->charge.high_bucket, cell, charge);
    }
}

/* Replaces the value that was seen, or else a higher one. Returns the value that is no longer, or not, in force. */
OKO_INLINE u64 replace(u64 *word, u64 seen, u64 value)
{
    u64 found = oko_swap_if(word, seen, value);
    if (found == seen) {
        return found;
    }
    return value < found ? oko_swap(word, value) : value;
}

/* Lets the connection live `seconds` more, and counts a proven one for `charged` seconds, which may be longer. */
OKO_INLINE void keep(const struct visit *visit, u64 seconds, u64 charged)
{
    struct connection *connection = visit->connection;
    u64 deadline = visit->now + seconds * SECOND, lapse = (visit->now + charged * SECOND) >> TICK_SHIFT;
    u64 seen = READ_NOW(*charge_of(connection));
    u64 stays = connection->flags & UNPROVEN || (seen >> 32 == charged && lapse < (u32)seen);
    if (stays && deadline - visit->deadline < DEADLINE_SLACK) {
        return;
    }
    replace(&connection->deadline, visit->deadline, deadline);
    if (stays || READ_NOW(connection->deadline) < deadline) {
        return;
    }
    u64 bits = period_bits(level_of(charged)), charge = charged << 32 | (u32)(((lapse >> bits) + 1) << bits);
    /* It is counted before it can be seen, since another CPU may take it out again at once. */
    u64 cell = cell_of(charge);
    add_charge(connection->charge.low_bucket, cell, charge);
    add_charge(connection->charge.high_bucket, cell, charge);
    remove_charge(connection, replace(charge_of(connection), seen, charge));
}

OKO_INLINE void forget(const struct flow_key *key, struct connection *connection)
{
    remove_charge(connection, oko_swap(charge_of(connection), 0));
    oko_delete(connections, key);
}
