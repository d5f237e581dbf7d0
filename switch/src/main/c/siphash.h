/* SipHash-2-4. It reads byte by byte, because Linux refuses unaligned reads of the stack. */
#pragma once
#include "linux.h"

#define ROTATE(word, bits) ((word) << (bits) | (word) >> (64 - (bits)))

struct sip { u64 v0, v1, v2, v3; };

INLINE u64 little_endian(const u8 *bytes)
{
    u64 word = 0;
#pragma unroll
    for (int at = 0; at < 8; at++) {
        word = hide(word | (u64)SHARED(bytes[at]) << 8 * at);
    }
    return word;
}

INLINE void mix_twice(struct sip *state)
{
#pragma unroll
    for (int round = 0; round < 2; round++) {
        state->v0 += state->v1;
        state->v2 += state->v3;
        state->v1 = ROTATE(state->v1, 13) ^ state->v0;
        state->v3 = ROTATE(state->v3, 16) ^ state->v2;
        state->v0 = ROTATE(state->v0, 32) + state->v3;
        state->v2 += state->v1;
        state->v1 = ROTATE(state->v1, 17) ^ state->v2;
        state->v3 = ROTATE(state->v3, 21) ^ state->v0;
        state->v2 = ROTATE(state->v2, 32);
    }
}

INLINE void absorb(struct sip *state, u64 word)
{
    state->v3 ^= word;
    mix_twice(state);
    state->v0 ^= word;
}

FUNCTION siphash(const u8 *key, const u8 *bytes, u64 size)
{
    u64 low = little_endian(key), high = little_endian(key + 8), left = size, last = 0;
    struct sip state = { low ^ 0x736f6d6570736575, high ^ 0x646f72616e646f6d, low ^ 0x6c7967656e657261,
        high ^ 0x7465646279746573 };
#pragma nounroll
    for (; left >= 8; left -= 8, bytes += 8) {
        absorb(&state, little_endian(bytes));
    }
#pragma nounroll
    for (; left; left--) {
        last = last << 8 | SHARED(bytes[left - 1]);
    }
    absorb(&state, last | size << 56);
    state.v2 ^= 0xff;
    mix_twice(&state);
    mix_twice(&state);
    return state.v0 ^ state.v1 ^ state.v2 ^ state.v3;
}
