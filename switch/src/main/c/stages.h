/* The dispatcher: takes a packet through the stages that are for it. Each stage is a program of its own. */
#pragma once
#include "memory.h"

/* Linux ends a chain of jumps between programs after this many. */
enum { MAX_JUMPS = 33 };

#define DIRECT(n) case FIRST_STAGE_SLOT + n: JUMP(context, FIRST_STAGE_SLOT + n); break

/* A jump from inside a function comes back to the function's caller. The lowest free slots are used first. */
FUNCTION run_slot(void *context, u64 slot)
{
    switch (slot) {
    DIRECT(0); DIRECT(1); DIRECT(2); DIRECT(3); DIRECT(4); DIRECT(5); DIRECT(6); DIRECT(7);
    default:
        bpf_tail_call(context, &programs, slot);
    }
    return 0;
}

FUNCTION run_tenants(void *context)
{
    JUMP(context, TENANTS_SLOT);
    return 0;
}

INLINE u64 run(void *context, struct scratch *cpu, u64 slot)
{
    SHARED(cpu->verdict) = NOT_RUN;
    cpu->jumps++;
    run_slot(context, slot);
    return SHARED(cpu->verdict);
}

INLINE u64 lowest_bit(u64 bits)
{
    u64 below = hide((bits & -bits) - 1);
    below -= below >> 1 & 0x5555555555555555;
    below = (below & 0x3333333333333333) + (below >> 2 & 0x3333333333333333);
    return (hide(below + (below >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

/* Returns MATCHED if every stage passed the packet, and NOT_RUN if it met too many programs. */
INLINE long run_in_order(void *context, struct scratch *cpu)
{
    const struct plan *plan = plan_of(cpu);
    cpu->selected[0] = plan->always[0];
    if (plan->words > 1) {
        for (int word = 1; word < STAGE_WORDS; word++) {
            SHARED(cpu->selected[word]) = plan->always[word];
        }
    }
    if (plan->selector && run(context, cpu, plan->selector) != MATCHED) {
        return NOT_RUN;
    }
    SHARED(cpu->stage_word) = 0;
    SHARED(cpu->stages_left) = SHARED(cpu->selected[0]);
#pragma nounroll
    for (int round = 0; round < STAGE_WORDS + MAX_JUMPS; round++) {
        u64 word = SHARED(cpu->stage_word), left = SHARED(cpu->stages_left);
        if (left) {
            SHARED(cpu->stages_left) = left & (left - 1);
            u64 verdict = run(context, cpu, plan->slots[hide(word * 64 + lowest_bit(left)) % MAX_STAGES]);
            if (verdict != MATCHED) {
                return verdict;
            }
        } else if (word + 1 < plan->words) {
            SHARED(cpu->stage_word) = word + 1;
            SHARED(cpu->stages_left) = SHARED(cpu->selected[hide(word + 1) % STAGE_WORDS]);
        } else {
            return MATCHED;
        }
    }
    return NOT_RUN;
}

FUNCTION run_stages(void *context, struct scratch *cpu)
{
    if (!plan_of(cpu)->has_tenants) {
        return run_in_order(context, cpu);
    }
    SHARED(cpu->verdict) = NOT_RUN;
    run_tenants(context);
    return SHARED(cpu->verdict);
}

/* Called by the selector for each stage whose traffic the packet is. */
FUNCTION select_stage(struct scratch *cpu, u64 place)
{
    cpu->selected[hide(place) / 64 % STAGE_WORDS] |= 1UL << place % 64;
    return 0;
}
