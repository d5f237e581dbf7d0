package org.oko.bpf.map;

import java.util.List;

/** Bob Jenkins's lookup3 hash with zero seeds, which programs see through the hash helper and the sketches. */
public final class Lookup3 {
    public static final int INITIAL = 0xdeadbeef;
    public static final int BLOCK = 12;
    /** The rotation of each step that stirs a block in. */
    public static final List<Integer> MIX = List.of(4, 6, 8, 16, 19, 4);
    /** The rotation of each step after the last block. */
    public static final List<Integer> FINISH = List.of(14, 11, 25, 16, 4, 14, 24);

    private static final int[] MIX_STEPS = MIX.stream().mapToInt(Integer::intValue).toArray();
    private static final int[] FINISH_STEPS = FINISH.stream().mapToInt(Integer::intValue).toArray();

    private Lookup3() {
    }

    /** The primary hash in the low half, and the secondary one in the high half. */
    public static long hash(byte[] bytes, int from, int length) {
        int a = INITIAL + length;
        int b = a;
        int c = a;
        int end = from + length;
        for (int at = from; at < end; at += BLOCK) {
            a += word(bytes, at, end);
            b += word(bytes, at + 4, end);
            c += word(bytes, at + 8, end);
            if (end - at <= BLOCK) {
                return finish(a, b, c);
            }
            for (int rotation : MIX_STEPS) {
                // Each step works on the next word, so the names move round by one.
                int stirred = a - c ^ Integer.rotateLeft(c, rotation);
                a = b;
                b += c;
                c = stirred;
            }
        }
        return pair(c, b);
    }

    /** The column of an item in one row of a sketch, before it is reduced to the width. */
    public static int column(long hash, int row) {
        int primary = (int) hash;
        int secondary = (int) (hash >>> 32);
        return row == 1 ? secondary : primary + row * secondary;
    }

    private static long finish(int a, int b, int c) {
        int current = c;
        int next = a;
        int previous = b;
        for (int rotation : FINISH_STEPS) {
            int stirred = (current ^ previous) - Integer.rotateLeft(previous, rotation);
            current = next;
            next = previous;
            previous = stirred;
        }
        return pair(previous, next);
    }

    private static long pair(int low, int high) {
        return low & 0xffff_ffffL | (long) high << 32;
    }

    private static int word(byte[] bytes, int at, int end) {
        if (at + Integer.BYTES <= end) {
            return (int) Bytes.INTS.get(bytes, at);
        }
        int word = 0;
        for (int i = end - 1; i >= at; i--) {
            word = word << 8 | bytes[i] & 0xff;
        }
        return word;
    }
}
