package org.oko.plugin.host;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.plugin.api.Metrics;
import org.opendaylight.yangtools.concepts.Registration;

/** Prometheus series that are read from rows, such as those of the state. A row's series go when it does. */
public final class Meters<T> implements Registration {
    private final Metrics metrics;
    private final String prefix;
    private final Optional<String> label;
    private final Function<T, String> key;
    private final List<Figure<T>> gauges = new ArrayList<>();
    private final List<Figure<T>> counters = new ArrayList<>();
    /** By the value of the label, which is empty where there is none. */
    private final Map<String, List<Registration>> series = new HashMap<>();
    private volatile Map<String, T> rows = Map.of();
    private boolean closed;

    private record Figure<T>(String name, String help, Map<String, String> labels, ToLongFunction<T> value) {
    }

    Meters(Metrics metrics, String prefix, Optional<String> label, Function<T, String> key) {
        this.metrics = metrics;
        this.prefix = prefix;
        this.label = label;
        this.key = key;
    }

    public Meters<T> gauge(String name, String help, ToLongFunction<T> value) {
        return gauge(name, help, Map.of(), value);
    }

    public synchronized Meters<T> gauge(String name, String help, Map<String, String> labels,
            ToLongFunction<T> value) {
        gauges.add(new Figure<>(prefix + name, help, labels, value));
        return this;
    }

    /** Counts the growth of a figure, which may start again from zero. The name gets {@code _total}. */
    public synchronized Meters<T> counter(String name, String help, ToLongFunction<T> value) {
        counters.add(new Figure<>(prefix + name + "_total", help, Map.of(), value));
        return this;
    }

    public synchronized void update(Collection<T> next) {
        if (closed) {
            return;
        }
        Map<String, T> before = rows;
        rows = next.stream().collect(Collectors.toMap(key, row -> row));
        Set<String> groups = label.isPresent() ? rows.keySet() : Set.of("");
        List.copyOf(series.keySet()).stream().filter(group -> !groups.contains(group))
            .forEach(group -> series.remove(group).forEach(Registration::close));
        groups.forEach(group -> series.computeIfAbsent(group, this::register));
        rows.forEach((id, row) -> counters.forEach(figure -> {
            long growth = figure.value.applyAsLong(row)
                - (before.containsKey(id) ? figure.value.applyAsLong(before.get(id)) : 0);
            if (growth > 0) {
                series(figure, id).add(growth);
            }
        }));
    }

    private List<Registration> register(String group) {
        return Stream.concat(counters.stream().map(figure -> series(figure, group)), gauges.stream().map(figure ->
            metrics.gauge(figure.name, figure.help, labels(figure, group),
                () -> rowsOf(group).mapToLong(figure.value).sum()))).toList();
    }

    private Stream<T> rowsOf(String group) {
        return label.isPresent() ? Stream.ofNullable(rows.get(group)) : rows.values().stream();
    }

    private Metrics.Counter series(Figure<T> counter, String group) {
        return metrics.counter(counter.name, counter.help, labels(counter, group));
    }

    private Map<String, String> labels(Figure<T> figure, String group) {
        Map<String, String> all = new HashMap<>(figure.labels);
        label.ifPresent(name -> all.put(name, group));
        return all;
    }

    @Override
    public synchronized void close() {
        closed = true;
        series.values().forEach(group -> group.forEach(Registration::close));
        series.clear();
    }
}
