/*
 * Runs Dapper's bytecode as machine code, for NativeRunner. The build translates the verified object into program.h,
 * which declares the maps and execute(). This file has the maps and the helpers, which answer as those of lib/bpf do.
 */
#include <jni.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16 __attribute__((aligned(1)));
typedef uint32_t u32 __attribute__((aligned(1)));
typedef uint64_t u64 __attribute__((aligned(1)));

#define INLINE static inline __attribute__((always_inline))
#define EXPORT(type, name) JNIEXPORT type JNICALL Java_org_oko_dapper_core_offline_NativeRunner_##name

#define OUT_OF_RANGE -5
#define FULL -4
#define ABSENT -4
/* How many entries an insert looks at to find an expired one. */
#define SWEEP 4
#define SWEEP_WHEN_FULL 64

enum type { ARRAY, EXPIRING_HASH, QUEUE };

struct shape {
    enum type type;
    uint32_t key_size, value_size, capacity;
};

/* Slots count from 1, so that fresh memory is an empty table. It costs nothing until it is touched. */
struct map {
    u8 *values, *keys, *occupied;
    uint32_t *buckets, *next;
    uint32_t used, free, hand;
};

struct machine {
    u64 now, secret;
    struct map maps[];
};

/* The shape is a constant at each call, so each helper shrinks to the code for that map. */
#define MAP struct machine *machine, struct map *map, const struct shape shape
#define SAME_MAP machine, map, shape

INLINE u8 *value_at(MAP, uint32_t slot)
{
    return map->values + (size_t)(slot - 1) * shape.value_size;
}

INLINE u8 *key_at(MAP, uint32_t slot)
{
    return map->keys + (size_t)(slot - 1) * shape.key_size;
}

INLINE int is_alive(MAP, uint32_t slot)
{
    return *(u64 *)value_at(SAME_MAP, slot) > machine->now;
}

INLINE u64 word_of(const struct shape shape, const u8 *key, uint32_t at)
{
    u64 word = 0;
    memcpy(&word, key + at, shape.key_size - at < 8 ? shape.key_size - at : 8);
    return word;
}

INLINE int differs(const struct shape shape, const u8 *one, const u8 *other)
{
    u64 bits = 0;
    for (uint32_t at = 0; at < shape.key_size; at += 8) {
        bits |= word_of(shape, one, at) ^ word_of(shape, other, at);
    }
    return bits != 0;
}

/* What points to the key's slot, or the end of its bucket's chain. */
INLINE uint32_t *link_to(MAP, const u8 *key)
{
    u64 hash = machine->secret;
    for (uint32_t at = 0; at < shape.key_size; at += 8) {
        __uint128_t product = (__uint128_t)(hash ^ word_of(shape, key, at)) * 0x9e3779b97f4a7c15;
        hash = product ^ product >> 64;
    }
    uint32_t *link = &map->buckets[hash % shape.capacity];
    while (*link && differs(shape, key_at(SAME_MAP, *link), key)) {
        link = &map->next[*link];
    }
    return link;
}

INLINE void release(MAP, uint32_t *link)
{
    uint32_t slot = *link;
    *link = map->next[slot];
    map->next[slot] = map->free;
    map->free = slot;
    map->occupied[slot] = 0;
}

static uint32_t allocate(MAP)
{
    for (int left = map->used < shape.capacity ? SWEEP : SWEEP_WHEN_FULL; left && map->used && !map->free; left--) {
        map->hand = map->hand % map->used + 1;
        if (!is_alive(SAME_MAP, map->hand)) {
            release(SAME_MAP, link_to(SAME_MAP, key_at(SAME_MAP, map->hand)));
        }
    }
    uint32_t slot = map->free;
    if (slot) {
        map->free = map->next[slot];
        return slot;
    }
    return map->used < shape.capacity ? ++map->used : 0;
}

INLINE u64 map_lookup(MAP, u64 key)
{
    if (shape.type == ARRAY) {
        return *(u64 *)key < shape.capacity ? (u64)value_at(SAME_MAP, *(u64 *)key + 1) : 0;
    }
    uint32_t slot = *link_to(SAME_MAP, (u8 *)key);
    return slot && is_alive(SAME_MAP, slot) ? (u64)value_at(SAME_MAP, slot) : 0;
}

static u64 map_update(MAP, u64 key, u64 value)
{
    if (shape.type == ARRAY && *(u64 *)key >= shape.capacity) {
        return OUT_OF_RANGE;
    }
    uint32_t slot = shape.type == ARRAY ? *(u64 *)key + 1 : *link_to(SAME_MAP, (u8 *)key);
    if (!slot) {
        if (!(slot = allocate(SAME_MAP))) {
            return FULL;
        }
        memmove(key_at(SAME_MAP, slot), (u8 *)key, shape.key_size);
        map->next[slot] = 0;
        map->occupied[slot] = 1;
        *link_to(SAME_MAP, (u8 *)key) = slot;
    }
    memmove(value_at(SAME_MAP, slot), (u8 *)value, shape.value_size);
    return 0;
}

