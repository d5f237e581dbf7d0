/*
 * Divides each CPU among the tenants, to the same effect as Shares does in the other datapath.
 *
 * A tenant's bucket fills at its guaranteed share, by a clock of the CPU's own. When a bucket is empty while the CPU
 * has time to spare, that clock is put forward until it is not. That fills every bucket in proportion to its guarantee,
 * and full ones take nothing, so unused time is handed on in one step however many tenants there are.
 *
 * Every packet uses up spare time, also one that is refused or is nobody's. So that a flood of those cannot cut all
 * tenants to their guarantees, they may borrow as long as a reserve lasts that only they pay for.
 */
#pragma once
#include "output.h"

enum {
    WHOLE_CORE = 10000, FOR_TENANTS = 9000, RESERVED = 2500,
    /* Who pays for time that is no tenant's. */
    NOBODY = 0xfffe, REFUSED = 0xffff,
    /*
     * Reading the clock costs a tenth of a cheap packet, so one in 16 is timed and stands for the others. A costly one
     * may be a fluke and stands only for itself, but so many that follow it are timed that hiding such does not pay.
     */
    SAMPLE_BITS = 4, COSTLY = 2000, WATCHED = 4096,
    /* A packet that comes this soon after another was waiting, and the time in between went into moving them. */
    BACK_TO_BACK = 4000,
    /* An interrupt or a hypervisor can make any packet look slow. */
    MAX_CHARGE = 1000000,
    /* A tenant that has had a CPU to itself for this long is in nobody's way. */
    ALONE = 100000000,
};

#define BURST (2000000L * WHOLE_CORE)
#define SPARE_BURST (200000L * WHOLE_CORE)
#define LONGEST_WAIT (1UL << 44)

INLINE u64 seat_of(u64 tenant)
{
    return hide(tenant - 1) % MAX_STAGES;
}

/* A bucket counts a nanosecond as WHOLE_CORE, so that the smallest share earns something in the shortest time. */
INLINE long filled(long level, u64 *last, u64 now, u64 share, long most)
{
    u64 passed = hide(now - *last);
    *last = now;
    level += hide(passed < LONGEST_WAIT ? passed : LONGEST_WAIT) * share;
    return hide(level < most ? level : most);
}

/* Returns whether the tenant may have another packet. */
FUNCTION refill(struct meter *meter, struct share *share, const struct tenant *terms)
{
    u64 now = bpf_monotonic_time(), guaranteed = terms->guaranteed;
    share->allowance = filled(share->allowance, &share->allowance_filled, now, terms->greatest, BURST);
    share->tokens = filled(share->tokens, &share->tokens_filled, now + meter->advance, guaranteed, BURST);
    long spare = filled(meter->spare, &meter->spare_filled, now, FOR_TENANTS, SPARE_BURST);
    long reserve = filled(meter->reserve, &meter->reserve_filled, now, RESERVED, SPARE_BURST);
    meter->reserve = hide(reserve > -BURST ? reserve : -BURST);
    if (meter->mixed) {
        meter->shared_until = now + ALONE;
        meter->mixed = 0;
    }
    meter->spare = hide(now > meter->shared_until ? SPARE_BURST : spare > -BURST ? spare : -BURST);
    if (share->allowance < 0 || (share->tokens & meter->spare & meter->reserve) < 0) {
        return 0;
    }
    if (share->tokens < 0) {
        meter->advance += (u64)-share->tokens / guaranteed;
        share->tokens_filled = now + meter->advance;
        share->tokens = 0;
    }
    share->overdrawn = 0;
    return 1;
}

/* Charges for the time that was running, and returns the present. */
FUNCTION settle(struct meter *meter)
{
    u64 now = bpf_monotonic_time(), payer = meter->payer;
    u64 cost = hide(meter->ended && now - meter->ended > BACK_TO_BACK ? meter->ended : now) - meter->started;
    u64 nanos = hide(cost < MAX_CHARGE ? cost : MAX_CHARGE) + hide(cost < COSTLY ? cost : COSTLY) * (meter->weight - 1);
    /* A packet that is refused costs about as much again in work that Linux puts off, such as freeing its pages. */
    meter->spare -= nanos * WHOLE_CORE << (payer == REFUSED);
    meter->dice += now;
    meter->payer = 0;
    if (payer < NOBODY) {
        struct share *share = &meter->shares[seat_of(payer)];
        share->watched = hide(cost > COSTLY ? WATCHED : share->watched - (share->watched != 0));
        share->nanos += nanos;
        share->tokens -= nanos * WHOLE_CORE;
        share->allowance -= nanos * WHOLE_CORE;
        share->overdrawn = (u64)(share->tokens | share->allowance) >> 63;
        meter->reserve -= nanos * WHOLE_CORE;
    }
    return now;
}

INLINE void start_timing(struct meter *meter, u64 payer, u64 weight)
{
    meter->started = meter->payer ? settle(meter) : bpf_monotonic_time();
    meter->payer = payer;
    meter->weight = weight;
    meter->ended = 0;
}

INLINE void begin_packet(struct meter *meter)
{
    meter->dice = meter->dice * GOLDEN + 1;
    meter->sampled = hide(!(meter->dice >> (64 - SAMPLE_BITS)));
    if (SHARED(meter->sampled)) {
        start_timing(meter, NOBODY, 1 << SAMPLE_BITS);
    } else if (meter->payer) {
        settle(meter);
    }
}

/* Returns whether the tenant's packet goes on. The time from here is that tenant's. */
INLINE int admit(struct meter *meter, const struct tenant *terms, u64 tenant)
{
    struct share *share = &meter->shares[seat_of(tenant)];
    if (terms->guaranteed) {
        meter->mixed |= meter->last ^ tenant;
        meter->last = tenant;
        if (share->overdrawn && !refill(meter, share, terms)) {
            share->over_share++;
            meter->payer = hide(meter->payer == NOBODY ? REFUSED : meter->payer);
            return 0;
        }
        if (share->watched | meter->sampled) {
            start_timing(meter, tenant, hide(share->watched ? 1 : 1 << SAMPLE_BITS));
        } else if (meter->payer) {
            settle(meter);
        }
    }
    share->packets++;
    return 1;
}
