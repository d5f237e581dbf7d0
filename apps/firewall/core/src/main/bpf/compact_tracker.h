/*
 * The tracker for a switch that gives a program one map and nothing that expires: TCP's states and timeouts only.
 * Connections live in rows of four slots, found by hash, and a new one takes a slot whose deadline has passed.
 * Row 0 holds the settings. The program cannot know a packet's class, so the rules keep from it every SYN that may
 * not open, and every other protocol that may not.
 */
#pragma once

#include "flow.h"
#include "tcp_states.h"

#define ROWS 16384
#define WAYS 4
#define KEY_WORDS (sizeof(struct flow_key) / 8)

struct slot {
    u64 key[KEY_WORDS];
    u64 deadline; /* in seconds */
    u32 state, opened_by_high;
};

struct row {
    struct slot slots[WAYS];
};

OKO_ARRAY(rows, struct row, ROWS + 1);

union key_words {
    struct flow_key key;
    u64 words[KEY_WORDS];
};

OKO_INLINE u64 holds(const struct slot *slot, const union key_words *key, u64 now)
{
    u64 difference = 0;
    OKO_LOOP
    for (int word = 0; word < KEY_WORDS; word++) {
        difference |= slot->key[word] ^ key->words[word];
    }
    return (oko_any(difference) ^ 1) & oko_less(now, slot->deadline);
}

/* The slot of the connection, else a free one, else 0. */
OKO_INLINE struct slot *find_slot(struct row *row, const union key_words *key, u64 now)
{
    u64 found = WAYS, free = WAYS;
    OKO_LOOP
    for (int way = 0; way < WAYS; way++) {
        found = oko_select(holds(&row->slots[way], key, now), way, found);
        free = oko_select(oko_less(now, row->slots[way].deadline), free, way);
    }
    u64 chosen = oko_select(oko_less(found, WAYS), found, free);
    struct slot *slot = row->slots;
    OKO_LOOP
    for (int way = 0; way < WAYS; way++) {
        /* Hidden, or clang would compute the address from `chosen`, which that verifier refuses. */
        asm volatile("" : "+r"(slot), "+r"(chosen));
        if (chosen == way) {
            return slot;
        }
        slot++;
    }
    return 0;
}

OKO_INLINE u64 track_frame(const void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    if (!oko_parse(&packet, frame, length) || (packet.fragment | has_extensions(&packet)) || !is_sound(&packet)) {
        return OKO_NO_MATCH;
    }
    if (packet.protocol != OKO_TCP) {
        return OKO_MATCH;
    }
    if (!oko_parse_tcp(&packet, &tcp)) {
        return OKO_NO_MATCH;
    }
    union key_words key;
    u64 from_high = make_key(&key.key, &packet, tcp.source_port, tcp.destination_port);
    u64 kind = segment_kind(tcp.flags), now = oko_divide(oko_now(), SECOND);
    u64 first = 0, index = 1 + (oko_hash(&key, sizeof(key)) & (ROWS - 1));
    const struct settings *settings = (const void *)oko_lookup(rows, &first);
    if (!settings || kind == KIND_BAD) {
        return OKO_NO_MATCH;
    }
    struct row *row = oko_lookup(rows, &index);
    struct slot *slot = row ? find_slot(row, &key, now) : 0;
    if (!slot) {
        return OKO_NO_MATCH;
    }
    u64 state = oko_select(oko_less(now, slot->deadline), slot->state, TCP_NONE);
    u64 is_over = oko_equal(state, TCP_NONE) | oko_equal(state, TCP_TIME_WAIT) | oko_equal(state, TCP_CLOSED);
    u64 opens = oko_equal(kind, KIND_SYN) & is_over;
    u64 opened_by_high = oko_select(opens, from_high, slot->opened_by_high & 1);
    u64 next = next_state(oko_select(opens, TCP_NONE, state), kind, from_high ^ opened_by_high);
    if (oko_equal(next, TCP_NONE) | (oko_equal(state, TCP_NONE) & (opens ^ 1))) {
        return OKO_NO_MATCH;
    }
    if (next != TCP_TOLERATE) {
        __builtin_memcpy(slot->key, key.words, sizeof(key));
        slot->deadline = now + state_timeout(&settings->timeouts, next);
        slot->state = next;
        slot->opened_by_high = opened_by_high;
    }
    return OKO_MATCH;
}
