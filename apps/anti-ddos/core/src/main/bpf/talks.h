/* Who spoke first in each conversation of a protected host, and who has been talking to it for how long. */
#pragma once

#include "dns.h"
#include "handshakes.h"

/* How well a packet's sender is known. In the order of the Java enum Standing. */
enum standing { STRANGER, REPEATING, ANSWERED, OWN };

enum direction { INBOUND, OUTBOUND };

/* A talk's note has these two bits, and the time of the host's last packet in ticks of 8.6 s. */
#define ASKED 1   /* the host spoke first */
#define REPLIED 2 /* both ends have spoken */
#define TICK_BITS 33
#define TALK_TICKS 35

/* Only what a protected host sends makes a talk, so a flood that it does not answer evicts none. */
TAG_TABLE(talks, 17);
/* Flows that have sent the host something. */
TAG_TABLE(heard, 17);
/* Datagrams whose first fragment has passed, with its standing as the note. */
TAG_TABLE(trains, 14);
/* The talks of sampled packets, whose answers the controller wants to hear of. */
TAG_TABLE(sampled, 14);

#define PEER_BITS 16
#define PEER_HOLD (600ull * SECOND)

struct peer {
    u64 tag;  /* bit 0: the host has answered it */
    u64 since;
    u64 held_until;
    u64 next; /* as for admit() */
};

struct peer_row {
    struct peer peers[2];
};

OKO_ARRAY(peers, struct peer_row, 1 << PEER_BITS);

OKO_INLINE u64 talk_between(oko_ip host, u64 host_port, oko_ip remote, u64 remote_port, u64 protocol)
{
    return mix(3 * endpoint_tag(host, host_port) + endpoint_tag(remote, remote_port) + protocol);
}

OKO_INLINE u64 talk_tag(const struct facts *facts, u64 direction)
{
    const struct oko_packet *packet = &facts->packet;
    u64 from = endpoint_tag(packet->source, facts->source_port);
    u64 to = endpoint_tag(packet->destination, facts->destination_port);
    return mix(from + to + 2 * (direction == OUTBOUND ? from : to) + packet->protocol);
}

/* The talk's slot, unless it has been silent for five minutes. */
OKO_INLINE u64 *find_talk(u64 tag, u64 now)
{
    u64 *talk = tag_slot(talks, tag);
    return talk && same_tag(*talk, tag) && (u16)((now >> TICK_BITS) - (*talk >> 2)) <= TALK_TICKS ? talk : 0;
}

OKO_INLINE void put_talk(u64 tag, u64 flags, u64 now)
{
    u64 *talk = tag_slot(talks, tag), noted = with_note(tag, (u64)(u16)(now >> TICK_BITS) << 2 | flags);
    if (talk && *talk != noted) {
        *talk = noted;
    }
}

OKO_INLINE u64 train_tag(const struct facts *facts)
{
    const struct oko_packet *packet = &facts->packet;
    u64 id = packet->version == 4 ? oko_raw16(oko_at_known(packet, packet->ip, 6), 4)
        : word_before(packet, packet->transport) >> 32;
    return talk_between(packet->destination, id, packet->source, 0, 0);
}

OKO_INLINE struct peer_row *row_of(u64 tag)
{
    u64 index = tag >> (64 - PEER_BITS);
    return oko_lookup(peers, &index);
}

OKO_INLINE struct peer *peer_in(struct peer_row *row, u64 tag)
{
    return (row->peers[0].tag | 1) == (tag | 1) ? &row->peers[0]
        : (row->peers[1].tag | 1) == (tag | 1) ? &row->peers[1] : 0;
}

OKO_INLINE struct peer *find_peer(oko_ip address)
{
    u64 tag = endpoint_tag(address, 0);
    struct peer_row *row = row_of(tag);
    return row ? peer_in(row, tag) : 0;
}

