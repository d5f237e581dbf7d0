/*
 * The dispatcher of a switch with tenants, to the same effect as Tenants and Forwarder in the other datapath.
 *
 *   the sender's stage ─► the operator's stages ─► the receiver's stage
 *                                  ▲                        │
 *                                  └────── its answer ──────┘
 */
#pragma once
#include "edit.h"
#include "shares.h"
#include "stages.h"

enum { UPLINK = 0xffff, INBOUND = 0, OUTBOUND = 1, ANSWERED = NOT_RUN + 1 };
/* An answer has as many stages before it as its question has met, and Linux allows one packet MAX_JUMPS in all. */
enum { FEW_JUMPS = 10, ANSWER_MARK = 0x4f54 << 16, RING_SHARE = 1 << 16 };
enum { SECOND = 1000000000, SEND_BURST = SECOND / 10, TCP_FLAGS = 0xfff << 16 };

INLINE const struct owners *owners_of(const struct scratch *cpu)
{
    return &plan_of(cpu)->owners;
}

/* The tenant of the packet's destination address, or of its source. */
FUNCTION owner_of(const struct scratch *cpu, u64 of_source)
{
    u64 type = (u16)(cpu->key[NETWORK] >> 16), high = 0, low;
    if (type == IPV4) {
        low = 0xffffUL << 32 | (u32)(cpu->key[IPV4_ADDRESSES] >> 32 * of_source);
    } else if (type == IPV6) {
        high = of_source ? SHARED(cpu->key[IPV6_SRC]) : hide(cpu->key[IPV6_DST]);
        low = of_source ? SHARED(cpu->key[IPV6_SRC + 1]) : hide(cpu->key[IPV6_DST + 1]);
    } else {
        return 0;
    }
    const struct owners *owners = owners_of(cpu);
    u64 at = 0, stride = owners->stride;
    high = hide(high);
    low = hide(low);
#pragma nounroll
    for (int round = 0; round < OWNER_STEP_BITS && stride; round++) {
        const struct step *step = &owners->steps[hide(at + stride) % OWNER_STEPS];
        /* The borrow of a subtraction, since a branch here would be guessed wrong half the time. */
        u64 borrow = ((~low & step->low) | (~(low ^ step->low) & (low - step->low))) >> 63;
        borrow = ((~high & step->high) | (~(high ^ step->high) & (high - step->high - borrow))) >> 63;
        at = hide(at + (stride & (hide(borrow) - 1)));
        stride = hide(stride >> 1);
    }
    return hide(owners->steps[hide(at) % OWNER_STEPS].tenant);
}

/* The key has only the outer tag. */
INLINE u64 tags_of(const struct scratch *cpu)
{
    u64 tags = be64(cpu->frame, MACS), inner = (u16)(tags >> 16);
    return hide(!(cpu->key[TRANSPORT] & VLAN_PRESENT) ? 0 : inner == 0x8100 || inner == 0x88a8 ? tags : tags >> 16);
}

/* Whether the packet still has the addresses, tags, protocol and ports by which the operator's stages judge it. */
INLINE int is_same_flow(const struct scratch *cpu, const u64 *before)
{
    u64 changed = (cpu->key[NETWORK] ^ before[NETWORK]) | ((cpu->key[TRANSPORT] ^ before[TRANSPORT]) & ~(u64)TCP_FLAGS)
        | (cpu->key[IPV4_ADDRESSES] ^ before[IPV4_ADDRESSES])
        | ((cpu->key[ETH_DST] ^ before[ETH_DST]) | (cpu->key[ETH_SRC] ^ before[ETH_SRC])) << 16;
    for (int word = IPV6_SRC; word < KEY_WORDS; word++) {
        changed |= cpu->key[word] ^ before[word];
    }
    return !hide(changed);
}

/* Whether the packet goes from the destination of the one before to its source. */
INLINE int is_reply(const struct scratch *cpu, const u64 *before)
{
    u64 addresses = before[IPV4_ADDRESSES];
    u64 wrong = (u16)((cpu->key[NETWORK] ^ before[NETWORK]) >> 16) | (cpu->key[ETH_SRC] & GROUP_BIT)
        | (cpu->key[IPV4_ADDRESSES] ^ (addresses << 32 | addresses >> 32))
        | ((cpu->key[ETH_DST] ^ before[ETH_SRC]) | (cpu->key[ETH_SRC] ^ before[ETH_DST])) << 16;
    for (int word = 0; word < 2; word++) {
        wrong |= (cpu->key[IPV6_SRC + word] ^ before[IPV6_DST + word])
            | (cpu->key[IPV6_DST + word] ^ before[IPV6_SRC + word]);
    }
    return !hide(wrong);
}

