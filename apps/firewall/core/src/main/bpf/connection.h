/*
 * The connection table of one zone. It outlives upgrades, so an entry keeps its layout, and 0 in a field or flag
 * means what it always did.
 *
 * The two directions of a connection can run on two CPUs at once, and there is no lock. So flags change atomically,
 * and of two packets that race, the one that ends the connection sooner wins.
 */
#pragma once

#include "flow.h"

#define SIDE_SCALES 0x01         /* it offered window scaling */
#define SIDE_SACKS 0x02          /* it offered selective acknowledgements */
#define SIDE_CLOSED_FIRST 0x04
#define SIDE_UNACKNOWLEDGED 0x08 /* it has data in flight */
#define SIDE_HAS_ACKED 0x10      /* max_ack is set */
#define SIDE_LIBERAL 0x20        /* its handshake was missed, so its window cannot be checked */
#define SIDE_UNCHECKED 0x40      /* it has not been heard since packets skipped the firewall */
#define SIDE_SETTLING 0x80       /* it is liberal only until both ends have shown where they stand */

/* What one end has sent, and may send. */
struct side {
    u32 stamp;      /* of the rules that last classed this direction */
    u32 end;        /* the sequence number after the last that it sent */
    u32 max_end;    /* the most that its peer's window allows */
    u32 max_window; /* the largest that it offered; 0 before its first segment */
    u32 max_ack;
    u8 scale, flags;
    u16 rule_half;  /* see rule_of() */
    u64 packets, bytes;
};

#define LAST_CHALLENGE 0x40    /* a SYN in last-ack may be answered by an ACK that closes nothing */
#define LAST_SIMULTANEOUS 0x80

/* The latest segment of note. Its flags hold SIDE_SCALES and SIDE_SACKS too. */
struct last_segment {
    u32 sequence, ack, end;
    u16 window;
    u8 kind, reply, scale, flags, repeats;
    u8 handovers; /* not of the segment: how often the connection has moved between switches */
};

/* Where a connection is counted against the limits of its addresses: see quota.h. */
struct charge {
    u32 until, seconds;
    u16 low_bucket, high_bucket;
};

#define REPLIED 0x01
#define ASSURED 0x02 /* the handshake is complete, or a flow of another protocol has become a stream */
#define ONE_WAY 0x04 /* counted as a sign of asymmetric routing */
#define UNPROVEN 0x08 /* forged packets could have made it, so it counts against no address and may be evicted */
#define PICKED_UP 0x10
#define SEATED 0x20 /* counted against its rule's limit */
#define SHARED 0x40 /* the other switches have been told of it */

struct connection {
    u64 deadline;
    u8 state, flags, opened_by_high;
    u8 skips;   /* the low bits of skips_ended() at its last packet */
    u32 opened; /* in units of 2^20 ns */
    struct charge charge;
    struct last_segment last;
    struct side original, reply;
};

OKO_ARRAY(settings, struct settings, 1);
/* The controller writes the policy's size into the object. */
OKO_EXPIRING_HASH(connections, struct flow_key, struct connection, 1024);
/* The switch counts here each end of a bypass of the stage, or of an exemption from it. */
OKO_ARRAY(oko_skips, u64, 1);

/* One packet on its way through the tracker. */
struct visit {
    const struct settings *settings;
    struct connection *connection;
    struct side *sender, *receiver;
    u64 reply;
    u64 now;
    u64 deadline; /* as it was before anything else of the connection was read */
};

#define READ_NOW(field) (*(volatile __typeof__(field) *)&(field))

/* Atomic instructions take whole words, so these two name a byte by its word and its place there. */
#define WORD_OF(pointer, field) ((u64 *)(pointer) + __builtin_offsetof(__typeof__(*(pointer)), field) / 8)
#define IN_WORD(pointer, field, bits) ((u64)(bits) << __builtin_offsetof(__typeof__(*(pointer)), field) % 8 * 8)

/* For a side or a connection. Most packets change nothing, and are spared the atomic instruction. */
#define set_flag(owner, flag) ({ \
    if (!((owner)->flags & (flag))) { \
        __sync_fetch_and_or(WORD_OF(owner, flags), IN_WORD(owner, flags, flag)); \
    } })
#define clear_flag(owner, flag) ({ \
    if ((owner)->flags & (flag)) { \
        __sync_fetch_and_and(WORD_OF(owner, flags), ~IN_WORD(owner, flags, flag)); \
    } })

OKO_INLINE const struct settings *read_settings(void)
{
    u64 only = 0;
    return oko_lookup(settings, &only);
}

OKO_INLINE u64 skips_ended(void)
{
    u64 only = 0;
    const u64 *count = oko_lookup(oko_skips, &only);
    return count ? *count : 0;
}

OKO_INLINE void enter(struct visit *visit, struct connection *connection, u64 from_high)
{
    visit->connection = connection;
    visit->deadline = READ_NOW(connection->deadline);
    asm volatile("" ::: "memory");
    visit->reply = from_high != connection->opened_by_high;
    visit->sender = visit->reply ? &connection->reply : &connection->original;
    visit->receiver = visit->reply ? &connection->original : &connection->reply;
}

/* The id of the rule that last let the opener's packets pass, or 0. */
OKO_INLINE u32 rule_of(const struct connection *connection)
{
    return connection->original.rule_half | (u32)connection->reply.rule_half << 16;
}

OKO_INLINE void set_rule(struct connection *connection, u32 rule)
{
    connection->original.rule_half = rule;
    connection->reply.rule_half = rule >> 16;
}

OKO_INLINE void count_packet(const struct visit *visit, u64 bytes)
{
    oko_count(&visit->sender->packets, 1);
    oko_count(&visit->sender->bytes, bytes);
}
