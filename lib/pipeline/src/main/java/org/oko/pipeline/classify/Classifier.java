package org.oko.pipeline.classify;

import java.util.List;
import java.util.stream.IntStream;
import org.oko.pipeline.Match;

/**
 * Finds the matches that a flow key satisfies, best first. Immutable. A match's <em>rank</em> is its index in the list
 * that the classifier was built from.
 *
 * <p>It is a tuple-space search with merged tuples. Plain tuple-space search has a hash table for each distinct mask,
 * and a firewall's prefixes and port ranges make hundreds of those. Here matches whose masks have enough bits in common
 * share one table, keyed on those bits, and a crowded bucket is split again in the same way.
 */
public final class Classifier {
    public static final int NONE = Integer.MAX_VALUE;

    private final TupleNode root;
    /** For each rank, whether the next one matches whatever this one does, which spares chained programs a search. */
    private final boolean[] nextCovers;

    public Classifier(List<Match> bestFirst) {
        Match[] matches = bestFirst.toArray(Match[]::new);
        root = new TupleMerger(matches).build(IntStream.range(0, matches.length).toArray());
        nextCovers = new boolean[matches.length];
        for (int rank = 0; rank + 1 < matches.length; rank++) {
            nextCovers[rank] = matches[rank + 1].covers(matches[rank]);
        }
    }

    /** Returns the best rank that matches, or {@link #NONE}. */
    public int first(long[] key) {
        return root.find(key, -1, NONE);
    }

    /** Returns the next rank that matches after one that did, or {@link #NONE}. */
    public int next(long[] key, int matchedRank) {
        return nextCovers[matchedRank] ? matchedRank + 1 : root.find(key, matchedRank, NONE);
    }
}
