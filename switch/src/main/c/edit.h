/* The editor: carries out what a program that matched has asked for, to the same effect as Edits and Editor do. */
#pragma once
#include "buffer.h"
#include "draft.h"
#include "key.h"

/* Nothing reads what lies behind a frame, so whole lines are moved. Returns the length, after any padding. */
FUNCTION take_frame(u8 *to, const u8 *from, u64 size)
{
    if (hide(size) >= MIN_FRAME) {
        struct span span = { to, from };
        bpf_loop((size + SCRATCH_LINE - 1) / SCRATCH_LINE, move_line, &span, 0);
        return hide(size);
    }
    for (int word = 0; word < MIN_FRAME / 4; word++) {
        SHARED(((u32 *)to)[word]) = 0;
    }
    move(to, from, size);
    return hide(MIN_FRAME);
}

INLINE u64 sum_of_addresses(const struct scratch *cpu)
{
    u64 sum = (u32)cpu->key[IPV4_ADDRESSES] + (cpu->key[IPV4_ADDRESSES] >> 32);
    for (int word = IPV6_SRC; word < KEY_WORDS; word++) {
        sum += (u32)cpu->key[word] + (cpu->key[word] >> 32);
    }
    return fold(sum);
}

/* The offset of a checksum that as yet covers only the addresses, the protocol and the length, or 0. */
FUNCTION unfinished_checksum(void *context, const struct scratch *cpu)
{
    u64 protocol = (u8)(cpu->key[NETWORK] >> 8), field = cpu->transport + (protocol == TCP ? 16 : 6);
    if (cpu->edit || (protocol != TCP && protocol != UDP) || cpu->key[TRANSPORT] & FIRST_FRAGMENT
            || field + 2 > cpu->copied || field + 2 > MAX_SCRATCH) {
        return 0;
    }
    /* In a tunnel's packet it is the inner checksum that is unfinished. */
    const u8 *header = frame_at(cpu, cpu->transport);
    if (protocol == UDP && be16(header, 6) != fold(sum_of_addresses(cpu) + UDP + be16(header, 4))) {
        return 0;
    }
    return is_unfinished(context) ? hide(field) : 0;
}

FUNCTION read_key_again(void *context, struct scratch *cpu)
{
    u64 metadata = cpu->key[METADATA];
    long failed = read_key(context, cpu);
    cpu->key[METADATA] = metadata;
    return hide(failed);
}

FUNCTION edit(void *context, struct scratch *cpu, const u8 *bytes, u64 size)
{
    u64 field = 0, without_addresses = 0;
    if (cpu->asked_to_replace) {
        cpu->copied = cpu->event.length = take_frame(cpu->frame, bytes, size);
        cpu->edit = REPLACED;
    } else {
        size = hide(size < cpu->event.length ? size : cpu->event.length);
        if (copy(context, cpu, size)) {
            return -1;
        }
        field = hide(unfinished_checksum(context, cpu));
        without_addresses = hide(be16(frame_at(cpu, field), 0) + 0xffff - sum_of_addresses(cpu));
        u16 type = SHARED(*(u16 *)(cpu->frame + MACS));
        move(cpu->frame, bytes, size);
        SHARED(*(u16 *)(cpu->frame + MACS)) = type;
    }
    if (!SHARED(cpu->edit) && write_back(context, cpu, hide(size))) {
        return -1;
    }
    if (read_key_again(context, cpu)) {
        return -1;
    }
    if (!hide(field)) {
        return 0;
    }
    u8 *checksum = (u8 *)frame_at(cpu, field);
    *(u16 *)checksum = __builtin_bswap16(fold(without_addresses + sum_of_addresses(cpu)));
    return hide(write_back(context, cpu, field + 2));
}

/* A filter program that has matched and asks for something goes on here. */
FUNCTION take_draft(void *context)
{
    struct scratch *cpu = of_this_cpu(&cpus);
    struct draft *draft = of_this_cpu(&drafts);
    if (!cpu || !draft) {
        return 0;
    }
    cpu->drafted = 1;
    if (!cpu->edit) {
        cpu->buffer_transport = cpu->transport;
    }
    if (cpu->asked.answer_size) {
        cpu->answer_length = take_frame(draft->answer, draft->memory + within_scratch(cpu->asked.answer_start),
            cpu->asked.answer_size);
    }
    if (SHARED(cpu->asked.edit_size) && cpu->edit != SPOILED
            && edit(context, cpu, draft->memory + within_scratch(cpu->asked.edit_start), cpu->asked.edit_size)) {
        cpu->edit = SPOILED;
    }
    cpu->verdict = MATCHED;
    return 0;
}
