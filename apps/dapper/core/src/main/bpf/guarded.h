/*
 * Conditional updates that read the same for both targets. The upstream verifier walks every path, so there a WHEN
 * block always runs, and SET and ADD keep the old value unless the conditions around them hold. Inside a block,
 * change state only through those two. Conditions are exactly 1 or 0.
 */
#pragma once

#include "oko.h"

#ifdef OKO_UPSTREAM
static const u64 guard = 1;
#define WHEN(condition) for (u64 inner_ = guard & (condition), guard = inner_, once_ = 1; once_; once_ = 0)
/* The barrier makes clang finish each update before it starts the next, which keeps the stack small. */
#define SET(field, value) ({ (field) = oko_select(guard, (value), (field)); asm volatile("" ::: "memory"); })
#define ADD(field, value) ({ (field) += (value) * oko_opaque(guard); asm volatile("" ::: "memory"); })
/* For a plain `if` around code that changes nothing unless the condition holds, and is only quicker skipped. */
#define ENTERED(condition) 1
#define AND &
#define OR |
#define NOT(condition) ((u64)(condition) ^ 1)
#define LOW32(value) (oko_opaque((u64)(value) << 32) >> 32)
#define SIGN32(value) oko_opaque(oko_opaque((u64)(value) << 32) >> 63)
#else
#define WHEN(condition) if (condition)
#define SET(field, value) ((field) = (value))
#define ADD(field, value) ((field) += (value))
#define ENTERED(condition) (condition)
#define AND &&
#define OR ||
#define NOT(condition) (!(condition))
#define LOW32(value) ((u64)(u32)(value))
#define SIGN32(value) ((u64)(value) >> 31 & 1)
#endif

/* Sequence numbers, time stamps and ticks all wrap at 2^32. */
OKO_INLINE u64 before(u64 a, u64 b)
{
    return SIGN32(a - b);
}

OKO_INLINE u64 since(u64 later, u64 earlier)
{
    return LOW32(later - earlier);
}

/* How far `a` is past `b`, or 0. */
OKO_INLINE u64 ahead(u64 a, u64 b)
{
    return oko_select(before(a, b), 0, since(a, b));
}

/* `a - b`, but not below 0. */
OKO_INLINE u64 excess(u64 a, u64 b)
{
    return oko_select(oko_less(a, b), 0, a - b);
}

/* The smaller of two values of which 0 means unknown. */
OKO_INLINE u64 lowest(u64 known, u64 value)
{
    return oko_select(oko_any(known) AND (oko_less(known, value) OR NOT(oko_any(value))), known, value);
}