static u64 map_delete(MAP, u64 key)
{
    uint32_t *link = link_to(SAME_MAP, (u8 *)key);
    if (!*link) {
        return ABSENT;
    }
    int was_alive = is_alive(SAME_MAP, *link);
    release(SAME_MAP, link);
    return was_alive ? 0 : ABSENT;
}

static u64 map_add(MAP, u64 value)
{
    if (map->used == shape.capacity) {
        return FULL;
    }
    memmove(value_at(SAME_MAP, ++map->used), (u8 *)value, shape.value_size);
    return 0;
}

#include "program.h"

#define MAPS (sizeof shapes / sizeof *shapes)
#define MAP_OF(handle, id) (struct machine *)handle, &((struct machine *)handle)->maps[id], shapes[id]

EXPORT(jlong, checksum)(JNIEnv *env, jclass class)
{
    return OBJECT_CHECKSUM;
}

EXPORT(void, destroy)(JNIEnv *env, jclass class, jlong handle)
{
    struct machine *machine = (struct machine *)handle;
    for (struct map *map = machine->maps; map < machine->maps + MAPS; map++) {
        free(map->values);
        free(map->keys);
        free(map->occupied);
        free(map->buckets);
        free(map->next);
    }
    free(machine);
}

EXPORT(jlong, create)(JNIEnv *env, jclass class, jlong secret)
{
    struct machine *machine = calloc(1, sizeof *machine + MAPS * sizeof(struct map));
    for (size_t id = 0; machine && id < MAPS; id++) {
        struct map *map = &machine->maps[id];
        size_t slots = shapes[id].capacity + 1;
        machine->secret = secret;
        map->used = shapes[id].type == ARRAY ? shapes[id].capacity : 0;
        if (!(map->values = calloc(slots, shapes[id].value_size)) || (shapes[id].type == EXPIRING_HASH
                && !((map->keys = calloc(slots, shapes[id].key_size)) && (map->occupied = calloc(slots, 1))
                    && (map->buckets = calloc(slots, 4)) && (map->next = calloc(slots, 4))))) {
            Java_org_oko_dapper_core_offline_NativeRunner_destroy(env, class, (jlong)machine);
            machine = 0;
        }
    }
    return (jlong)machine;
}

/* Returns where to go on, or -1 for a frame that lies outside its array. */
EXPORT(jint, execute)(JNIEnv *env, jclass class, jlong handle, jbyteArray frames, jintArray offsets, jintArray lengths,
                      jlongArray times, jint next, jint end)
{
    struct machine *machine = (struct machine *)handle;
    jint size = (*env)->GetArrayLength(env, frames);
    u8 *bytes = (*env)->GetPrimitiveArrayCritical(env, frames, 0);
    jint *offset = (*env)->GetPrimitiveArrayCritical(env, offsets, 0);
    jint *length = (*env)->GetPrimitiveArrayCritical(env, lengths, 0);
    jlong *time = (*env)->GetPrimitiveArrayCritical(env, times, 0);
    for (u64 result = 0; next < end && result != 1; next++) {
        if (offset[next] < 0 || length[next] < 0 || length[next] > size - offset[next]) {
            next = -1;
            break;
        }
        machine->now = time[next];
        result = execute(machine, (u64)(bytes + offset[next]), length[next] < MAX_FRAME ? length[next] : MAX_FRAME);
    }
    (*env)->ReleasePrimitiveArrayCritical(env, times, time, JNI_ABORT);
    (*env)->ReleasePrimitiveArrayCritical(env, lengths, length, JNI_ABORT);
    (*env)->ReleasePrimitiveArrayCritical(env, offsets, offset, JNI_ABORT);
    (*env)->ReleasePrimitiveArrayCritical(env, frames, bytes, JNI_ABORT);
    return next;
}

EXPORT(void, update)(JNIEnv *env, jclass class, jlong handle, jint id, jbyteArray key, jbyteArray value)
{
    jbyte key_bytes[shapes[id].key_size], value_bytes[shapes[id].value_size];
    (*env)->GetByteArrayRegion(env, key, 0, sizeof key_bytes, key_bytes);
    (*env)->GetByteArrayRegion(env, value, 0, sizeof value_bytes, value_bytes);
    map_update(MAP_OF(handle, id), (u64)key_bytes, (u64)value_bytes);
}

/* Copies the first value after a slot, and returns its slot, or 0 if there is none. */
EXPORT(jint, copyNext)(JNIEnv *env, jclass class, jlong handle, jint id, jint after, jbyteArray value)
{
    struct map *map = &((struct machine *)handle)->maps[id];
    for (uint32_t slot = after + 1; slot <= map->used; slot++) {
        if (shapes[id].type != EXPIRING_HASH || (map->occupied[slot] && is_alive(MAP_OF(handle, id), slot))) {
            jbyte *bytes = (jbyte *)value_at(MAP_OF(handle, id), slot);
            (*env)->SetByteArrayRegion(env, value, 0, shapes[id].value_size, bytes);
            return slot;
        }
    }
    return 0;
}

EXPORT(void, empty)(JNIEnv *env, jclass class, jlong handle, jint queue)
{
    ((struct machine *)handle)->maps[queue].used = 0;
}
