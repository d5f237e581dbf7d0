package org.oko.dapper.core.diagnosis;

import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.history.Period;

/**
 * All that is said about a flow, but for its time series.
 *
 * @param tally of the period if there is one, else of the flow's whole life
 * @param slow for a live flow, whether it is slow now; for a stretch of history, whether it was at some time
 */
public record Summary(long id, Ends ends, boolean live, boolean fullTracking, Figures figures, Tally tally,
        Verdict current, long currentGoodputBps, boolean slow, Route route, @Nullable Period period) {
    public Summary {
        route = Objects.requireNonNullElse(route, Route.UNKNOWN);
    }

    /** What {@link #verdict} is about. */
    public Scope verdictScope() {
        return live && period == null ? Scope.NOW : amountsScope();
    }

    /** What the tally and the four figures below are about. */
    public Scope amountsScope() {
        return period == null ? Scope.LIFETIME : Scope.PERIOD;
    }

    /** The one verdict that lists show, filter by and export. */
    public Verdict verdict() {
        return verdictScope() == Scope.NOW ? current : tally.verdict();
    }

    public long bytes() {
        return isWhole() ? figures.bytes() : tally.amounts().bytes();
    }

    public long retransmissions() {
        return isWhole() ? figures.retransmissions() : tally.amounts().retransmissions();
    }

    public long zeroWindows() {
        return isWhole() ? figures.zeroWindows() : tally.amounts().zeroWindows();
    }

    public long rtt() {
        return isWhole() ? figures.rtt() : tally.amounts().rtt();
    }

    private boolean isWhole() {
        return period == null
            || period.fromMillis() <= figures.firstSeenMillis() && period.toMillis() >= figures.lastSeenMillis();
    }

    /** The same flow, with the verdicts of only these samples, of which there is at least one. */
    public Summary over(List<Sample> samples, @Nullable Period within) {
        Tally part = Tally.of(samples);
        return new Summary(id, ends, live, fullTracking, figures, part, samples.getLast().verdict(),
            samples.getLast().goodputBps(), samples.stream().anyMatch(Sample::slow), route, within);
    }

    /** Joins two stretches of one flow. */
    public Summary plus(Summary other) {
        Summary later = other.figures.lastSeenMillis() >= figures.lastSeenMillis() ? other : this;
        return new Summary(id, ends, live || other.live, later.fullTracking, later.figures, tally.plus(other.tally),
            later.current, later.currentGoodputBps, slow || other.slow, later.route, period);
    }

    public Summary withLive(boolean isLive) {
        return new Summary(id, ends, isLive, fullTracking, figures, tally, current, currentGoodputBps, slow, route,
            period);
    }

    public Summary withRoute(Route seen) {
        return new Summary(id, ends, live, fullTracking, figures, tally, current, currentGoodputBps, slow, seen,
            period);
    }

    /** The same for all switches that saw this flow's handshake, and otherwise the flow's own. */
    public Object acrossSwitches() {
        return figures.firstSequence() == 0 ? id : List.of(ends.anywhere(), figures.firstSequence());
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