/* The bucket is one for all CPUs. */
FUNCTION may_send(struct share *share, const struct tenant *terms, u64 tenant, u64 bytes)
{
    u64 now = bpf_coarse_time(), *paid = &control.sent_until[seat_of(tenant)], until = SHARED(*paid);
    if (!terms->bytes_a_second || until > now + SEND_BURST) {
        share->over_send_rate++;
        return 0;
    }
    if (until < now) {
        SHARED(*paid) = now;
    }
    __sync_fetch_and_add(paid, bytes * SECOND / terms->bytes_a_second);
    share->sent_bytes += bytes;
    return 1;
}

/* Makes the answer the packet. Returns 0 if it could. */
FUNCTION turn_to_answer(void *context, struct scratch *cpu)
{
    struct draft *draft = of_this_cpu(&drafts);
    if (!draft) {
        return -1;
    }
    cpu->copied = cpu->event.length = take_frame(cpu->frame, draft->answer, cpu->answer_length);
    cpu->edit = REPLACED;
    cpu->answer_length = 0;
    cpu->output = 0;
    return read_key_again(context, cpu);
}

/* Judges what a tenant's programs made of the packet. Returns ANSWERED if the packet is now an answer. */
FUNCTION confine(void *context, struct scratch *cpu, struct meter *meter, u64 tenant)
{
    struct share *share = &meter->shares[seat_of(tenant)];
    u64 answered = hide(SHARED(cpu->answer_length) != 0);
    if (cpu->edit == SPOILED) {
        cpu->answer_length = 0;
        return STOPPED;
    }
    if ((answered ? turn_to_answer(context, cpu) || !is_reply(cpu, meter->before.key) || owner_of(cpu, 1) != tenant
            : !is_same_flow(cpu, meter->before.key)) || tags_of(cpu) != meter->before.tags) {
        share->out_of_bounds++;
        cpu->answer_length = cpu->output = 0;
        return STOPPED;
    }
    long added = hide(cpu->event.length - (hide(answered) ? 0 : meter->before.length));
    if (added > 0 && !may_send(share, &owners_of(cpu)->tenants[seat_of(tenant)], tenant, added)) {
        cpu->output = 0;
        return STOPPED;
    }
    return hide(hide(answered) ? ANSWERED : MATCHED);
}

/* Takes the packet through a tenant's stage, which sees no metadata but the direction. */
FUNCTION visit(void *context, struct scratch *cpu, struct meter *meter, u64 tenant, u64 direction)
{
    const struct tenant *terms = &owners_of(cpu)->tenants[seat_of(tenant)];
    if (!admit(meter, terms, tenant)) {
        return STOPPED;
    }
    if (!terms->slot) {
        return MATCHED;
    }
    if (terms->reach > cpu->copied && copy(context, cpu, terms->reach)) {
        cpu->losses[FRAME_UNREADABLE]++;
        return STOPPED;
    }
    for (int word = 0; word < KEY_WORDS; word++) {
        SHARED(meter->before.key[word]) = cpu->key[word];
    }
    meter->before.tags = tags_of(cpu);
    meter->before.length = cpu->event.length;
    meter->before.answer_length = cpu->answer_length;
    cpu->answer_length = 0;
    cpu->drafted = 0;
    cpu->key[METADATA] = direction;
    u64 verdict = run(context, cpu, terms->slot);
    cpu->key[METADATA] = meter->before.key[METADATA];
    if (SHARED(cpu->drafted)) {
        if (cpu->answer_length) {
            return confine(context, cpu, meter, tenant);
        }
        verdict = hide(confine(context, cpu, meter, tenant) == MATCHED ? verdict : STOPPED);
    }
    cpu->answer_length = meter->before.answer_length;
    return verdict;
}

FUNCTION run_operators(void *context, struct scratch *cpu)
{
    return hide(run_in_order(context, cpu));
}

/* The receiver of a packet that the sender, if there is one, and the operator have passed. */
INLINE u64 receiver_of(const struct scratch *cpu, u64 sender)
{
    u64 of_vlan = owners_of(cpu)->of_vlan[cpu->key[TRANSPORT] % VLANS];
    if (of_vlan && !sender) {
        return hide(of_vlan);
    }
    u64 of_address = owner_of(cpu, 0);
    return hide(!of_vlan || of_vlan == of_address ? of_address : 0);
}

