package org.oko.dapper.core.diagnosis;

import java.util.ArrayList;
import java.util.List;
import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/** So many of a server's answers each began about that long after the request had reached it. */
public record Wait(long micros, int answers) {
    /**
     * The program counts answers in classes that each span a factor of two, and sums their waits. So the waits of an
     * interval are exact if they are of one class, as that of a single answer is.
     */
    static List<Wait> of(Interval interval) {
        int[] counts = new int[Snapshot.ANSWER_RANKS];
        double guessed = 0;
        for (int rank = 0; rank < counts.length; rank++) {
            counts[rank] = interval.end().answersSince(interval.start(), rank);
            guessed += 1.5 * counts[rank] * floor(rank);
        }
        List<Wait> waits = new ArrayList<>(0);
        for (int rank = 0; rank < counts.length; rank++) {
            if (counts[rank] > 0) {
                double ticks = Math.clamp(1.5 * floor(rank) * interval.count(Stat.ANSWER_WAIT) / guessed,
                    rank == 0 ? 0 : floor(rank), rank == counts.length - 1 ? Double.MAX_VALUE : floor(rank + 1));
                waits.add(new Wait(Snapshot.micros(ticks), counts[rank]));
            }
        }
        return waits;
    }

    private static long floor(int rank) {
        return 256L << rank;
    }
}
