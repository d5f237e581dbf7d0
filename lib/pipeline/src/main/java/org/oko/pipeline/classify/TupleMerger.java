package org.oko.pipeline.classify;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;

/** Builds the nodes of a {@link Classifier}, choosing for each table a mask that many matches have in common. */
final class TupleMerger {
    /** Up to here, comparing each match is cheaper than hashing. */
    private static final int LIST_SIZE = 6;
    private static final int KEY_BITS = Field.KEY_WORDS * Long.SIZE;

    private final Match[] matches;

    TupleMerger(Match[] matches) {
        this.matches = matches;
    }

    /** The ranks must be ascending. */
    TupleNode build(int[] ranks) {
        int[] shared = ranks.length <= LIST_SIZE ? new int[0] : chooseShared(ranks);
        if (shared.length == 0) {
            return new TupleNode(matches, ranks);
        }
        long[] mask = commonMask(shared);
        Map<Long, List<Integer>> groups = new HashMap<>();
        long[] values = FlowKey.create();
        for (int rank : shared) {
            Arrays.setAll(values, matches[rank]::valueWord);
            groups.computeIfAbsent(TupleNode.hash(mask, values), hash -> new ArrayList<>()).add(rank);
        }
        if (groups.size() == 1) {
            return new TupleNode(matches, ranks);
        }
        Map<Long, TupleNode> parts = new HashMap<>();
        groups.forEach((hash, group) -> parts.put(hash, build(group.stream().mapToInt(Integer::intValue).toArray())));
        int[] others = Arrays.stream(ranks).filter(rank -> Arrays.binarySearch(shared, rank) < 0).toArray();
        return new TupleNode(ranks[0], mask, parts, others.length == 0 ? null : build(others));
    }

    /**
     * Picks the matches for one table: those that look at the bit which best tells matches apart. Weighing a bit by how
     * many matches look at it keeps the chain of tables short, and by how evenly it splits them keeps the tree low.
     */
    private int[] chooseShared(int[] ranks) {
        int[] looking = new int[KEY_BITS];
        int[] set = new int[KEY_BITS];
        for (int rank : ranks) {
            for (int word = 0; word < Field.KEY_WORDS; word++) {
                count(looking, word, matches[rank].maskWord(word));
                count(set, word, matches[rank].valueWord(word));
            }
        }
        int best = -1;
        double bestScore = 0;
        for (int bit = 0; bit < KEY_BITS; bit++) {
            double minority = Math.min(set[bit], looking[bit] - set[bit]);
            double score = minority == 0 ? 0 : looking[bit] * Math.pow(minority / looking[bit], 0.125);
            if (score > bestScore) {
                best = bit;
                bestScore = score;
            }
        }
        int word = best / Long.SIZE;
        long bit = 1L << best;
        return best < 0 ? new int[0]
            : Arrays.stream(ranks).filter(rank -> (matches[rank].maskWord(word) & bit) != 0).toArray();
    }

    private static void count(int[] counts, int word, long bits) {
        for (long rest = bits; rest != 0; rest &= rest - 1) {
            counts[word * Long.SIZE + Long.numberOfTrailingZeros(rest)]++;
        }
    }

    /** The bits that all these matches look at, in the words where they do not all agree. */
    private long[] commonMask(int[] ranks) {
        return IntStream.range(0, Field.KEY_WORDS).boxed().flatMapToLong(word -> {
            long common = -1L;
            long differing = 0;
            for (int rank : ranks) {
                common &= matches[rank].maskWord(word);
                differing |= matches[rank].valueWord(word) ^ matches[ranks[0]].valueWord(word);
            }
            return (common & differing) == 0 ? LongStream.empty() : LongStream.of(word, common);
        }).toArray();
    }
}