/* Returns for how long the address has been talking. In a surge a newcomer cannot push out one from before it. */
OKO_INLINE u64 note_peer(oko_ip address, u64 surge, u64 now)
{
    u64 tag = endpoint_tag(address, 0);
    struct peer_row *row = row_of(tag);
    if (!row) {
        return 0;
    }
    struct peer *peer = peer_in(row, tag);
    if (!peer) {
        peer = row->peers[0].held_until < row->peers[1].held_until ? &row->peers[0] : &row->peers[1];
        if (surge && peer->held_until > now) {
            return 0;
        }
        *peer = (struct peer){ .tag = tag & ~1ull, .since = now };
    }
    u64 age = now - oko_min(peer->since, now);
    peer->held_until = oko_max(peer->held_until, now + (surge && age < 10ull * SECOND ? 2ull * SECOND : PEER_HOLD));
    return age;
}

/* Neighbour discovery and its kin, and errors about a packet that the host did send. */
OKO_INLINE int is_due_icmp(const struct facts *facts, u64 now)
{
    const struct oko_packet *packet = &facts->packet;
    u64 type = facts->control >> 8, four = packet->version == 4;
    if (!four && type >= 130 && type <= 143) {
        return packet->ttl == 255 || packet->ttl == 1;
    }
    u64 at = facts->payload;
    if ((four ? type != 3 && type != 11 && type != 12 : type > 4) || at + (four ? 28 : 48) > packet->end) {
        return 0;
    }
    const u8 *quoted = oko_at_known(packet, at, 28);
    oko_ip remote = oko_ip_from_ipv4(oko_raw32(quoted, 16));
    u64 protocol = oko_u8(quoted, four ? 9 : 6);
    if (!four) {
        remote = (oko_ip){ { word_before(packet, at + 32), word_before(packet, at + 40) } };
    }
    u64 header = word_before(packet, at + (four ? 28 : 48)), from = oko_ntohs(header), to = oko_ntohs(header >> 16);
    if (protocol != OKO_TCP && protocol != OKO_UDP) {
        from = to = protocol == packet->protocol ? oko_ntohs(header >> 32) : 0;
    }
    return find_talk(talk_between(packet->destination, from, remote, to, protocol), now) != 0;
}

/* The standing of a later fragment, and in `follows` whether its first has passed. */
OKO_INLINE u64 fragment_standing(const struct facts *facts, u64 *follows, u64 now)
{
    u64 tag = train_tag(facts), *train = tag_slot(trains, tag);
    *follows = train && same_tag(*train, tag);
    if (train && *follows) {
        return *train & 3;
    }
    /* It may have overtaken the first, in an answer. With no ports, its talk is that of the two addresses. */
    return find_talk(talk_tag(facts, INBOUND), now) ? OWN : STRANGER;
}

/* The standing of an inbound packet that is no SYN and no later fragment. It changes nothing. */
OKO_INLINE u64 inbound_standing(const struct facts *facts, u64 tag, u64 now)
{
    if (is_icmp(facts) && !is_echo(facts, 1)) {
        return is_due_icmp(facts, now) ? OWN : STRANGER;
    }
    const u64 *talk = find_talk(tag, now);
    if (talk && (facts->is_tcp || *talk & ASKED)) {
        return OWN;
    }
    if (facts->is_tcp && (tag_find(connections, flow_tag(facts))
            || tag_find(awaited, handshake_tag(flow_tag(facts), facts->acknowledgement)))) {
        return OWN;
    }
    /* Real resolvers carry floods of random names, however well they are known. */
    if (dns_of(facts) != OKO_DNS_QUERY && (talk || find_client(facts->packet.source))) {
        return facts->is_tcp ? OWN : ANSWERED;
    }
    return tag_find(heard, tag) ? REPEATING : STRANGER;
}

/* Whether an outbound packet goes to someone who has asked for it or answered. It changes nothing. */
OKO_INLINE int is_wanted(const struct facts *facts, u64 tag, u64 now)
{
    if (facts->is_tcp) {
        /* Where the other direction takes another path, every download would look like a flood. */
        return facts->kind != KIND_SYN;
    }
    if (is_icmp(facts) && !is_echo(facts, 0)) {
        return 1;
    }
    const u64 *talk = find_talk(tag, now);
    if (talk ? *talk & REPLIED : tag_find(heard, tag) != 0) {
        return 1;
    }
    const struct peer *peer = find_peer(facts->packet.destination);
    return (peer && peer->tag & 1) || find_client(facts->packet.destination);
}
