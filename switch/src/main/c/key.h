/* Reads a frame's copy into the flow key, to the same effect as FlowKey does in the other datapath. */
#pragma once
#include "frame.h"

/* The words of the key. */
enum { METADATA, NETWORK, TRANSPORT, IPV4_ADDRESSES, ETH_DST, ETH_SRC, IPV6_SRC, IPV6_DST = 8, KEY_WORDS = 10 };
enum { IPV4 = 0x0800, ARP = 0x0806, IPV6 = 0x86dd, NOT_ETHERNET_II = 0x05ff };
enum { HOP_BY_HOP = 0, ICMP = 1, TCP = 6, UDP = 17, ROUTING = 43, FRAGMENT = 44, AUTHENTICATION = 51, ICMPV6 = 58,
       DESTINATION_OPTIONS = 60, SCTP = 132 };
enum { FIRST_FRAGMENT = 1 << 28, LATER_FRAGMENT = 3 << 28, VLAN_PRESENT = 0x1000 };
enum {
    MAX_VLAN_TAGS = 2, MAX_EXTENSION_HEADERS = 6,
    /* The most that the headers take, without IPv6 extension headers and with them. */
    USUAL_REACH = 128, FULL_REACH = 1 << 14,
};

INLINE void read_transport(struct scratch *cpu, u64 protocol, u64 icmp, u64 at, u64 end)
{
    const u8 *header = frame_at(cpu, at);
    cpu->transport = at;
    if (protocol == TCP && at + 20 <= end) {
        cpu->key[TRANSPORT] |= be32(header, 0) << 32 | (be16(header, 12) & 0xfff) << 16;
    } else if ((protocol == UDP && at + 8 <= end) || (protocol == SCTP && at + 12 <= end)) {
        cpu->key[TRANSPORT] |= be32(header, 0) << 32;
    } else if (protocol == icmp && at + 4 <= end) {
        cpu->key[TRANSPORT] |= (u64)header[0] << 48 | (u64)header[1] << 32;
    }
}

/* A length of 0 stands for one that does not fit the field, as in an offloaded packet of over 64 KiB. */
INLINE u64 end_of(const struct scratch *cpu, u64 start, u64 length)
{
    return hide(!length && cpu->event.length - start > 0xffff ? cpu->event.length : start + length);
}

INLINE void read_ipv4(struct scratch *cpu, u64 at)
{
    const u8 *header = frame_at(cpu, at);
    u64 size = (header[0] & 15) * 4, end = end_of(cpu, at, be16(header, 2));
    if (size < 20 || at + size > end || end > cpu->event.length) {
        return;
    }
    u64 protocol = header[9], fragment = be16(header, 6);
    cpu->key[NETWORK] |= protocol << 8 | header[1];
    cpu->key[IPV4_ADDRESSES] = be64(header, 12);
    cpu->key[ETH_DST] |= be16(header, 2) << 48;
    cpu->key[ETH_SRC] |= (u64)header[8] << 48;
    if (fragment & 0x1fff) {
        cpu->key[TRANSPORT] |= LATER_FRAGMENT;
        return;
    }
    cpu->key[TRANSPORT] |= (fragment >> 13 & 1) * FIRST_FRAGMENT;
    read_transport(cpu, protocol, ICMP, at + size, end);
}

INLINE int is_extension(u64 protocol)
{
    return protocol == HOP_BY_HOP || protocol == ROUTING || protocol == FRAGMENT || protocol == AUTHENTICATION
        || protocol == DESTINATION_OPTIONS;
}

INLINE long read_ipv6(void *context, struct scratch *cpu, u64 at)
{
    const u8 *header = frame_at(cpu, at);
    u64 end = end_of(cpu, at + 40, be16(header, 4)), protocol = header[6];
    if (at + 40 > cpu->event.length || end > cpu->event.length) {
        return 0;
    }
    for (int word = 0; word < 4; word++) {
        cpu->key[IPV6_SRC + word] = be64(header, 8 + 8 * word);
    }
    cpu->key[NETWORK] |= be16(header, 0) >> 4 & 0xff;
    cpu->key[ETH_DST] |= be16(header, 4) << 48;
    cpu->key[ETH_SRC] |= (u64)header[7] << 48;
    if (is_extension(protocol) && copy(context, cpu, FULL_REACH)) {
        return -1;
    }
    at += 40;
    for (int seen = 0; seen < MAX_EXTENSION_HEADERS && is_extension(hide(protocol)) && hide(at) + 8 <= end; seen++) {
        header = frame_at(cpu, at);
        u64 size = hide(protocol) == AUTHENTICATION ? (header[1] + 2) * 4 : (header[1] + 1) * 8;
        if (hide(protocol) == FRAGMENT) {
            if (be16(header, 2) & 0xfff8) {
                cpu->key[TRANSPORT] |= LATER_FRAGMENT;
                break;
            }
            cpu->key[TRANSPORT] |= (be16(header, 2) & 1) * FIRST_FRAGMENT;
            size = 8;
        }
        protocol = header[0];
        at = hide(at + size);
    }
    cpu->key[NETWORK] |= protocol << 8;
    read_transport(cpu, hide(protocol), ICMPV6, hide(at), hide(end));
    return 0;
}

/* Returns 0 unless the frame cannot be read. */
INLINE long read_key(void *context, struct scratch *cpu)
{
    const u8 *frame = cpu->frame;
    u64 type = be16(frame, 12), at = 14;
    for (int word = 0; word < KEY_WORDS; word++) {
        SHARED(cpu->key[word]) = 0;
    }
    cpu->key[ETH_DST] = be64(frame, 0) >> 16;
    cpu->key[ETH_SRC] = be64(frame, 6) >> 16;
#pragma unroll
    for (int tags = 0; tags < MAX_VLAN_TAGS; tags++) {
        if ((type != 0x8100 && type != 0x88a8) || at + TAG > cpu->event.length) {
            break;
        }
        if (tags == 0) {
            cpu->key[TRANSPORT] = be16(frame, 14) | VLAN_PRESENT;
        }
        type = be16(frame, 16 + TAG * tags);
        at += TAG;
    }
    type = hide(type);
    at = hide(at);
    cpu->key[NETWORK] = (u64)cpu->event.in_port << 32 | (type < NOT_ETHERNET_II ? NOT_ETHERNET_II : type) << 16;
    if (type == IPV4) {
        read_ipv4(cpu, at);
    } else if (type == IPV6) {
        return read_ipv6(context, cpu, at);
    } else if (type == ARP && at + 28 <= cpu->event.length) {
        const u8 *header = frame_at(cpu, at);
        if (be64(header, 0) >> 16 == 0x000108000604) {
            cpu->key[ETH_DST] |= be16(header, 6) << 48;
            cpu->key[IPV4_ADDRESSES] = be32(header, 14) << 32 | be32(header, 24);
        }
    }
    return 0;
}
