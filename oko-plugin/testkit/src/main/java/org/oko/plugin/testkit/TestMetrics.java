package org.oko.plugin.testkit;

import com.google.common.collect.Maps;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import org.oko.plugin.api.Metrics;
import org.opendaylight.yangtools.concepts.Registration;

/** Series in a map. */
final class TestMetrics implements Metrics {
    private final Map<String, DoubleSupplier> series = new ConcurrentHashMap<>();

    private record Count(LongAdder sum, Runnable remove) implements Counter, DoubleSupplier {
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
            remove.run();
        }
    }

    @Override
    public Counter counter(String name, String help, Map<String, String> labels) {
        return (Count) series.computeIfAbsent(key(name, labels),
            key -> new Count(new LongAdder(), () -> series.remove(key)));
    }

    @Override
    public Registration gauge(String name, String help, Map<String, String> labels, DoubleSupplier value) {
        series.put(key(name, labels), value);
        return () -> series.remove(key(name, labels), value);
    }

    @Override
    public String text() {
        return values().toString();
    }

    Map<String, Double> values() {
        return new TreeMap<>(Maps.transformValues(series, DoubleSupplier::getAsDouble));
    }

    private static String key(String name, Map<String, String> labels) {
        return labels.isEmpty() ? name : name + new TreeMap<>(labels);
    }
}
