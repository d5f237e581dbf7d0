package org.oko.plugin.impl.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.opendaylight.yangtools.concepts.Registration;

class PrometheusMetricsTest {
    private final PrometheusMetrics metrics = new PrometheusMetrics();

    @Test
    void seriesArePrintedByFamilyWithTheirLabelsEscaped() {
        metrics.counter("oko_drops_total", "Drops", Map.of("rule", "a\"b\\c\n", "app", "x")).add(2);
        metrics.counter("oko_drops_total", "Drops", Map.of("app", "x", "rule", "a\"b\\c\n")).increment();
        metrics.gauge("oko_broken", "Throws", () -> {
            throw new IllegalStateException("broken");
        });
        metrics.gauge("oko_share", "A share", () -> 0.25);

        assertThat(metrics.text()).isEqualTo("""
            # HELP oko_broken Throws
            # TYPE oko_broken gauge
            oko_broken NaN
            # HELP oko_drops_total Drops
            # TYPE oko_drops_total counter
            oko_drops_total{app="x",rule="a\\"b\\\\c\\n"} 3.0
            # HELP oko_share A share
            # TYPE oko_share gauge
            oko_share 0.25
            """);
    }

    @Test
    void everySeriesKeepsItsNameAndItsLabels() {
        metrics.counter("oko_runs_total", "Runs").increment();
        metrics.gauge("oko_runs", "Runs now", () -> 2);
        metrics.gauge("oko_runs", "Runs now", Map.of("app", "x"), () -> 3);
        metrics.counter("oko_hits", "Lacks the suffix").add(4);
        metrics.gauge("oko_bytes_total", "Has the suffix", () -> 5);
        metrics.gauge("oko_build_info", "Has another", () -> 6);

        assertThat(metrics.text().lines().filter(line -> !line.startsWith("#"))).containsExactlyInAnyOrder(
            "oko_runs_total 1.0", "oko_runs 2.0", "oko_runs{app=\"x\"} 3.0", "oko_hits 4.0", "oko_bytes_total 5.0",
            "oko_build_info 6.0");
    }

    @Test
    void closingAReplacedGaugeLeavesItsSuccessor() {
        Registration first = metrics.gauge("oko_size", "Size", () -> 1);
        Registration second = metrics.gauge("oko_size", "Size", () -> 2);

        first.close();
        assertThat(metrics.text()).endsWith("oko_size 2.0\n");
        second.close();
        assertThat(metrics.text()).isEmpty();
    }

    @Test
    void aBadNameOrAChangeOfTypeIsRefused() {
        metrics.counter("oko_runs_total", "Runs");

        assertThatIllegalArgumentException().isThrownBy(() -> metrics.counter("oko runs", "Runs"));
        assertThatIllegalArgumentException().isThrownBy(() -> metrics.gauge("oko_runs_total", "Runs", () -> 1));
    }
}
