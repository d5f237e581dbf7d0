// oko-targets: extended
/* Matches the packets to stop: those that fit a pattern in its map, unless the switch knows better of their sender. */
#include "idlers.h"
#include "talks.h"

#define SLOTS 16
/* A known client is spared for this many packets a second. */
#define PEER_RATE 2000
/* A drop lets through one retry for so many drops, so that a first-timer whom it has misjudged can get known. */
#define DROPS_FOR_A_RETRY 256

/* In the order of the Java enum Sparing. */
enum sparing { SPARE_KNOWN, SPARE_ANSWERED, SPARE_HEARD };

struct pattern {
    u64 id;                      /* for the controller, below 2^63; 0 in a free slot */
    u64 shape, shape_mask;       /* see shape_of() */
    u64 lowest, highest;         /* see sizes_of() */
    u64 from0, from1, from_mask0, from_mask1, to0, to1, to_mask0, to_mask1; /* prefixes, as the words of an oko_ip */
    u64 payload0, payload1, payload2, payload3, payload_mask0, payload_mask1, payload_mask2, payload_mask3;
    u64 least_payload;
    u64 other_than, other_than_mask;
    u64 zone, zone_size;         /* see name_tag() */
    u64 idle;
    u64 direction, sparing, takes_retries;
    u64 age;                     /* how long before this entry was written the flood began */
    u64 gap;                     /* as for admit() */
    u64 began, next, next_retry, retries, dropped;
};

/* Filled from key 0 without holes. */
OKO_HASH(patterns, u64, struct pattern, SLOTS);
/* What was dropped, with the time in ticks of 67 ms as the note. */
TAG_TABLE(refused, 17);

struct traits {
    u64 shape, sizes, payload[4], payload_size;
};

OKO_INLINE u64 shape_of(const struct facts *facts)
{
    const struct oko_packet *packet = &facts->packet;
    u64 icmp = packet->protocol == OKO_ICMP || packet->protocol == OKO_ICMPV6;
    u64 other = !icmp && packet->protocol != OKO_TCP && packet->protocol != OKO_UDP;
    return facts->control | packet->protocol << 16 | packet->fragment << 24 | packet->later_fragment << 25
        | other << 26 | icmp << 27 | (u64)(facts->kind == KIND_SYN) << 28;
}

/* Four numbers of 16 bits, each to be within its range. */
OKO_INLINE u64 sizes_of(const struct facts *facts)
{
    return facts->source_port | (u64)facts->destination_port << 16
        | oko_min(facts->packet.end - facts->packet.ip, 0xffff) << 32 | facts->packet.ttl << 48;
}

OKO_INLINE void read_traits(const struct facts *facts, struct traits *traits)
{
    u64 end = facts->packet.end;
    traits->shape = shape_of(facts);
    traits->sizes = sizes_of(facts);
    traits->payload_size = end - oko_min(facts->payload, end);
#pragma clang loop unroll(full)
    for (int word = 0; word < 4; word++) {
        u64 wanted = facts->payload + 8 * word + 8, lacking = wanted - oko_min(wanted, end);
        u64 bytes = lacking < 8 ? word_before(&facts->packet, wanted - lacking) >> 8 * lacking : 0;
        traits->payload[word] = oko_opaque(bytes);
    }
    asm volatile("" :: "r"(traits) : "memory");
}

#define UNLIKE(word, value, mask) (((word) ^ wanted->value) & wanted->mask)
/* The sign bit is set if the number at `shift` is out of its range. */
#define OUTSIDE(shift) ((u16)(sizes >> shift) - (u64)(u16)(wanted->lowest >> shift) \
    | (u16)(wanted->highest >> shift) - (u64)(u16)(sizes >> shift))

/* Without a branch, since Linux's verifier would follow each for every slot. */
OKO_INLINE u64 differs(const struct pattern *wanted, const struct facts *facts, const struct traits *traits)
{
    const oko_ip *from = &facts->packet.source, *to = &facts->packet.destination;
    u64 sizes = traits->sizes, other = UNLIKE(traits->payload[0], other_than, other_than_mask);
    u64 is_spared_start = oko_opaque(~(other | -other) & (wanted->other_than_mask | -wanted->other_than_mask));
    return UNLIKE(traits->shape, shape, shape_mask)
        | oko_opaque(OUTSIDE(0) | OUTSIDE(16) | OUTSIDE(32) | OUTSIDE(48) | is_spared_start
            | (traits->payload_size - wanted->least_payload) | (wanted->id - 1)) >> 63
        | UNLIKE(from->words[0], from0, from_mask0) | UNLIKE(from->words[1], from1, from_mask1)
        | UNLIKE(to->words[0], to0, to_mask0) | UNLIKE(to->words[1], to1, to_mask1)
        | UNLIKE(traits->payload[0], payload0, payload_mask0) | UNLIKE(traits->payload[1], payload1, payload_mask1)
        | UNLIKE(traits->payload[2], payload2, payload_mask2) | UNLIKE(traits->payload[3], payload3, payload_mask3);
}

