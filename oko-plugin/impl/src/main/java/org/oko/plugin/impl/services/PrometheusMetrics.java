package org.oko.plugin.impl.services;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.oko.plugin.api.Metrics;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.service.component.annotations.Component;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Metrics in memory, printed in Prometheus' text format. */
@Component(service = Metrics.class, immediate = true)
public final class PrometheusMetrics implements Metrics {
    private static final Logger LOG = LoggerFactory.getLogger(PrometheusMetrics.class);
    private static final Pattern NAME = Pattern.compile("[a-zA-Z_][a-zA-Z0-9_]*");

    private final Map<String, Family> families = new ConcurrentSkipListMap<>();

    /** The series of one name, by their printed labels. */
    private record Family(String type, String help, Map<String, DoubleSupplier> series) { }

    private static final class Count implements Counter, DoubleSupplier {
        private final LongAdder sum = new LongAdder();
        private final Map<String, DoubleSupplier> series;
        private final String labels;

        Count(Map<String, DoubleSupplier> series, String labels) {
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
        Map<String, DoubleSupplier> series = family(name, "counter", help).series();
        return (Counter) series.computeIfAbsent(print(labels), key -> new Count(series, key));
    }

    @Override
    public Registration gauge(String name, String help, Map<String, String> labels, DoubleSupplier value) {
        Family family = family(name, "gauge", help);
        String key = print(labels);
        family.series().put(key, value);
        return () -> family.series().remove(key, value);
    }

    @Override
    public String text() {
        StringBuilder text = new StringBuilder();
        families.forEach((name, family) -> {
            if (!family.series().isEmpty()) {
                text.append("# HELP ").append(name).append(' ').append(escape(family.help())).append('\n');
                text.append("# TYPE ").append(name).append(' ').append(family.type()).append('\n');
                family.series().forEach((labels, value) ->
                    text.append(name).append(labels).append(' ').append(read(name, value)).append('\n'));
            }
        });
        return text.toString();
    }

    private Family family(String name, String type, String help) {
        Family family =
            families.computeIfAbsent(valid(name), key -> new Family(type, help, new ConcurrentSkipListMap<>()));
        if (!family.type().equals(type)) {
            throw new IllegalArgumentException(name + " is a " + family.type() + ", not a " + type);
        }
        return family;
    }

    /** One app's broken gauge must not cost the whole scrape. */
    private static String read(String name, DoubleSupplier supplier) {
        try {
            double value = supplier.getAsDouble();
            if (Double.isInfinite(value)) {
                return value > 0 ? "+Inf" : "-Inf";
            }
            return Double.compare(value, (long) value) == 0 ? Long.toString((long) value) : Double.toString(value);
        } catch (RuntimeException e) {
            LOG.warn("The gauge {} failed", name, e);
            return "NaN";
        }
    }

    private static String print(Map<String, String> labels) {
        return labels.isEmpty() ? "" : new TreeMap<>(labels).entrySet().stream()
            .map(label -> valid(label.getKey()) + "=\"" + escape(label.getValue()).replace("\"", "\\\"") + "\"")
            .collect(Collectors.joining(",", "{", "}"));
    }

    private static String escape(String text) {
        return text.replace("\\", "\\\\").replace("\n", "\\n");
    }

    private static String valid(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("'" + name + "' is no name for a metric or a label");
        }
        return name;
    }
}
