/*
 * Who has completed a handshake. Only a client that received the server's SYN+ACK knows the number to acknowledge,
 * so a spoofed source never becomes known.
 */
#pragma once

#include "facts.h"

#define CLIENT_LIFETIME (6 * 3600ull * SECOND)
/* One handshake must not buy the right to flood: beyond this a known client is treated as everyone else. */
#define CLIENT_SYNS_PER_SECOND 200

struct client {
    u64 deadline;
    u64 next_syn;
};

OKO_EXPIRING_HASH(clients, oko_ip, struct client, 65536);
TAG_TABLE(connections, 14);
TAG_TABLE(awaited, 14);
/* The SYNs that the proxy sends for clients who have returned a cookie. */
TAG_TABLE(proven, 14);

OKO_INLINE u64 handshake_tag(u64 flow, u32 number)
{
    return mix(flow + number);
}

OKO_INLINE struct client *find_client(oko_ip address)
{
    return oko_lookup(clients, &address);
}

OKO_INLINE void note_client(oko_ip address, u64 now)
{
    struct client *client = find_client(address), fresh = { now + CLIENT_LIFETIME, 0 };
    if (client) {
        client->deadline = fresh.deadline;
    } else {
        oko_update(clients, &address, &fresh);
    }
}

OKO_INLINE int is_proven_syn(const struct facts *facts)
{
    return tag_find(proven, handshake_tag(flow_tag(facts), facts->sequence)) != 0;
}

/* Whether a SYN is a known client's, and within that client's rate. */
OKO_INLINE int is_clients_syn(const struct facts *facts, u64 now)
{
    struct client *client = find_client(facts->packet.source);
    return client && admit(&client->next_syn, SECOND / CLIENT_SYNS_PER_SECOND, SECOND, now);
}
