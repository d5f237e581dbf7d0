/*
 * The port HOLD. Linux lets a program keep no packet, so the agent keeps the fragments that wait for their first, and
 * hears of the first fragments that somebody may be waiting for. A flood of either gets a bounded share of the agent's
 * time and of the ring.
 */
#pragma once
#include "output.h"

enum {
    /* A tick is 17 ms, so these make 30,000 records a second of each kind, and a wait of over two seconds. */
    HOLD_TICK_BITS = 24, RECORDS_A_TICK = 512, WAIT_TICKS = 128,
};

/* The word has the tick above the count. CPUs that race can only lose a few counts. */
INLINE int take_turn(u64 *turns, u64 tick)
{
    u64 seen = SHARED(*turns), now = tick << 16;
    seen = hide(seen < now ? now : seen);
    if ((u16)seen >= RECORDS_A_TICK) {
        return 0;
    }
    SHARED(*turns) = seen + 1;
    return 1;
}

FUNCTION hold(void *context, struct scratch *cpu)
{
    u64 place = cpu->key[TRANSPORT] & LATER_FRAGMENT, tick = bpf_coarse_time() >> HOLD_TICK_BITS;
    u64 ends = (cpu->key[IPV4_ADDRESSES] ^ cpu->key[IPV6_SRC + 1]) * GOLDEN + cpu->key[IPV6_DST + 1];
    u32 *awaited = &control.awaited_until[ends * GOLDEN >> (64 - AWAITED_BITS)];
    u64 later = hide(place == LATER_FRAGMENT);
    if (!place || (!later && SHARED(*awaited) - (u32)tick > WAIT_TICKS)) {
        return 0;
    }
    if (!take_turn(&control.hold_turns[later & 1], tick) || (later && is_ring_crowded())) {
        cpu->losses[FRAGMENTS_OVER_RATE]++;
        return 0;
    }
    if (later) {
        SHARED(*awaited) = tick + WAIT_TICKS;
    }
    cpu->event.kind = TO_HOLD;
    return report(context, cpu, later ? MAX_FRAME : USUAL_REACH);
}