OKO_INLINE struct pattern *find_pattern(const struct facts *facts)
{
    struct traits traits;
    read_traits(facts, &traits);
    OKO_LOOP
    for (u64 index = 0; index < SLOTS; index++) {
        u64 key = index;
        struct pattern *slot = oko_lookup(patterns, &key);
        if (!slot || !oko_opaque(differs(slot, facts, &traits))) {
            return slot;
        }
    }
    return 0;
}

OKO_INLINE int was_talking_before(const struct pattern *pattern, oko_ip source, u64 now)
{
    struct peer *peer = find_peer(source);
    return peer && peer->since < pattern->began && (peer->tag & 1 || pattern->sparing == SPARE_HEARD)
        && admit(&peer->next, SECOND / PEER_RATE, SECOND, now);
}

/* For a pattern with a zone. Gives the name's tag, or 0 if the packet is to pass. */
OKO_INLINE u64 unknown_name(const struct pattern *pattern, const struct facts *facts)
{
    u64 end = dns_of(facts) == OKO_DNS_QUERY ? name_end(facts) : 0;
    if (end < facts->payload + OKO_DNS_HEADER + pattern->zone_size
        || name_tag(facts, end, pattern->zone_size) != pattern->zone) {
        return 0;
    }
    u64 name = question_tag(facts, end);
    if (tag_find(real_names, name) || (pattern->sparing == SPARE_HEARD && tag_find(asked_names, name))) {
        return 0;
    }
    tag_put(asked_names, name);
    return name;
}

/* Gives the tag by which a retry would be known, or 0 if the packet is spared. */
OKO_INLINE u64 suspect(const struct pattern *pattern, const struct facts *facts, u64 now)
{
    u64 tag = talk_tag(facts, pattern->direction), follows = 0;
    if (pattern->direction == OUTBOUND) {
        return is_wanted(facts, tag, now) ? 0 : tag;
    }
    if (facts->kind == KIND_SYN) {
        u64 is_idler = count_idle(facts->packet.source, 0, now) >= pattern->idle;
        return is_idler && (pattern->idle || !(is_proven_syn(facts) || is_clients_syn(facts, now))) ? tag : 0;
    }
    u64 standing = facts->packet.later_fragment ? fragment_standing(facts, &follows, now)
        : inbound_standing(facts, tag, now);
    standing = oko_opaque(standing);
    if (follows || standing == OWN || (standing == ANSWERED && pattern->sparing != SPARE_KNOWN)) {
        return 0;
    }
    if (facts->is_tcp) {
        return standing == REPEATING && pattern->sparing == SPARE_HEARD && !(facts->control & OKO_SYN) ? 0 : tag;
    }
    if (pattern->zone_size) {
        return unknown_name(pattern, facts);
    }
    return was_talking_before(pattern, facts->packet.source, now) ? 0 : endpoint_tag(facts->packet.source, 0);
}

/* A forged sender never comes back. One that does, 130 ms to 9 s after a drop, has a budget apart from the flood. */
OKO_INLINE int admits_retry(struct pattern *pattern, u64 tag, u64 now)
{
    u64 *slot = tag_slot(refused, tag), tick = now >> 26;
    if (!slot || !pattern->takes_retries) {
        return 0;
    }
    u64 waited = same_tag(*slot, tag) ? (tick - *slot) & NOTE_MASK : NOTE_MASK;
    if (waited < 2) {
        return 0;
    }
    *slot = with_note(tag, tick);
    if (waited > 128) {
        return 0;
    }
    if (pattern->gap) {
        return admit(&pattern->next_retry, 4 * pattern->gap, LIMIT_BURST, now);
    }
    /* What a long flood has saved up must not come through at once. */
    u64 earned = pattern->dropped / DROPS_FOR_A_RETRY, spent = oko_max(pattern->retries, earned - oko_min(earned, 64));
    pattern->retries = spent + (spent < earned);
    return spent < earned;
}

u64 entry(void *frame, u64 length)
{
    struct facts facts;
    struct pattern *pattern = read_facts(&facts, frame, length) ? find_pattern(&facts) : 0;
    if (!pattern) {
        return OKO_NO_MATCH;
    }
    u64 now = oko_now();
    if (!pattern->began) {
        pattern->began = oko_max(now - oko_min(pattern->age, now), 1);
    }
    u64 tag = oko_opaque(suspect(pattern, &facts, now));
    if (!tag || (pattern->gap && admit(&pattern->next, pattern->gap, LIMIT_BURST, now))
        || admits_retry(pattern, tag, now)) {
        return OKO_NO_MATCH;
    }
    oko_count(&pattern->dropped, 1);
    return OKO_MATCH;
}
