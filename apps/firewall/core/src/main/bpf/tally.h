/* Verdicts, their counters, and the rate-limited queue of records for the controller. */
#pragma once

#include "settings.h"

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

#define PASS(name) __builtin_offsetof(struct tally, passed.name)
#define DENY(name) __builtin_offsetof(struct tally, denied.name)
#define IS_PASS(verdict) ((verdict) < DENY(policy))

/* For ICMP, the source port is the type and code. */
struct record {
    u64 time;
    oko_ip source, destination;
    u16 source_port, destination_port;
    u8 protocol, verdict, enforced, later_fragment;
};

OKO_ARRAY(tallies, struct tally, 1);
OKO_QUEUE(records, struct record, 16384);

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
        record.later_fragment = packet.later_fragment;
        if (oko_has_transport(&packet, 4)) {
            record.source_port = oko_u16(oko_transport(&packet), 0);
            record.destination_port = oko_u16(oko_transport(&packet), 2);
        }
    }
    oko_add(records, &record);
}
