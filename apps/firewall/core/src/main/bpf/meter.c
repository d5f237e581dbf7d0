// oko-targets: extended
/* The limits of rules. It runs between the rules and the tracker, and matches a packet that is over one. */
#include "icmp.h"
#include "pace.h"
#include "seats.h"
#include "tally.h"

#define SOURCES_A_ROW 4
#define WITHIN_LIMITS 0

/* An interval of 0 is no limit on the rate, and 0 connections none on those. See pace.h. */
struct limit {
    u64 interval, depth, connections;
};

struct limits {
    struct limit all, each;
};

struct allowance {
    u64 full_at;
    u64 hand; /* see seats.h */
};

struct rule_allowance {
    u64 deadline;
    struct allowance left;
};

struct source_row {
    struct { u64 owner; struct allowance left; } sources[SOURCES_A_ROW];
};

/* By the rule's id. There is room for the rules of two policies. */
OKO_HASH(limits, u32, struct limits, 512);
OKO_EXPIRING_HASH(rule_allowances, u32, struct rule_allowance, 1024);
/* The controller writes its size into the object. */
OKO_ARRAY(source_rows, struct source_row, 1);

/* What a packet asks of its rule. */
struct claim {
    struct flow_key key;
    struct { oko_ip source; u64 rule; } sender;
    u64 now;
    u32 opened;
    u8 is_paced, needs_seat, takes_seat, has_entry;
};

OKO_INLINE struct allowance *allowance_of_rule(u32 rule, u64 now)
{
    struct rule_allowance *known = oko_lookup(rule_allowances, &rule);
    if (!known) {
        struct rule_allowance fresh = { now + SECOND };
        oko_update(rule_allowances, &rule, &fresh);
        known = oko_lookup(rule_allowances, &rule);
    }
    if (!known) {
        return 0;
    }
    known->deadline = oko_max(known->left.full_at, now) + 3600 * SECOND;
    return &known->left;
}

/* A new source takes the place of the one whose bucket is fullest, so a flood cannot make us forget a heavy sender. */
OKO_INLINE struct allowance *allowance_of_source(const struct settings *settings, u64 owner, u64 now)
{
    u64 index = (owner >> 32) % settings->source_rows, place = 0, least = -1;
    struct source_row *row = oko_lookup(source_rows, &index);
    if (!row) {
        return 0;
    }
#pragma clang loop unroll(full)
    for (u64 way = 0; way < SOURCES_A_ROW; way++) {
        u64 worth = oko_opaque(row->sources[way].owner == owner ? 0 : row->sources[way].left.full_at + 1);
        place = oko_opaque(worth < least ? way : place);
        least = oko_min(worth, least);
    }
    __typeof__(row->sources[0]) *source = &row->sources[place % SOURCES_A_ROW];
    if (source->owner != owner) {
        source->owner = owner;
        source->left = (struct allowance){ now, 0 };
    }
    return &source->left;
}

/* The source's own limits come first, so that one sender cannot use up those of all. */
OKO_INLINE u64 judge_claim(const struct settings *settings, struct claim *claim, const struct limits *both)
{
    const u64 no_secret[2] = { 0 };
    OKO_LOOP
    for (int of_all = 0; of_all < 2; of_all++) {
        const struct limit *limit = of_all ? &both->all : &both->each;
        if (!(limit->interval | limit->connections)) {
            continue;
        }
        u64 owner = of_all ? claim->sender.rule * 0xd6e8feb86659fd93ULL
            : oko_siphash(no_secret, &claim->sender, sizeof(claim->sender));
        struct allowance *left = of_all ? allowance_of_rule(claim->sender.rule, claim->now)
            : allowance_of_source(settings, owner, claim->now);
        if (!left || (claim->is_paced && limit->interval
                      && !take_token(&left->full_at, claim->now, limit->interval, limit->depth))) {
            return DENY_FURTHER(rate_limit);
        }
        if (claim->needs_seat && limit->connections
            && !find_seat(settings, owner, limit->connections, &left->hand, &claim->key, claim->opened,
                          &claim->takes_seat)) {
            return DENY_FURTHER(connection_limit);
        }
    }
    return WITHIN_LIMITS;
}

