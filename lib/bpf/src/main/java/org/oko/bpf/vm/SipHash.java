package org.oko.bpf.vm;

import java.util.List;
import org.oko.bpf.map.Bytes;

/** SipHash-2-4, with a result of 64 bits. */
public final class SipHash {
    /** The four words of the state, before the halves of the key are mixed into them in turn. */
    public static final List<Long> INITIAL =
        List.of(0x736f6d6570736575L, 0x646f72616e646f6dL, 0x6c7967656e657261L, 0x7465646279746573L);

    private SipHash() {
    }

    static long hash(byte[] key, int keyStart, byte[] data, int start, int size) {
        long low = Bytes.get(key, keyStart, Long.BYTES);
        long high = Bytes.get(key, keyStart + Long.BYTES, Long.BYTES);
        long v0 = INITIAL.get(0) ^ low;
        long v1 = INITIAL.get(1) ^ high;
        long v2 = INITIAL.get(2) ^ low;
        long v3 = INITIAL.get(3) ^ high;
        int words = size / Long.BYTES + 1;
        for (int index = 0; index <= words; index++) {
            boolean finishing = index == words;
            long word = finishing ? 0 : word(data, start, size, index * Long.BYTES);
            v2 ^= finishing ? 0xff : 0;
            v3 ^= word;
            for (int rounds = finishing ? 4 : 2; rounds > 0; rounds--) {
                v0 += v1;
                v2 += v3;
                v1 = Long.rotateLeft(v1, 13) ^ v0;
                v3 = Long.rotateLeft(v3, 16) ^ v2;
                v0 = Long.rotateLeft(v0, 32) + v3;
                v2 += v1;
                v1 = Long.rotateLeft(v1, 17) ^ v2;
                v3 = Long.rotateLeft(v3, 21) ^ v0;
                v2 = Long.rotateLeft(v2, 32);
            }
            v0 ^= word;
        }
        return v0 ^ v1 ^ v2 ^ v3;
    }

    /** The last word has the bytes that are left, and the size on top. */
    private static long word(byte[] data, int start, int size, int at) {
        if (at + Long.BYTES <= size) {
            return Bytes.get(data, start + at, Long.BYTES);
        }
        long word = (long) size << 56;
        for (int i = 0; at + i < size; i++) {
            word |= (data[start + at + i] & 0xffL) << i * Byte.SIZE;
        }
        return word;
    }
}
