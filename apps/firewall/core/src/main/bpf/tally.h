/* Verdicts, their counters, and the rate-limited queue of records for the controller. */
#pragma once

#include "decision.h"

struct tally {
    /* Each verdict is the offset of its counter, so the controller reads its name from the type information. */
    struct {
        u64 opened, established, related, later_fragment, stateless;
    } passed;
    struct {
        u64 policy, no_connection, bad_flags, bad_state, outside_window, blind_reset, unrelated, malformed;
        u64 fragment, extension_header, table_full, address_limit;
    } denied;
    u64 handshakes;    /* completed */
    u64 one_way;       /* connections whose client went on after an answer that never came this way */
    u64 stray_answers; /* SYN+ACKs to a SYN that never came this way */
    u64 enforcing_since;
    u64 record_second, records;
};

/* A map that outlives an upgrade cannot grow, so later counters stand here. */
struct further_tally {
    struct {
        u64 rate_limit, connection_limit;
    } denied;
    u64 crowded_out; /* trains that lost their slots within a second */
    u64 born;        /* tells this table from others that the switch has had: see sharing.h */
};

#define FURTHER_VERDICTS 192
#define DENY_FURTHER(name) (FURTHER_VERDICTS + __builtin_offsetof(struct further_tally, denied.name))
#define PASS(name) __builtin_offsetof(struct tally, passed.name)
#define DENY(name) __builtin_offsetof(struct tally, denied.name)
#define IS_PASS(verdict) ((verdict) < DENY(policy))

/* For ICMP, the source port is the type and code. */
struct record {
    u64 time;
    oko_ip source, destination;
    u16 source_port, destination_port;
    u8 protocol, verdict, enforced, logged;
    u32 rule, unused;
};

#define LOGGED_PER_SECOND 100
#define LOG_WINDOWS 1024

OKO_ARRAY(tallies, struct tally, 1);
OKO_ARRAY(further_tallies, struct further_tally, 1);
OKO_QUEUE(judgements, struct record, 16384);
/* By a rule's id: a second, and below it how many of the rule's packets have been logged in it. */
OKO_ARRAY(log_windows, u64, LOG_WINDOWS);

OKO_INLINE struct further_tally *read_further_tally(void)
{
    u64 only = 0;
    return oko_lookup(further_tallies, &only);
}

OKO_INLINE int may_log(u64 now)
{
    u64 index = deciding_rule() % LOG_WINDOWS, second = now / SECOND;
    u64 *window = oko_lookup(log_windows, &index);
    if (!window) {
        return 0;
    }
    if (*window >> 16 != second) {
        *window = second << 16;
    }
    if ((u16)*window >= LOGGED_PER_SECOND) {
        return 0;
    }
    oko_count(window, 1);
    return 1;
}

OKO_INLINE int may_record(struct tally *tally, const struct settings *settings, u64 now)
{
    if (settings->trace) {
        return 1;
    }
    u64 second = now / SECOND;
    if (tally->record_second != second) {
        tally->record_second = second;
        tally->records = 0;
    }
    if (tally->records >= settings->records_per_second) {
        return 0;
    }
    oko_count(&tally->records, 1);
    return 1;
}

OKO_INLINE void count_verdict(struct tally *tally, u64 verdict)
{
    u64 offset = oko_opaque(verdict) & 0xf8;
    if (offset <= DENY(address_limit)) {
        oko_count((u64 *)((u8 *)tally + offset), 1);
    }
}

/* Adds what can be read of the frame to the record, and queues it. */
OKO_INLINE void add_record(const void *frame, u64 length, struct record record)
{
    struct oko_packet packet;
    if (oko_parse(&packet, frame, length)) {
        record.source = packet.source;
        record.destination = packet.destination;
        record.protocol = packet.protocol;
        if (oko_has_transport(&packet, 4)) {
            record.source_port = oko_u16(oko_transport(&packet), 0);
            record.destination_port = oko_u16(oko_transport(&packet), 2);
        }
    }
    oko_add(judgements, &record);
}
