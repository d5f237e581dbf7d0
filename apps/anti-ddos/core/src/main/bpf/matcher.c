/* Matches SYNs against p0f signatures that are kept in a map, so that a new signature needs no new program or rule. */
#ifdef OKO_UPSTREAM
/* More would overflow that switch's buffer for machine code. Matcher.java knows this number. */
#define OKO_P0F_OPTIONS 10
#endif

#include "oko_p0f.h"
#include "traffic.h"

#define SLOTS 16

struct signature {
    u64 id;         /* for the controller */
    u64 layout0, layout1, layout2;
    u64 traits;     /* see traits_of() */
    u64 trait_mask;
    u64 quirks_v4, quirks_v6; /* a value that no packet has rules the version out */
    u64 lowest_ttl, highest_ttl;
    u64 sizes;      /* see sizes_of(); 0 in a free slot */
    u64 ignored_sizes;
    u64 window_divisor;
    u64 to0, to1, to_mask0, to_mask1; /* a prefix, as the words of an oko_ip */
    u64 deadline;   /* on the clock of oko_now(); 0 for none */
    u64 gap, next;  /* as for admit() */
    u64 dropped;
};

/* Filled from key 0 without holes. */
OKO_HASH(signatures, u64, struct signature, SLOTS);

/* What a signature may leave open. */
OKO_INLINE u64 traits_of(const struct oko_p0f *syn)
{
    return syn->mss | syn->window << 16 | syn->scale << 32 | syn->has_payload << 40 | syn->window_multiple << 48;
}

OKO_INLINE u64 sizes_of(const struct oko_p0f *syn, u64 port)
{
    return 1 | syn->option_count << 8 | syn->padding << 16 | syn->ip_options << 24 | port << 32;
}

OKO_INLINE u64 differs(const struct signature *wanted, const struct oko_p0f *syn, oko_ip to, u64 traits, u64 sizes,
                       u64 now)
{
    return (wanted->layout0 ^ syn->layout[0]) | (wanted->layout1 ^ syn->layout[1]) | (wanted->layout2 ^ syn->layout[2])
        | ((wanted->traits ^ traits) & wanted->trait_mask) | (wanted->sizes ^ (sizes | wanted->ignored_sizes))
        | ((wanted->to0 ^ to.words[0]) & wanted->to_mask0) | ((wanted->to1 ^ to.words[1]) & wanted->to_mask1)
        | (oko_select(oko_equal(syn->version, 4), wanted->quirks_v4, wanted->quirks_v6) ^ syn->quirks)
        | oko_less(syn->ttl, wanted->lowest_ttl) | oko_less(wanted->highest_ttl, syn->ttl)
        | oko_remainder(syn->window, oko_max(wanted->window_divisor, 1))
        | (oko_any(wanted->deadline) & oko_less(wanted->deadline, now));
}

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    struct oko_p0f syn;
    if (!oko_parse(&packet, frame, length) || !oko_parse_tcp(&packet, &tcp) || (tcp.flags & OKO_ACK)
            || !oko_p0f(&packet, &tcp, &syn)) {
        return OKO_NO_MATCH;
    }
    u64 traits = traits_of(&syn), sizes = sizes_of(&syn, tcp.destination_port), now = oko_now();
    struct signature *slot;
    OKO_LOOP
    for (u64 index = 0; index < SLOTS; index++) {
        u64 key = index;
        slot = oko_lookup(signatures, &key);
        if (!slot) {
            return OKO_NO_MATCH;
        }
        if (!oko_opaque(differs(slot, &syn, packet.destination, traits, sizes, now))) {
            goto found;
        }
    }
    return OKO_NO_MATCH;

found:;
    u64 excess = admit(&slot->next, slot->gap, LIMIT_BURST, now) ^ 1;
    oko_count(&slot->dropped, excess);
    return excess;
}