/* An answer meets the operator's stages as if the tenant had sent it, and then leaves by the port of the question. */
FUNCTION send_back(void *context, struct scratch *cpu, struct meter *meter, u64 sender)
{
    u32 in_port = cpu->event.in_port;
    cpu->event.in_port = owners_of(cpu)->tenants[seat_of(sender)].home_port;
    cpu->key[NETWORK] = (u64)cpu->event.in_port << 32 | (u32)cpu->key[NETWORK];
    cpu->key[METADATA] = 0;
    u64 verdict = run_operators(context, cpu);
    u64 receiver = verdict == MATCHED ? receiver_of(cpu, sender) : 0;
    if (hide(receiver)) {
        verdict = visit(context, cpu, meter, receiver, INBOUND);
    }
    cpu->event.in_port = in_port;
    cpu->answer_length = 0;
    if (hide(verdict) == MATCHED) {
        output_back(cpu);
    }
    return hide(verdict == NOT_RUN ? NOT_RUN : STOPPED);
}

/* Has the answer arrive as a new packet: at TC by its port's interface, and elsewhere through the agent. */
FUNCTION start_over(void *context, struct scratch *cpu, u64 sender)
{
    if (AT_XDP || HOST_MODE) {
        if (bpf_ring_query(&ring, UNREAD_BYTES) > RING_SHARE) {
            cpu->losses[RING_BUFFER_FULL]++;
            return STOPPED;
        }
        cpu->event.kind = TO_JUDGE;
        cpu->event.subject = sender;
        report(context, cpu, MAX_SENT);
    } else if (become(context, cpu, cpu->frame, cpu->event.length)) {
        cpu->losses[EDIT_REFUSED]++;
    } else {
        ((struct socket_buffer *)context)->mark = ANSWER_MARK | sender;
        cpu->comes_again = 1;
    }
    return STOPPED;
}

/* The tenant whose answer has started over as this packet, or 0. Linux clears a mark between namespaces. */
INLINE u64 answer_of(void *context, struct scratch *cpu)
{
    struct socket_buffer *buffer = context;
    if (cpu->origin != FROM_PORT) {
        return hide(control.injected.answer_of);
    }
    if (AT_XDP || (SHARED(buffer->mark) & ~0xffff) != ANSWER_MARK) {
        return 0;
    }
    u64 sender = (u16)SHARED(buffer->mark);
    struct counter *received = &cpu->ports[index_of(cpu->event.in_port)].received;
    received->packets--;
    received->bytes -= cpu->event.length;
    buffer->mark = 0;
    return hide(sender);
}

INLINE u64 through_all(void *context, struct scratch *cpu, struct meter *meter)
{
    u64 answering = answer_of(context, cpu);
    if (answering) {
        if (meter->payer) {
            start_timing(meter, answering, 1 << SAMPLE_BITS);
        }
        return send_back(context, cpu, meter, answering);
    }
    cpu->jumps = 0;
    const struct owners *owners = owners_of(cpu);
    u64 port = cpu->event.in_port, of_port = is_port(port) ? owners->of_port[index_of(port)] : UPLINK;
    u64 of_vlan = owners->of_vlan[cpu->key[TRANSPORT] % VLANS];
    u64 sender = hide(of_port == UPLINK ? 0 : of_port ? of_port : of_vlan), verdict;
    if (sender) {
        if (of_vlan && of_vlan != sender) {
            meter->shares[seat_of(sender)].out_of_bounds++;
            return STOPPED;
        }
        verdict = visit(context, cpu, meter, sender, OUTBOUND);
        if (verdict == ANSWERED) {
            output_back(cpu);
            return STOPPED;
        }
        if (verdict != MATCHED) {
            return verdict;
        }
    }
    verdict = run_operators(context, cpu);
    u64 receiver = verdict == MATCHED ? receiver_of(cpu, hide(sender)) : 0;
    if (!hide(receiver)) {
        return verdict;
    }
    verdict = visit(context, cpu, meter, receiver, INBOUND);
    if (verdict != ANSWERED) {
        return verdict;
    }
    return cpu->jumps > FEW_JUMPS && cpu->origin == FROM_PORT ? start_over(context, cpu, receiver)
        : send_back(context, cpu, meter, receiver);
}

FUNCTION serve_tenants(void *context)
{
    struct scratch *cpu = of_this_cpu(&cpus);
    struct meter *meter = of_this_cpu(&meters);
    if (!cpu || !meter) {
        return 0;
    }
    if (plan_of(cpu)->is_metered) {
        begin_packet(meter);
    } else {
        meter->payer = 0;
    }
    cpu->verdict = through_all(context, cpu, meter);
    if (SHARED(meter->payer)) {
        meter->ended = bpf_monotonic_time();
    }
    return 0;
}
