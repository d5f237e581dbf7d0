package org.oko.pipeline.classify;

import java.util.Arrays;
import java.util.Map;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;

/**
 * Part of a {@link Classifier}: either a short list of matches, or a hash table of smaller parts followed by the part
 * that holds the matches which did not fit its mask. Buckets are told apart by hash alone, because every match is
 * checked in full in the list where it ends up.
 */
final class TupleNode {
    private static final long MIX = 0x9e3779b97f4a7c15L;

    private final int bestRank;
    /** A list has, for each match, its rank and word count, then index, mask and value of each word. */
    private final long @Nullable [] list;
    /** A table has index and mask of each word that it hashes. */
    private final long[] mask;
    private final long[] hashes;
    private final @Nullable TupleNode[] buckets;
    private final int shift;
    private final @Nullable TupleNode rest;

    TupleNode(Match[] matches, int[] ranks) {
        long[] packed = new long[ranks.length * (1 + 3 * Field.KEY_WORDS)];
        int size = 0;
        for (int rank : ranks) {
            int header = size++;
            for (int word = Field.KEY_WORDS - 1; word >= 0; word--) {
                if (matches[rank].maskWord(word) != 0) {
                    packed[size++] = word;
                    packed[size++] = matches[rank].maskWord(word);
                    packed[size++] = matches[rank].valueWord(word);
                }
            }
            packed[header] = (long) rank << 32 | size;
        }
        bestRank = ranks.length == 0 ? Classifier.NONE : ranks[0];
        list = Arrays.copyOf(packed, size);
        mask = new long[0];
        hashes = new long[0];
        buckets = new TupleNode[0];
        shift = 0;
        rest = null;
    }

    TupleNode(int bestRank, long[] mask, Map<Long, TupleNode> parts, @Nullable TupleNode rest) {
        this.bestRank = bestRank;
        this.mask = mask;
        this.rest = rest;
        list = null;
        int capacity = Integer.highestOneBit(parts.size()) * 4;
        shift = Long.numberOfLeadingZeros(capacity - 1);
        hashes = new long[capacity];
        buckets = new TupleNode[capacity];
        parts.forEach((hash, part) -> {
            int slot = (int) (hash >>> shift);
            while (buckets[slot] != null) {
                slot = slot + 1 & capacity - 1;
            }
            hashes[slot] = hash;
            buckets[slot] = part;
        });
    }

    static long hash(long[] mask, long[] key) {
        long hash = 0;
        for (int at = 0; at < mask.length; at += 2) {
            long bits = key[(int) mask[at]] & mask[at + 1];
            hash = (hash ^ bits ^ (hash ^ bits) >>> 29) * MIX;
        }
        return hash;
    }

    /** Returns the lowest matching rank strictly between the bounds, or else the upper bound. */
    int find(long[] key, int after, int before) {
        int best = before;
        for (TupleNode node = this; node != null && node.bestRank < best; node = node.rest) {
            if (node.list != null) {
                return scan(node.list, key, after, best);
            }
            TupleNode bucket = node.bucket(key);
            if (bucket != null) {
                best = bucket.find(key, after, best);
            }
        }
        return best;
    }

    private @Nullable TupleNode bucket(long[] key) {
        long hash = hash(mask, key);
        int slot = (int) (hash >>> shift);
        while (hashes[slot] != hash && buckets[slot] != null) {
            slot = slot + 1 & buckets.length - 1;
        }
        return buckets[slot];
    }

    private static int scan(long[] list, long[] key, int after, int before) {
        int at = 0;
        while (at < list.length) {
            int rank = (int) (list[at] >>> 32);
            int end = (int) list[at];
            if (rank >= before) {
                break;
            }
            at++;
            while (at < end && (key[(int) list[at]] & list[at + 1]) == list[at + 2]) {
                at += 3;
            }
            if (at == end && rank > after) {
                return rank;
            }
            at = end;
        }
        return before;
    }
}
