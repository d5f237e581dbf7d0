package org.oko.packet;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;

/**
 * A number for every address of one family, as the addresses at which it changes. A step is the words of its address,
 * the highest first, and then the number that holds up to the next step. Before the first step it is 0. Addresses
 * ascend and neighbours differ in their numbers, so equal contents have equal words.
 */
final class Steps {
    static final int V4_WIDTH = 1;
    static final int V6_WIDTH = 4;
    static final Steps NO_V4 = new Steps(V4_WIDTH, new int[0]);
    static final Steps NO_V6 = new Steps(V6_WIDTH, new int[0]);

    private static final long WORD = 0xffff_ffffL;
    private static final long MAPPED = 0xffffL << Integer.SIZE;

    /** Takes a prefix without an object being made for it. */
    interface BlockVisitor {
        void visit(long high, long low, int hostBits);
    }

    /** The words of an address. */
    final int width;
    final int[] words;

    Steps(int width, int[] words) {
        this.width = width;
        this.words = words;
    }

    static int compare(int[] one, int oneAt, int[] other, int otherAt, int width) {
        int word = 0;
        while (word < width - 1 && one[oneAt + word] == other[otherAt + word]) {
            word++;
        }
        return Integer.compareUnsigned(one[oneAt + word], other[otherAt + word]);
    }

    int count() {
        return words.length / (width + 1);
    }

    IntBuffer view() {
        return IntBuffer.wrap(words).asReadOnlyBuffer();
    }

    /** Step -1 is the stretch before the first. */
    int value(int step) {
        return step < 0 ? 0 : words[step * (width + 1) + width];
    }

    /** The step that holds for an address, or -1. */
    int find(long high, long low) {
        int below = -1;
        for (int above = count(); above - below > 1;) {
            int middle = below + above >>> 1;
            long other = high(middle);
            if (other == high ? Long.compareUnsigned(low(middle), low) <= 0 : Long.compareUnsigned(other, high) < 0) {
                below = middle;
            } else {
                above = middle;
            }
        }
        return below;
    }

    /** Visits the fewest prefixes that make up the stretch of a step, unless its number is 0. */
    void blocks(int step, BlockVisitor visitor) {
        if (value(step) == 0) {
            return;
        }
        long lastHigh = width == V4_WIDTH ? 0 : -1;
        long lastLow = width == V4_WIDTH ? MAPPED | WORD : -1;
        if (step + 1 < count()) {
            lastLow = low(step + 1) - 1;
            lastHigh = high(step + 1) - (lastLow == -1 ? 1 : 0);
        }
        long high = high(step);
        long low = low(step);
        while (true) {
            int differing = high == lastHigh ? Long.SIZE - Long.numberOfLeadingZeros(low ^ lastLow)
                : 2 * Long.SIZE - Long.numberOfLeadingZeros(high ^ lastHigh);
            int bits = Math.min(differing, trailingZeros(high, low));
            if (bits == differing && trailingZeros(~lastHigh, ~lastLow) < bits) {
                bits--;
            }
            // The mapped addresses belong to IPv4, so an IPv6 stretch that runs across them does not hold them.
            if (width == V4_WIDTH || high != 0 || (low & ~WORD) != MAPPED) {
                visitor.visit(high, low, bits);
            }
            high |= ones(bits - Long.SIZE);
            low |= ones(bits);
            if (high == lastHigh && low == lastLow) {
                return;
            }
            low++;
            high += low == 0 ? 1 : 0;
        }
    }

    Steps combine(Steps other, IntBinaryOperator operator) {
        int[] theirs = other.words;
        int most = count() + other.count() + 1;
        // Much the same steps often cancel out, as in a difference.
        StepWriter out = new StepWriter(width, Math.min(most, 2 * Math.abs(count() - other.count())));
        out.add(new int[width], 0, operator.applyAsInt(0, 0));
        int left = 0;
        int right = 0;
        for (int here = 0, there = 0; here < words.length || there < theirs.length;) {
            int order = here == words.length ? 1 : there == theirs.length ? -1
                : compare(words, here, theirs, there, width);
            int[] key = order <= 0 ? words : theirs;
            int keyAt = order <= 0 ? here : there;
            if (order <= 0) {
                left = words[here + width];
                here += width + 1;
            }
            if (order >= 0) {
                right = theirs[there + width];
                there += width + 1;
            }
            out.add(key, keyAt, operator.applyAsInt(left, right));
        }
        return out.finish();
    }

    boolean sameAs(Steps other) {
        return Arrays.equals(words, other.words);
    }

    private long high(int step) {
        return width == V4_WIDTH ? 0 : pair(step * (V6_WIDTH + 1));
    }

    private long low(int step) {
        return width == V4_WIDTH ? MAPPED | words[step * (V4_WIDTH + 1)] & WORD : pair(step * (V6_WIDTH + 1) + 2);
    }

    private long pair(int at) {
        return (long) words[at] << Integer.SIZE | words[at + 1] & WORD;
    }

    private static int trailingZeros(long high, long low) {
        return low != 0 ? Long.numberOfTrailingZeros(low) : Long.SIZE + Long.numberOfTrailingZeros(high);
    }

    private static long ones(int count) {
        return count <= 0 ? 0 : -1L >>> Long.SIZE - Math.min(count, Long.SIZE);
    }
}
