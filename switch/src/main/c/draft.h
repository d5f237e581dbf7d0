/*
 * The helpers of programs that answer. Our verifier has proved their arguments; the masks and margins are for Linux's.
 * The loops go through bpf_loop, so that Linux checks them once and not for each round.
 */
#pragma once
#include "memory.h"

struct span { u8 *to; const u8 *from; u64 count, sum; };

INLINE u64 within_scratch(u64 offset)
{
    return hide(offset) % MAX_SCRATCH;
}

/* Which bits of the span's word at this offset belong to it. */
INLINE u64 used_bits(const struct span *span, u64 offset)
{
    u64 left = hide(span->count - offset);
    return left >= 8 ? -1UL : (1UL << 8 * left) - 1;
}

static long clear_line(u32 line, struct span *span)
{
    u64 *words = (u64 *)(span->to + within_scratch(line * SCRATCH_LINE));
    for (int word = 0; word < SCRATCH_LINE / 8; word++) {
        SHARED(words[word]) = 0;
    }
    return 0;
}

static long move_word(u32 word, struct span *span)
{
    u64 offset = within_scratch(word * 8), used = used_bits(span, offset), *to = (u64 *)(span->to + offset);
    *to = (*to & ~used) | (*(const u64 *)(span->from + offset) & used);
    return 0;
}

static long move_line(u32 line, struct span *span)
{
    u64 offset = within_scratch(line * SCRATCH_LINE), *to = (u64 *)(span->to + offset);
    const u64 *from = (const u64 *)(span->from + offset);
    for (int word = 0; word < SCRATCH_LINE / 8; word++) {
        SHARED(to[word]) = from[word];
    }
    return 0;
}

static long sum_word(u32 word, struct span *span)
{
    u64 offset = within_scratch(word * 8), bytes = *(const u64 *)(span->from + offset) & used_bits(span, offset);
    span->sum = hide(span->sum + (u32)bytes + (bytes >> 32));
    return 0;
}

INLINE void move(u8 *to, const u8 *from, u64 count)
{
    struct span span = { to, from, hide(count) };
    bpf_loop((count + 7) / 8, move_word, &span, 0);
}

INLINE u64 fold(u64 sum)
{
    return sum ? (sum - 1) % 0xffff + 1 : 0;
}

/* Returns the memory, or 0. */
FUNCTION clear_scratch(u64 size)
{
    struct draft *draft = of_this_cpu(&drafts);
    if (!draft) {
        return 0;
    }
    struct span span = { draft->memory };
    bpf_loop((size + SCRATCH_LINE - 1) / SCRATCH_LINE, clear_line, &span, 0);
    return (long)draft->memory;
}

FUNCTION copy_to_scratch(u8 *to, u64 offset, u64 count, const struct scratch *cpu)
{
    u64 length = cpu->event.length < MAX_FRAME ? cpu->event.length : MAX_FRAME;
    if (hide(offset) > length || hide(offset + count) > length) {
        return hide(-1);
    }
    move(to, cpu->frame + (hide(offset) & MAX_FRAME), count);
    return hide(0);
}

FUNCTION sum_scratch(const u8 *from, u64 count, u64 sum)
{
    struct span span = { 0, from, hide(count), hide((u32)sum) };
    bpf_loop((count + 7) / 8, sum_word, &span, 0);
    return hide(fold(span.sum)) & 0xffff;
}

INLINE u64 start_of(const u8 *bytes)
{
    const struct draft *draft = of_this_cpu(&drafts);
    return draft ? bytes - draft->memory : 0;
}

FUNCTION ask_answer(const u8 *bytes, u64 size, struct scratch *cpu)
{
    cpu->asked.answer_start = start_of(bytes);
    cpu->asked.answer_size = size;
    return 0;
}

FUNCTION ask_edit(const u8 *bytes, u64 size, struct scratch *cpu, u64 replaces)
{
    cpu->asked.edit_start = start_of(bytes);
    cpu->asked.edit_size = size;
    cpu->asked_to_replace = replaces;
    return 0;
}
