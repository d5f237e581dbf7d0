/*
 * Host mode: the two ports are the two sides of one interface, and the agent's own connections pass ahead of all rules.
 */
#pragma once
#include "key.h"

enum { WIRE = 1, HOST = 2 };
/*
 * Marks a frame that we send, which meets the interface's other side on its way. One for the host has it in `mark` too:
 * Linux clears that between namespaces, so the far end of a veth cannot set it.
 */
enum { OUR_OWN = 0x4f4b };
enum { NEEDS_FRAGMENTING = 3 << 16 | 4, TOO_BIG = 2 << 16, SOLICITATION = 135 << 16, ADVERTISEMENT = 136 << 16 };

INLINE int same(const u64 *address, u64 high, u64 low)
{
    return !hide((address[0] ^ high) | (address[1] ^ low));
}

INLINE int is_segment(const struct connection *own, const struct scratch *cpu, int inbound)
{
    u32 ports = cpu->key[TRANSPORT] >> 32;
    return (u8)(cpu->key[NETWORK] >> 8) == TCP && own->ports == (inbound ? ports << 16 | ports >> 16 : ports);
}

INLINE int belongs_ipv4(const struct connection *own, const struct scratch *cpu, int inbound, u64 type)
{
    u64 addresses = cpu->key[IPV4_ADDRESSES];
    u64 ours = inbound ? (u32)addresses : addresses >> 32, theirs = inbound ? addresses >> 32 : (u32)addresses;
    if (type == ARP) {
        return theirs == own->next_hop[1];
    }
    if (ours != own->local[1]) {
        return 0;
    }
    if (is_segment(own, cpu, inbound)) {
        return theirs == own->remote[1];
    }
    const u8 *quoted = frame_at(cpu, cpu->transport + 8);
    return inbound && (u8)(cpu->key[NETWORK] >> 8) == ICMP && cpu->key[TRANSPORT] >> 32 == NEEDS_FRAGMENTING
        && quoted[0] == 0x45 && quoted[9] == TCP && be64(quoted, 12) == (own->local[1] << 32 | own->remote[1])
        && be32(quoted, 20) == own->ports;
}

INLINE int belongs_ipv6(const struct connection *own, const struct scratch *cpu, int inbound)
{
    const u64 *ours = &cpu->key[inbound ? IPV6_DST : IPV6_SRC], *theirs = &cpu->key[inbound ? IPV6_SRC : IPV6_DST];
    if (is_segment(own, cpu, inbound)) {
        return same(own->local, ours[0], ours[1]) && same(own->remote, theirs[0], theirs[1]);
    }
    if ((u8)(cpu->key[NETWORK] >> 8) != ICMPV6) {
        return 0;
    }
    u64 kind = cpu->key[TRANSPORT] >> 32;
    const u8 *body = frame_at(cpu, cpu->transport + 8);
    if (kind == SOLICITATION || kind == ADVERTISEMENT) {
        /* A router asks for us from its link-local address, whichever one our route names. */
        int about_us = inbound == (kind == SOLICITATION);
        return same(about_us ? own->local : own->next_hop, be64(body, 0), be64(body, 8))
            && (!about_us || theirs[0] >> 48 == 0xfe80 || same(own->next_hop, theirs[0], theirs[1]));
    }
    return inbound && kind == TOO_BIG && body[6] == TCP && same(own->local, be64(body, 8), be64(body, 16))
        && same(own->remote, be64(body, 24), be64(body, 32)) && be32(body, 40) == own->ports;
}

FUNCTION belongs(const struct connection *own, const struct scratch *cpu)
{
    u64 type = (u16)(cpu->key[NETWORK] >> 16);
    if (own->type != (type == ARP ? IPV4 : type) || cpu->key[TRANSPORT] & FIRST_FRAGMENT) {
        return 0;
    }
    int inbound = cpu->event.in_port == WIRE;
    return hide(type == IPV6 ? belongs_ipv6(own, cpu, inbound) : belongs_ipv4(own, cpu, inbound, type));
}

/* Whether the frame is of one of the agent's connections, finds its next hop, or tells it the path's MTU. */
INLINE int is_agents(const struct scratch *cpu)
{
#pragma nounroll
    for (u64 i = 0; i < MAX_CONTROLLERS; i++) {
        const struct connection *own = &control.connections[hide(i) % MAX_CONTROLLERS];
        if (own->type && belongs(own, cpu)) {
            return 1;
        }
    }
    return 0;
}

/* The deadline is kept here, so that a trial ends even if the agent has died. */
INLINE int trial_is_over(void)
{
    u64 ends = SHARED(control.trial_ends);
    return ends && bpf_monotonic_time() > ends;
}
