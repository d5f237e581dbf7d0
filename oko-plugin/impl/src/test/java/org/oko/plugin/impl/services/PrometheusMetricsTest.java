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
            oko_drops_total{app="x",rule="a\\"b\\\\c\\n"} 3
            # HELP oko_share A share
            # TYPE oko_share gauge
            oko_share 0.25
            """);
    }

    @Test
    void closingAReplacedGaugeLeavesItsSuccessor() {
        Registration first = metrics.gauge("oko_size", "Size", () -> 1);
        Registration second = metrics.gauge("oko_size", "Size", () -> 2);

        first.close();
        assertThat(metrics.text()).endsWith("oko_size 2\n");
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
