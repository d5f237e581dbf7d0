package org.oko.packet;

import java.util.Arrays;

/**
 * Gathers ranges of one family in any order, each with a number, and flattens them to {@link Steps}. Where they
 * overlap, the one that starts last holds, and of those the shortest. For prefixes that is the longest match.
 */
final class Ranges {
    private static final int DIGIT_BITS = 11;
    private static final int DIGITS = 1 << DIGIT_BITS;

    private final int width;
    private final int stride;
    /** For each range its first address, its last and its number. */
    private int[] words = new int[0];
    private int count;

    Ranges(int width) {
        this.width = width;
        stride = 2 * width + 1;
    }

    int count() {
        return count;
    }

    void add(IpAddress first, IpAddress last, int value) {
        int at = reserve(value);
        put(at, first);
        put(at + width, last);
    }

    void addV4(int first, int last, int value) {
        int at = reserve(value);
        words[at] = first;
        words[at + 1] = last;
    }

    Steps flatten() {
        long[] order = new long[count];
        Arrays.setAll(order, index -> (long) index * stride);
        sort(order, 0, count, 0);
        Sweep sweep = new Sweep();
        for (long range : order) {
            sweep.open((int) range);
        }
        return sweep.finish();
    }

    private int reserve(int value) {
        int at = count++ * stride;
        if (at == words.length) {
            words = Arrays.copyOf(words, (count + count / 2 + 16) * stride);
        }
        words[at + 2 * width] = value;
        return at;
    }

    private void put(int at, IpAddress address) {
        for (int word = 0; word < width; word++) {
            int shift = (width - 1 - word) * Integer.SIZE;
            words[at + word] = (int) ((shift >= Long.SIZE ? address.high() : address.low()) >>> shift % Long.SIZE);
        }
    }

    /** Sorts by one word, held in the upper half beside the range's place, and then the ties by the next word. */
    private void sort(long[] order, int from, int to, int word) {
        int flip = word < width ? Integer.MIN_VALUE : Integer.MAX_VALUE;
        for (int index = from; index < to; index++) {
            int at = (int) order[index];
            order[index] = (long) (words[at + word] ^ flip) << Integer.SIZE | at;
        }
        if (to - from < DIGITS) {
            Arrays.sort(order, from, to);
        } else {
            radixSort(order, from, to);
        }
        for (int start = from, end = from + 1; word + 1 < 2 * width && end <= to; end++) {
            if (end == to || order[end] >> Integer.SIZE != order[start] >> Integer.SIZE) {
                if (end - start > 1) {
                    sort(order, start, end, word + 1);
                }
                start = end;
            }
        }
    }

    /** By the upper halves. For a million it takes a fifth of the time of {@link Arrays#sort}. */
    private static void radixSort(long[] order, int from, int to) {
        long[] source = Arrays.copyOfRange(order, from, to);
        distribute(source, order, from, Integer.SIZE);
        for (int shift = Integer.SIZE + DIGIT_BITS; shift < Long.SIZE; shift += DIGIT_BITS) {
            System.arraycopy(order, from, source, 0, source.length);
            distribute(source, order, from, shift);
        }
    }

    private static void distribute(long[] source, long[] target, int from, int shift) {
        int[] next = new int[DIGITS + 1];
        next[0] = from;
        for (long item : source) {
            next[digit(item, shift) + 1]++;
        }
        for (int digit = 0; digit < DIGITS; digit++) {
            next[digit + 1] += next[digit];
        }
        for (long item : source) {
            target[next[digit(item, shift)]++] = item;
        }
    }

    private static int digit(long item, int shift) {
        return (int) ((item ^ Long.MIN_VALUE) >>> shift) & DIGITS - 1;
    }

    /** Goes up the addresses with a stack of the open ranges, each of which ends before the one beneath it. */
    private final class Sweep {
        private final StepWriter out = new StepWriter(width, 2 * count);
        private final int[] after = new int[width];
        private int[] open = new int[16];
        private int depth;

        void open(int range) {
            while (depth > 0 && Steps.compare(words, open[depth - 1] + width, words, range, width) < 0) {
                close();
            }
            while (depth > 0 && Steps.compare(words, open[depth - 1] + width, words, range + width, width) <= 0) {
                depth--;
            }
            if (depth == open.length) {
                open = Arrays.copyOf(open, 2 * depth);
            }
            open[depth++] = range;
            out.add(words, range, words[range + 2 * width]);
        }

        Steps finish() {
            while (depth > 0) {
                close();
            }
            return out.finish();
        }

        private void close() {
            int last = open[--depth] + width;
            boolean carry = true;
            for (int word = width - 1; word >= 0; word--) {
                after[word] = words[last + word] + (carry ? 1 : 0);
                carry &= after[word] == 0;
            }
            if (!carry) {
                out.add(after, 0, depth == 0 ? 0 : words[open[depth - 1] + 2 * width]);
            }
        }
    }
}
