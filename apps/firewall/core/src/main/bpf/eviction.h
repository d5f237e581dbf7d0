/*
 * Room for new connections in a full table. Only unproven entries go, since forged packets can make no others.
 *
 * Their keys wait in a queue. One that reaches its head while the table has room moves on to a stack. A full table
 * evicts from the head, so a flood recycles its own newest entries, each newcomer gets the whole queue's time to
 * finish its exchange, and what was there before the flood lies deep in the stack. The stack gives up its top only
 * when proven connections have squeezed the queue to half its length.
 */
#pragma once

#include "quota.h"

/* A search passes over flows in use at first. If the queue has yielded nothing by its end, it turns to the stack. */
#define CHOOSY_STEPS 8
#define QUEUE_STEPS 12
#define EVICTION_STEPS 16
/* Each CPU can add one key to a queue that is just full. */
#define QUEUE_SLACK 256

/* The positions only grow, except for `height`. */
struct crowd {
    u64 head, tail, height;
    u64 evicted;
};

OKO_ARRAY(crowds, struct crowd, 1);
/* The controller writes their sizes into the object. */
OKO_ARRAY(newcomers, struct flow_key, 1024);
OKO_ARRAY(elders, struct flow_key, 1024);

/* Atomically adds to a word, and returns what it held. In bytes, for the reason that oko_swap() gives. */
OKO_INLINE u64 fetch_add(u64 *word, u64 amount)
{
    register u64 *address asm("r1") = word;
    register u64 held asm("r2") = amount;
    asm volatile(".byte 0xdb, 0x21, 0, 0, 0x01, 0, 0, 0" : "+r"(held) : "r"(address) : "memory");
    return held;
}

OKO_INLINE s64 queued(const struct crowd *crowd)
{
    return READ_NOW(crowd->tail) - READ_NOW(crowd->head);
}

OKO_INLINE struct flow_key *next_in_queue(u64 *position, const struct settings *settings)
{
    u64 slot = fetch_add(position, 1) % (settings->queue_length + QUEUE_SLACK);
    return oko_lookup(newcomers, &slot);
}

OKO_INLINE struct flow_key *in_stack(u64 position, const struct settings *settings)
{
    u64 slot = position % settings->stack_depth;
    return oko_lookup(elders, &slot);
}

OKO_INLINE void copy_key(struct flow_key *to, const struct flow_key *key)
{
    if (to) {
        *to = *key;
    }
}

OKO_INLINE struct connection *find_unproven(const struct flow_key *key)
{
    struct connection *connection = key ? oko_lookup(connections, key) : 0;
    return connection && connection->flags & UNPROVEN ? connection : 0;
}

/* Whether there was more to it than an opening and its answer, which a server may repeat by itself. */
OKO_INLINE int is_in_use(const struct flow_key *key, const struct connection *connection)
{
    return key->protocol == OKO_TCP ? connection->flags & ASSURED
        : connection->original.packets + connection->reply.packets > 2;
}

/* It frees several entries if it can, so that other CPUs do not take all the room before this one has used it. */
OKO_INLINE void make_room(struct crowd *crowd, const struct settings *settings)
{
    u64 wanted = oko_min(settings->queue_length / 64 + 1, CHOOSY_STEPS), freed = 0;
    OKO_LOOP
    for (u64 step = 0; step < EVICTION_STEPS && freed < wanted; step++) {
        int choosy = step < CHOOSY_STEPS;
        u64 height = READ_NOW(crowd->height);
        s64 length = queued(crowd);
        int from_stack = height
            && (choosy ? 2 * length < settings->queue_length : !freed && (length <= 0 || step >= QUEUE_STEPS));
        const struct flow_key *key;
        if (from_stack) {
            key = oko_swap_if(&crowd->height, height, height - 1) == height ? in_stack(height - 1, settings) : 0;
        } else if (length > 0) {
            key = next_in_queue(&crowd->head, settings);
        } else {
            return;
        }
        const struct connection *connection = find_unproven(key);
        if (!connection) {
            continue;
        }
        if (choosy && !from_stack && is_in_use(key, connection)) {
            copy_key(next_in_queue(&crowd->tail, settings), key);
        } else {
            oko_delete(connections, key);
            oko_count(&crowd->evicted, 1);
            freed = oko_opaque(freed + 1);
        }
    }
}

OKO_INLINE void enqueue(struct crowd *crowd, const struct settings *settings, const struct flow_key *key)
{
    if (queued(crowd) >= settings->queue_length) {
        const struct flow_key *oldest = next_in_queue(&crowd->head, settings);
        const struct connection *connection = find_unproven(oldest);
        if (connection && connection->flags & PICKED_UP && !connection->original.packets) {
            /* Its ACK was over the budget, and nothing came of it. Such entries never hold more than the queue. */
            oko_delete(connections, oldest);
        } else if (connection) {
            copy_key(in_stack(fetch_add(&crowd->height, 1), settings), oldest);
        }
    }
    copy_key(next_in_queue(&crowd->tail, settings), key);
}

/* Puts an entry into the table. It fails only if it finds nothing to evict. */
OKO_INLINE int admit(const struct visit *visit, const struct flow_key *key, const struct connection *fresh)
{
    u64 only = 0;
    struct crowd *crowd = oko_lookup(crowds, &only);
    if (!crowd) {
        return 0;
    }
    if (oko_update(connections, key, fresh)) {
        make_room(crowd, visit->settings);
        if (oko_update(connections, key, fresh)) {
            return 0;
        }
    }
    if (fresh->flags & UNPROVEN) {
        enqueue(crowd, visit->settings, key);
    }
    return 1;
}
