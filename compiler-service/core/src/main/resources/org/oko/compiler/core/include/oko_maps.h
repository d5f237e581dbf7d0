/* Maps and the switch's helper functions. Include "oko.h" instead of this file. */
#pragma once

#include "oko_base.h"

/*
 * A map is 20 bytes to the switch. The empty arrays take no room: they put the key and value types into the
 * object's type information, from which the controller learns the names and types of the fields.
 */
#define OKO_MAP_(name, kind, key_bytes, value_bytes, entries, hashes, members) \
    struct __attribute__((packed, aligned(4))) { \
        u32 type, key_size, value_size, max_entries, hash_functions; \
        members \
    } name = { kind, key_bytes, value_bytes, entries, hashes }

#define OKO_KEYED_MAP_(name, kind, key_type, value_type, entries) \
    OKO_MAP_(name, kind, sizeof(key_type), sizeof(value_type), entries, 0, key_type key[0]; value_type value[0];)

/* Zeroed values at the u64 keys 0 to entries - 1. The upstream switch cannot dump one. */
#define OKO_ARRAY(name, value_type, entries) OKO_KEYED_MAP_(name, 1, u64, value_type, entries)

/* A set with false positives: oko_add() an element, and oko_estimate() says whether it was added. */
#define OKO_BLOOM_FILTER(name, element_type, entries, hashes) \
    OKO_MAP_(name, 2, sizeof(element_type), sizeof(element_type), entries, hashes, \
             element_type key[0]; element_type value[0];)

/* A count-min sketch: oko_add() an element, and oko_estimate() says at least how often it was added. */
#define OKO_COUNT_MIN(name, element_type, columns, hashes) \
    OKO_MAP_(name, 3, sizeof(element_type), sizeof(element_type), columns, hashes, \
             element_type key[0]; element_type value[0];)

/* A hash table. Padding inside a key counts, so give keys none, or clear them with oko_zero(). */
#define OKO_HASH(name, key_type, value_type, entries) OKO_KEYED_MAP_(name, 4, key_type, value_type, entries)

#ifndef OKO_UPSTREAM
/* A hash table whose values start with a u64 deadline on the clock of oko_now(). Past it the entry is gone. */
#define OKO_EXPIRING_HASH(name, key_type, value_type, entries) OKO_KEYED_MAP_(name, 5, key_type, value_type, entries)

/* Records for the controller: oko_add() pushes one, and fails when the queue is full. */
#define OKO_QUEUE(name, record_type, entries) \
    OKO_MAP_(name, 6, 0, sizeof(record_type), entries, 0, record_type value[0];)

/* How the controller lists a prefix, beside its address. */
struct oko_prefix { u32 value, length; };

/*
 * IPv4 and IPv6 prefixes with a value each, which the controller gives and oko_prefix_value() searches. The map takes
 * only the memory that its contents need, so there is seldom a reason to allow fewer than OKO_MAX_PREFIXES.
 */
#define OKO_PREFIX_MAP(name, prefixes) \
    OKO_MAP_(name, 7, sizeof(oko_ip), sizeof(struct oko_prefix), prefixes, 0, \
             oko_ip key[0]; const struct oko_prefix value[0];)
#define OKO_MAX_PREFIXES (1 << 22)
#else
#define OKO_PREFIX_MAP(name, prefixes) _Static_assert(0, "upstream Oko has no prefix maps")
#endif

static void *(*const oko_helper_lookup)(void *map, const void *key) = (void *)1;
static s32 (*const oko_helper_update)(void *map, const void *key, const void *value) = (void *)2;
static s32 (*const oko_helper_delete)(void *map, const void *key) = (void *)3;
static s32 (*const oko_helper_add)(void *map, const void *value) = (void *)4;
/* Nanoseconds on the switch's clock. */
static u64 (*const oko_now)(void) = (void *)5;
/* Jenkins' lookup3 hash of a constant number of bytes, at least 8. */
static u32 (*const oko_hash)(const void *bytes, u64 size) = (void *)6;
static void (*const oko_helper_printf)(const char *format, ...) = (void *)7;

/* Makes a pointer to the wrong type a compile error. */
#define OKO_AS_(member, pointer) ({ const __typeof__((member)[0]) *oko_typed_ = (pointer); oko_typed_; })

OKO_INLINE void *oko_lookup_(void *map, const void *key)
{
    void *found = oko_helper_lookup(map, key);
#ifdef OKO_UPSTREAM
    /* That verifier trusts only copies made after the test for null, and clang likes to spill before it. */
    if (found) {
        void *tested;
        asm volatile("%0 = %1" : "=&r"(tested) : "r"(found));
        __builtin_assume(tested != 0);
        return tested;
    }
#endif
    return found;
}

/* A pointer to the value, which may be written, or 0. Test it before use. */
#define oko_lookup(map, k) ((__typeof__((map).value[0]) *)oko_lookup_(&(map), OKO_AS_((map).key, k)))

/* For a Bloom filter, non-zero if the element may be present; for a sketch, its count. */
#define oko_estimate(map, element) ({ \
    u32 *oko_found_ = oko_lookup_(&(map), OKO_AS_((map).key, element)); \
    oko_found_ ? *oko_found_ : 0; })

/* The value of the longest prefix that holds the oko_ip, or 0. One packet never sees two versions of the contents. */
#define oko_prefix_value(map, address) ({ \
    const struct oko_prefix *oko_longest_ = oko_lookup(map, address); \
    oko_longest_ ? oko_longest_->value : 0; })

/* These three return 0 on success. An insert into a full map fails. */
#define oko_update(map, k, v) oko_helper_update(&(map), OKO_AS_((map).key, k), OKO_AS_((map).value, v))
#define oko_delete(map, k) oko_helper_delete(&(map), OKO_AS_((map).key, k))
#define oko_add(map, v) oko_helper_add(&(map), OKO_AS_((map).value, v))

/* Writes to the switch's log, with up to four integer arguments. */
#define oko_printf(format, ...) ({ char oko_format_[] = format; oko_helper_printf(oko_format_, ##__VA_ARGS__); })

/* Clears a variable, its padding included. */
#define oko_zero(variable) __builtin_memset(&(variable), 0, sizeof(variable))

/* Adds to a counter in a map value, atomically where the program can run on several CPUs. */
OKO_INLINE void oko_count(u64 *counter, u64 amount)
{
#ifdef OKO_UPSTREAM
    *counter += amount;
#else
    __sync_fetch_and_add(counter, amount);
#endif
}

#ifndef OKO_UPSTREAM
/* The two instructions are given as bytes, because clang 14 cannot assemble what it writes for them. */

/* Atomically sets a word of a map value, and returns what it held. */
OKO_INLINE u64 oko_swap(u64 *word, u64 value)
{
    register u64 *address asm("r1") = word;
    register u64 held asm("r2") = value;
    asm volatile(".byte 0xdb, 0x21, 0, 0, 0xe1, 0, 0, 0" : "+r"(held) : "r"(address) : "memory");
    return held;
}

/* The same, but only if it holds `expected`. */
OKO_INLINE u64 oko_swap_if(u64 *word, u64 expected, u64 value)
{
    register u64 held asm("r0") = expected;
    register u64 *address asm("r1") = word;
    register u64 wanted asm("r2") = value;
    asm volatile(".byte 0xdb, 0x21, 0, 0, 0xf1, 0, 0, 0" : "+r"(held) : "r"(address), "r"(wanted) : "memory");
    return held;
}
#endif