/* A SYN needs a seat, but forged ones must hold none: it is taken by the ACK that proves the client. */
OKO_INLINE void claim_for_tcp(struct claim *claim, const struct oko_tcp *tcp, const struct connection *own, u64 loose)
{
    if (segment_kind(tcp->flags) == KIND_SYN) {
        claim->is_paced = 1;
        claim->needs_seat = !own || !(own->flags & SEATED) || has_ended(own->state);
    } else if (own && !(own->flags & SEATED) && !has_ended(own->state) && !(tcp->flags & (OKO_SYN | OKO_RST))) {
        claim->opened = own->opened;
        claim->needs_seat = claim->takes_seat = loose || !(own->flags & UNPROVEN)
            || (own->flags & REPLIED && tcp->acknowledgement == own->reply.end);
    }
}

/* Returns the connection that the packet's sender has opened, if there is one. */
OKO_INLINE struct connection *read_claim(struct claim *claim, const void *frame, u64 length, u64 loose)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    u64 from_high;
    if (!oko_parse(&packet, frame, length) || packet.later_fragment) {
        return 0;
    }
    enum datagram role = read_key(&packet, &claim->key, &from_high);
    if (role == DATAGRAM_MALFORMED) {
        return 0;
    }
    claim->sender.source = packet.source;
    struct connection *own = oko_lookup(connections, &claim->key);
    u64 answers = 0;
    if (own && own->opened_by_high != from_high) {
        answers = 1;
        own = 0;
    }
    answers = oko_opaque(answers);
    if (decision() & UNTRACKED || role == DATAGRAM_STATELESS) {
        claim->is_paced = !answers;
    } else if (packet.protocol == OKO_TCP) {
        if (oko_parse_tcp(&packet, &tcp)) {
            claim_for_tcp(claim, &tcp, own, loose);
        }
    } else if (role == DATAGRAM_OPENS) {
        if (own) {
            claim->is_paced = !(own->flags & REPLIED);
        } else {
            claim->is_paced = claim->needs_seat = claim->takes_seat = !answers;
        }
    }
    return own;
}

u64 entry(void *frame, u64 length)
{
    u64 only = 0;
    const struct settings *settings = read_settings();
    struct tally *tally = oko_lookup(tallies, &only);
    struct further_tally *further = read_further_tally();
    if (!settings || !tally || !further || decision() & CHALLENGE) {
        return OKO_NO_MATCH;
    }
    struct claim claim;
    oko_zero(claim);
    claim.now = oko_now();
    claim.opened = claim.now >> 20;
    struct connection *own = read_claim(&claim, frame, length, settings->loose);
    u32 rule = own && decision() & KNOWN ? rule_of(own) : deciding_rule();
    const struct limits *both = claim.is_paced | claim.needs_seat ? oko_lookup(limits, &rule) : 0;
    if (!both) {
        return OKO_NO_MATCH;
    }
    claim.sender.rule = rule;
    claim.has_entry = own != 0;
    u64 verdict = oko_opaque(judge_claim(settings, &claim, both));
    asm volatile("" ::: "memory");
    /* Looked up again, or the kernel's verifier follows the search for a seat both with and without it. */
    own = claim.has_entry && claim.takes_seat ? oko_lookup(connections, &claim.key) : 0;
    if (own) {
        if (verdict == WITHIN_LIMITS) {
            set_flag(own, SEATED);
        } else if ((own->flags & (UNPROVEN | PICKED_UP)) != UNPROVEN) {
            return OKO_NO_MATCH; /* It is older than the limit, which cuts nothing. */
        }
    }
    if (verdict == WITHIN_LIMITS) {
        return OKO_NO_MATCH;
    }
    oko_count(verdict == DENY_FURTHER(rate_limit) ? &further->denied.rate_limit : &further->denied.connection_limit, 1);
    if (may_record(tally, settings, claim.now)) {
        add_record(frame, length,
            (struct record){ .time = claim.now, .verdict = verdict, .enforced = !settings->log_only, .rule = rule });
    }
    return !settings->log_only;
}
