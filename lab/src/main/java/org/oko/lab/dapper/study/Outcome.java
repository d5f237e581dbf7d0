package org.oko.lab.dapper.study;

import java.util.List;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Tally;

/** One scenario, with what the kernel and Dapper each made of it. */
public record Outcome(Scenario scenario, Truth truth, Detail diagnosis) {
    /** A connection that changes midway must get the right verdict in each half. */
    public boolean isRight() {
        return scenario.changes() ? half(true) == scenario.first().limit() && half(false) == scenario.second().limit()
            : diagnosis.summary().tally().limit() == scenario.first().limit();
    }

    /** Whether {@code tcp_info} names the limit that the scenario was built to have. */
    public boolean isConfirmed() {
        return truth.secondHalf() == scenario.second().limit()
            && (!scenario.changes() || truth.firstHalf() == scenario.first().limit());
    }

    public boolean hasClass(Limit limit) {
        return scenario.first().limit() == limit || scenario.second().limit() == limit;
    }

    public double rttError() {
        return (double) Math.abs(diagnosis.summary().figures().rtt() - truth.rttMicros()) / truth.rttMicros();
    }

    public long retransmissionError() {
        return Math.abs(diagnosis.summary().figures().retransmissions() - truth.retransmissions());
    }

    private Limit half(boolean first) {
        long halfTime = truth.startMillis() + Scenario.DURATION / 2_000_000;
        List<Sample> samples = diagnosis.samples().stream()
            .filter(sample -> (sample.startMillis() + sample.endMillis()) / 2 < halfTime == first).toList();
        return Tally.of(samples).limit();
    }

    @Override
    public String toString() {
        return scenario + " " + truth + " "
            + diagnosis.samples().stream().map(sample -> sample.verdict().cause()).toList();
    }
}
