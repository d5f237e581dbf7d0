package org.oko.dapper.core.diagnosis;

import java.util.HexFormat;
import java.util.List;

/**
 * All that is said about a flow, but for its time series.
 *
 * @param slow for a live flow, whether it is slow now; for a stretch of history, whether it was at some time
 */
public record Summary(long id, Ends ends, boolean live, boolean fullTracking, Figures figures, Tally tally,
        Verdict current, long currentGoodputBps, boolean slow) {
    /** The same flow, with the verdicts of only these samples, of which there is at least one. */
    public Summary over(List<Sample> samples) {
        Tally part = Tally.of(samples);
        return new Summary(id, ends, live, fullTracking, figures, part, samples.getLast().verdict(),
            samples.getLast().goodputBps(), part.slowTime() > 0);
    }

    /** Joins two stretches of one flow. */
    public Summary plus(Summary other) {
        Summary later = other.figures.lastSeenMillis() >= figures.lastSeenMillis() ? other : this;
        return new Summary(id, ends, live || other.live, later.fullTracking, later.figures, tally.plus(other.tally),
            later.current, later.currentGoodputBps, slow || other.slow);
    }

    public Summary withLive(boolean isLive) {
        return new Summary(id, ends, isLive, fullTracking, figures, tally, current, currentGoodputBps, slow);
    }

    public String idText() {
        return HexFormat.of().toHexDigits(id);
    }

    public static long parseId(String text) {
        String clean = text.strip();
        if (!clean.matches("[0-9a-fA-F]{16}")) {
            throw new IllegalArgumentException("A flow's id has 16 hexadecimal digits");
        }
        return HexFormat.fromHexDigitsToLong(clean);
    }
}
