/* The tables of a switch with expiring maps and queues, and the records that it pushes. */
#pragma once

#include "phases.h"

#define MAX_CHOSEN 32
#define TROUBLE_MEMORY 8 /* intervals */
#define PUSH_BATCH 64
#define PUSH_DELAY_NS 100000000

struct settings {
    u64 interval_ns, chosen_interval_ns;
    u64 idle_timeout_ns;
    u64 brief_timeout_ns;   /* for a connection that is closed or has no data yet */
    u64 promote_after_bytes;
    u64 chosen_count;
    u64 slow_below_bytes;   /* a second */
    u64 most_openings, most_changes; /* records a second, of failed openings and ahead of their time */
};

struct prefix {
    oko_ip address, mask;
};

OKO_EXPIRING_HASH(counted, struct key, struct connection, 262144);
OKO_EXPIRING_HASH(tracked, struct key, struct tracked, 131072);
OKO_QUEUE(summaries, struct connection, 16384);
OKO_QUEUE(records, struct tracked, 16384);
OKO_ARRAY(settings, struct settings, 1);
OKO_ARRAY(chosen, struct prefix, MAX_CHOSEN);
OKO_ARRAY(totals, struct totals, 1);
/* All zeros but for its deadline: the stack is too small to build a new entry on. */
OKO_ARRAY(blank, struct tracked, 1);

#define ONLY(map) ({ u64 index_ = 0; oko_lookup(map, &index_); })
#define COUNT(name) ({ struct totals *sums_ = ONLY(totals); if (sums_) { oko_count(&sums_->name, 1); } })

OKO_INLINE struct tracked *fresh_entry(u64 deadline_ns)
{
    struct tracked *entry = ONLY(blank);
    if (entry) {
        entry->connection.deadline_ns = deadline_ns;
    }
    return entry;
}

OKO_INLINE struct connection *admit(const struct key *key, u64 deadline_ns)
{
    struct tracked *entry = fresh_entry(deadline_ns);
    if (!entry || oko_update(counted, key, &entry->connection)) {
        COUNT(untracked_packets);
        return 0;
    }
    return oko_lookup(counted, key);
}

/* The silence that a connection is in when its tracking starts may be the very reason for that. */
OKO_INLINE void inherit_silence(const struct connection *connection, const struct side *sender,
                                const struct side *receiver, struct flow *flow)
{
    flow->asked = receiver->spoke && receiver->bytes;
    if (sender->has_acked && !is_held(connection, sender)) {
        flow->waiting = excess(connection->unbooked, sender->spoke * connection->under_way);
    }
}

/* Moves a connection to the second phase. If there is no room it keeps its counters. */
OKO_INLINE struct tracked *promote(const struct key *key, const struct connection *connection)
{
    struct tracked *entry = fresh_entry(connection->deadline_ns);
    if (!entry || oko_update(tracked, key, entry)) {
        COUNT(refused_promotions);
        return 0;
    }
    entry = oko_lookup(tracked, key);
    if (entry) {
        __builtin_memcpy(&entry->connection, connection, sizeof *connection);
        inherit_silence(connection, &connection->a, &connection->b, &entry->a);
        inherit_silence(connection, &connection->b, &connection->a, &entry->b);
        oko_delete(counted, key);
    }
    return entry;
}

OKO_INLINE u64 within(const oko_ip *address, const struct prefix *prefix)
{
    return (address->words[0] & prefix->mask.words[0]) == prefix->address.words[0]
        && (address->words[1] & prefix->mask.words[1]) == prefix->address.words[1];
}

OKO_INLINE u64 is_chosen(const struct key *key, const struct settings *config)
{
    OKO_LOOP
    for (u64 i = 0; i < MAX_CHOSEN && i < config->chosen_count; i++) {
        u64 index = i;
        const struct prefix *prefix = oko_lookup(chosen, &index);
        if (prefix && (within(&key->address_a, prefix) || within(&key->address_b, prefix))) {
            return 1;
        }
    }
    return 0;
}

/* Scans and floods must not crowd out the records of real connections, so two kinds have a quota for each second. */
OKO_INLINE u64 within_quota(const struct settings *config, u64 opening, u64 now_ns)
{
    struct totals *sums = ONLY(totals);
    if (!sums) {
        return 0;
    }
    if (now_ns - sums->second_ns >= 1000000000) {
        sums->second_ns = now_ns;
        sums->openings = sums->changes = 0;
    }
    if (!opening) {
        return sums->changes++ < config->most_changes;
    }
    if (sums->openings++ < config->most_openings) {
        return 1;
    }
    oko_count(&sums->unreported_openings, 1);
    return 0;
}

/* Queues a record, and says whether the queues should go to the controller now: by count, by time or on trouble. */
OKO_INLINE u64 report(const struct connection *connection, const struct tracked *full, u64 urgent)
{
    struct totals *sums = ONLY(totals);
    if (!sums) {
        return OKO_NO_MATCH;
    }
    if (full ? oko_add(records, full) : oko_add(summaries, connection)) {
        oko_count(&sums->lost_records, 1);
    }
    u64 now_ns = connection->last_seen_ns;
    if (++sums->pending < PUSH_BATCH && now_ns - sums->pushed_ns < PUSH_DELAY_NS && !urgent) {
        return OKO_NO_MATCH;
    }
    sums->pending = 0;
    sums->pushed_ns = now_ns;
    return OKO_MATCH;
}
