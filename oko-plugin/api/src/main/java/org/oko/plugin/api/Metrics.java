package org.oko.plugin.api;

import java.util.Map;
import java.util.function.DoubleSupplier;
import org.opendaylight.yangtools.concepts.Registration;

/** This node's Prometheus metrics. Names start with {@code oko_}, and a counter's ends in {@code _total}. */
public interface Metrics {
    /** A count that only grows. Closing it removes the series. */
    interface Counter extends Registration {
        void add(long amount);

        default void increment() {
            add(1);
        }
    }

    /** The counter with this name and these labels, made on first use. */
    Counter counter(String name, String help, Map<String, String> labels);

    default Counter counter(String name, String help) {
        return counter(name, help, Map.of());
    }

    /** A value that is read at each scrape. It replaces an earlier gauge with the same name and labels. */
    Registration gauge(String name, String help, Map<String, String> labels, DoubleSupplier value);

    default Registration gauge(String name, String help, DoubleSupplier value) {
        return gauge(name, help, Map.of(), value);
    }

    /** Every series, in Prometheus' text format 0.0.4. */
    String text();
}
