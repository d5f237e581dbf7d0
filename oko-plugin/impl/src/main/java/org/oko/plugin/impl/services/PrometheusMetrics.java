package org.oko.plugin.impl.services;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import java.util.regex.Pattern;
import org.oko.plugin.api.Metrics;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.service.component.annotations.Component;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Metrics in memory, exposed by Prometheus' client. It is given snapshots, because its own counters and gauges fix the
 * names of a family's labels, which {@link Metrics} never did.
 */
@Component(service = Metrics.class, immediate = true)
public final class PrometheusMetrics implements Metrics {
    private static final Logger LOG = LoggerFactory.getLogger(PrometheusMetrics.class);
    /** The client would take any name, and change it when it writes. */
    private static final Pattern NAME = Pattern.compile("[a-zA-Z_][a-zA-Z0-9_]*");
    private static final String TOTAL = "_total";

    private final Map<String, Family> families = new ConcurrentHashMap<>();

    /** The series of one name. */
    private record Family(String name, String type, String help, Map<Labels, DoubleSupplier> series) {
        /** The client would rename a counter that lacks the suffix, so that one is shown as a gauge. */
        MetricSnapshot snapshot() {
            if (type.equals("counter") && name.endsWith(TOTAL)) {
                CounterSnapshot.Builder counter =
                    CounterSnapshot.builder().name(name.substring(0, name.length() - TOTAL.length())).help(help);
                series.forEach((labels, value) -> counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                    .labels(labels).value(Math.max(0, value.getAsDouble())).build()));
                return counter.build();
            }
            GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
            series.forEach((labels, value) -> gauge.dataPoint(
                GaugeSnapshot.GaugeDataPointSnapshot.builder().labels(labels).value(read(value)).build()));
            return gauge.build();
        }

        /** One app's broken gauge must not cost the whole scrape. */
        private double read(DoubleSupplier value) {
            try {
                return value.getAsDouble();
            } catch (RuntimeException e) {
                LOG.warn("The gauge {} failed", name, e);
                return Double.NaN;
            }
        }
    }

    private static final class Count implements Counter, DoubleSupplier {
        private final LongAdder sum = new LongAdder();
        private final Map<Labels, DoubleSupplier> series;
        private final Labels labels;

        Count(Map<Labels, DoubleSupplier> series, Labels labels) {
            this.series = series;
            this.labels = labels;
        }

        @Override
        public void add(long amount) {
            sum.add(amount);
        }

        @Override
        public double getAsDouble() {
            return sum.sum();
        }

        @Override
        public void close() {
            series.remove(labels, this);
        }
    }

    @Override
    public Counter counter(String name, String help, Map<String, String> labels) {
        Map<Labels, DoubleSupplier> series = family(name, "counter", help).series();
        return (Counter) series.computeIfAbsent(labels(labels), key -> new Count(series, key));
    }

    @Override
    public Registration gauge(String name, String help, Map<String, String> labels, DoubleSupplier value) {
        Family family = family(name, "gauge", help);
        Labels key = labels(labels);
        family.series().put(key, value);
        return () -> family.series().remove(key, value);
    }

    /** A family at a time, since the client knows a counter without its suffix, and a gauge may have that name. */
    @Override
    public String text() {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PrometheusTextFormatWriter writer = PrometheusTextFormatWriter.create();
        try {
            for (String name : families.keySet().stream().sorted().toList()) {
                writer.write(text, MetricSnapshots.of(families.get(name).snapshot()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString(StandardCharsets.UTF_8);
    }

    private Family family(String name, String type, String help) {
        Family family =
            families.computeIfAbsent(valid(name), key -> new Family(name, type, help, new ConcurrentHashMap<>()));
        if (!family.type().equals(type)) {
            throw new IllegalArgumentException(name + " is a " + family.type() + ", not a " + type);
        }
        return family;
    }

    private static Labels labels(Map<String, String> labels) {
        List<String> names = labels.keySet().stream().map(PrometheusMetrics::valid).toList();
        return Labels.of(names, names.stream().map(labels::get).toList());
    }

    private static String valid(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("'" + name + "' is no name for a metric or a label");
        }
        return name;
    }
}
