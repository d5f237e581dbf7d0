package org.oko.dapper.core.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.dapper.core.diagnosis.Cause;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Verdict;

class ChartTest {
    private static Sample second(long endMillis, long rtt) {
        return new Sample(0, endMillis, 1_000_000, Verdict.of(Cause.LOSS), true, 5000, 0, 0, 0, rtt, 0, 0, 0, 0,
            List.of());
    }

    /** The left edge and the width of each bar. */
    private static List<List<Long>> bars(Chart chart, Sample... samples) {
        Page page = new Page("");
        chart.draw(page, List.of(samples));
        return Pattern.compile("<rect [^>]* x=\"([0-9.]+)\" [^>]* width=\"([0-9.]+)\"").matcher(page.end()).results()
            .map(bar -> Stream.of(bar.group(1), bar.group(2)).map(Double::valueOf).map(Math::round).toList()).toList();
    }

    @Test
    void everyIntervalIsDrawnOverItsOwnTimeAndAGapStaysBlank() {
        assertThat(bars(Chart.SPEED, second(1000, 0), second(2000, 0), second(10_000, 0)))
            .containsExactly(List.of(78L, 72L), List.of(150L, 72L), List.of(725L, 72L));
    }

    @Test
    void anUnknownRoundTripIsNotDrawnAsZero() {
        assertThat(bars(Chart.ROUND_TRIP, second(1000, 0), second(2000, 40_000))).hasSize(1);
        assertThat(bars(Chart.ROUND_TRIP, second(1000, 0))).isEmpty();
    }
}
