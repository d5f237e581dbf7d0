/* Types, verdicts, constants and arithmetic without branches. Include "oko.h" instead of this file. */
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char s8;
typedef short s16;
typedef int s32;
typedef long long s64;

/* The controller shows and reads map fields of these types by their meaning. All are in network byte order. */
typedef u16 oko_be16;
typedef u32 oko_be32;
typedef u32 oko_ipv4_addr;
typedef oko_ipv4_addr oko_ipv4;
typedef struct oko_mac_addr { u8 bytes[6]; } oko_mac;
typedef struct oko_ipv6_addr { u64 words[2]; } oko_ipv6;
/* An address of either family. IPv4 is kept as ::ffff:a.b.c.d. */
typedef struct oko_ip_addr { u64 words[2]; } oko_ip;

/* What entry() returns. With OKO_NO_MATCH the switch goes on to rules of lower priority. */
#define OKO_NO_MATCH 0
#define OKO_MATCH 1

/* Programs cannot call functions, so declare each of yours with this. */
#define OKO_INLINE static inline __attribute__((always_inline, unused))

/* Put before a loop with a constant bound: the upstream switch takes no loops, so there it is unrolled. */
#ifdef OKO_UPSTREAM
#define OKO_LOOP _Pragma("clang loop unroll(full)")
#else
#define OKO_LOOP _Pragma("clang loop unroll(disable)")
#endif

#define oko_ntohs(x) ((u16)__builtin_bswap16(x))
#define oko_ntohl(x) ((u32)__builtin_bswap32(x))
#define oko_htons(x) oko_ntohs(x)
#define oko_htonl(x) oko_ntohl(x)

/* Returns the value, and hides from the optimiser what it is. */
OKO_INLINE u64 oko_opaque(u64 value)
{
    asm("" : "+r"(value));
    return value;
}

/* Has a variable computed here. In a long unrolled loop clang otherwise puts work off until the stack overflows. */
#ifdef OKO_UPSTREAM
#define OKO_SETTLE(variable) asm volatile("" : "+r"(variable))
#else
#define OKO_SETTLE(variable) ((void)0)
#endif

/* A 64-bit literal. The upstream verifier refuses arithmetic on a literal of 0x80000000 or more. */
#ifdef OKO_UPSTREAM
#define OKO_U64(x) \
    (oko_opaque(oko_opaque((u64)(x) >> 44) << 22 | ((u64)(x) >> 22 & 0x3fffff)) << 22 | ((u64)(x) & 0x3fffff))
#else
#define OKO_U64(x) ((u64)(x))
#endif

/*
 * Comparisons that yield 1 or 0, for operands below 2^63. The upstream verifier walks every path, so each `if`
 * whose arms meet again doubles its work; for that target these are arithmetic.
 */
OKO_INLINE u64 oko_less(u64 a, u64 b)
{
#ifdef OKO_UPSTREAM
    return oko_opaque(oko_opaque(a - b) >> 63);
#else
    return a < b;
#endif
}

OKO_INLINE u64 oko_equal(u64 a, u64 b)
{
    return oko_less(a ^ b, 1);
}

/* 1 if any of the 64 bits is set, else 0. */
OKO_INLINE u64 oko_any(u64 value)
{
#ifdef OKO_UPSTREAM
    return oko_opaque(oko_opaque(value | oko_opaque(-value)) >> 63);
#else
    return value != 0;
#endif
}

/* `condition ? a : b`, where the condition is exactly 1 or 0. */
OKO_INLINE u64 oko_select(u64 condition, u64 a, u64 b)
{
#ifdef OKO_UPSTREAM
    return b ^ ((a ^ b) & oko_opaque(-oko_opaque(condition)));
#else
    return condition ? a : b;
#endif
}

OKO_INLINE u64 oko_min(u64 a, u64 b)
{
    return oko_select(oko_less(a, b), a, b);
}

OKO_INLINE u64 oko_max(u64 a, u64 b)
{
    return oko_select(oko_less(a, b), b, a);
}

/* The upstream switch can fail a division by a literal, so the divisor goes through a register. */
OKO_INLINE u64 oko_divide(u64 dividend, u64 divisor)
{
    return dividend / oko_opaque(divisor);
}

OKO_INLINE u64 oko_remainder(u64 dividend, u64 divisor)
{
    return dividend % oko_opaque(divisor);
}

OKO_INLINE u64 oko_ip_equal(oko_ip a, oko_ip b)
{
    return oko_any((a.words[0] ^ b.words[0]) | (a.words[1] ^ b.words[1])) ^ 1;
}

/* Whether the address is in fe80::/10. */
#define oko_is_link_local(address) (((address).words[0] & 0xc0ff) == 0x80fe)

OKO_INLINE oko_ip oko_ip_from_ipv4(oko_ipv4 address)
{
    return (oko_ip){ { 0, (u64)address << 32 | oko_opaque(0xffff) << 16 } };
}
