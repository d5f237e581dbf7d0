package org.oko.lab.dapper.study;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Figures;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.diagnosis.Verdict;

/**
 * One scenario, with what happened and what Dapper made of it.
 *
 * @param flows those that Dapper lists for its data. There should be one
 */
public record Outcome(long seed, Scenario scenario, Truth truth, List<Detail> flows) {
    private static final int FEWEST_LOSSES = 5;

    /** The verdict over some of the run, and what it should be. */
    private record Claim(Verdict verdict, Bottleneck real) {
        boolean isRight() {
            // A few packets that were answered at once have no bottleneck to show.
            return real.cause().map(verdict.cause()::equals).orElse(verdict.limit() == real.limit()
                || real == Bottleneck.ROUND_TRIPS && verdict.limit() == Limit.UNKNOWN);
        }

        boolean accusesAnother() {
            return verdict.limit() != Limit.UNKNOWN && verdict.limit() != real.limit();
        }
    }

    /** A connection that changes midway has a claim for each half, and an outage is judged while it lasts. */
    private List<Claim> claims() {
        long length = scenario.batch().nanos();
        if (scenario.first() == Bottleneck.OUTAGE) {
            long from = truth.startMillis() + Scenario.OUTAGE_START / 1_000_000;
            Period outage = new Period(from, from + scenario.pause() / 1_000_000);
            return List.of(new Claim(verdict(sample -> outage.overlaps(sample.startMillis(), sample.endMillis())),
                scenario.first()));
        }
        return !scenario.changes() ? List.of(new Claim(between(0, length), scenario.first())) : List.of(
            new Claim(between(0, length / 2), scenario.first()),
                new Claim(between(length / 2, length), scenario.second()));
    }

    /** The run ends by cutting every connection, so what follows is not part of it. */
    private Verdict between(long from, long to) {
        return verdict(sample -> {
            long middle = 1_000_000 * ((sample.startMillis() + sample.endMillis()) / 2 - truth.startMillis());
            return (from == 0 || middle >= from) && middle < to;
        });
    }

    private Verdict verdict(Predicate<Sample> wanted) {
        return Tally.of(flows.stream().flatMap(flow -> flow.samples().stream()).filter(wanted).toList()).verdict();
    }

    public boolean isRight() {
        return flows.size() == 1 && claims().stream().allMatch(Claim::isRight);
    }

    public boolean namesWrongCulprit() {
        return claims().stream().anyMatch(Claim::accusesAnother);
    }

    /** Whether the sender's {@code tcp_info} can be compared with Dapper's figures. */
    public boolean isSteadyDownload() {
        return scenario.first().isDownload() && scenario.first() != Bottleneck.OUTAGE;
    }

    /** Whether {@code tcp_info} names the limit that the scenario was built to have. */
    public boolean isConfirmed() {
        return truth.ends().secondHalf() == scenario.second().limit()
            && (!scenario.changes() || truth.ends().firstHalf() == scenario.first().limit());
    }

    public boolean hasClass(Limit limit) {
        return scenario.first().limit() == limit || scenario.second().limit() == limit;
    }

    public double rttError() {
        return (double) Math.abs(figure(Figures::rtt) - truth.ends().rttMicros()) / truth.ends().rttMicros();
    }

    public boolean hasThinkingServer() {
        return scenario.first() == Bottleneck.SLOW_SERVER || scenario.first() == Bottleneck.BUSY_SERVER;
    }

    public double waitError() {
        long real = truth.ends().waitMicros();
        return (double) Math.abs(figure(figures -> figures.phases().serverWait()) - real) / real;
    }

    public long retransmissionError() {
        return Math.abs(figure(Figures::retransmissions) - truth.ends().retransmissions());
    }

    private long figure(ToLongFunction<Figures> which) {
        return flows.isEmpty() ? 0 : which.applyAsLong(flows.getFirst().summary().figures());
    }

    /** Whether some packets were lost, and at least twice as many on one side of the middle as on the other. */
    public boolean hasLossOnOneSide() {
        int most = Math.max(truth.lostEarly(), truth.lostLate());
        return most >= FEWEST_LOSSES && most >= 2 * Math.min(truth.lostEarly(), truth.lostLate());
    }

    /** Whether the leg with the most loss is on that side, where one of two switches stands in the middle. */
    public boolean placesLoss(boolean otherIsAtSender) {
        boolean early = truth.lostEarly() > truth.lostLate();
        String middle = Vantage.MIDDLE.name();
        return flows.size() == 1 && flows.getFirst().summary().route().lossiest().filter(leg -> early
            ? leg.from().equals(otherIsAtSender ? Vantage.SENDER.name() : "") && leg.to().equals(middle)
            : leg.from().equals(middle) && leg.to().equals(otherIsAtSender ? "" : Vantage.RECEIVER.name())).isPresent();
    }

    @Override
    public String toString() {
        return "seed " + seed + " " + scenario + " " + truth + " " + flows.stream().map(flow -> flow.samples().stream()
            .map(sample -> sample.verdict().cause() + " " + sample.duration() / 1000).toList()).toList();
    }
}
