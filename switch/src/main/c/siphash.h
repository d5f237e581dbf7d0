/* SipHash-2-4. It reads byte by byte, because Linux refuses unaligned reads of the stack. */
#pragma once
#include "linux.h"

#define ROTATE(word, bits) ((word) << (bits) | (word) >> (64 - (bits)))

INLINE u64 little_endian(const u8 *bytes, u64 count)
{
    u64 word = 0;
#pragma nounroll
    for (u64 left = count; left; left--) {
        word = word << 8 | SHARED(bytes[left - 1]);
    }
    return word;
}

FUNCTION siphash(const u8 *key, const u8 *bytes, u64 size)
{
    u64 low = little_endian(key, 8), high = little_endian(key + 8, 8);
    u64 v0 = low ^ 0x736f6d6570736575, v1 = high ^ 0x646f72616e646f6d;
    u64 v2 = low ^ 0x6c7967656e657261, v3 = high ^ 0x7465646279746573;
#pragma nounroll
    for (long left = size; left >= -8; left -= 8) {
        /* The last word has the bytes that are left, and the size on top. One more pass finishes. */
        int finishing = left < 0;
        u64 word = finishing ? 0 : left >= 8 ? little_endian(bytes, 8) : little_endian(bytes, left) | size << 56;
        v2 ^= finishing ? 0xff : 0;
        v3 ^= word;
#pragma nounroll
        for (int rounds = finishing ? 4 : 2; rounds; rounds--) {
            v0 += v1;
            v2 += v3;
            v1 = ROTATE(v1, 13) ^ v0;
            v3 = ROTATE(v3, 16) ^ v2;
            v0 = ROTATE(v0, 32) + v3;
            v2 += v1;
            v1 = ROTATE(v1, 17) ^ v2;
            v3 = ROTATE(v3, 21) ^ v0;
            v2 = ROTATE(v2, 32);
        }
        v0 ^= word;
        bytes += 8;
    }
    return v0 ^ v1 ^ v2 ^ v3;
}
