package org.oko.plugin.events.sink;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.oko.plugin.api.Event;

/** An event's kind and subject as Prometheus labels, the same in the metrics and in Alertmanager. */
public final class Labels {
    private static final Set<String> RESERVED = Set.of("kind", "alertname", "severity", "job", "instance");

    private Labels() {
    }

    public static Map<String, String> of(Event event) {
        Map<String, String> labels = new TreeMap<>();
        event.subject().forEach((field, value) ->
            labels.put(RESERVED.contains(field) ? "subject_" + field : name(field), value));
        // To Prometheus an empty label is none, and two series must not differ by that alone.
        labels.values().removeIf(String::isEmpty);
        labels.put("kind", event.kind().name());
        return labels;
    }

    static String name(String field) {
        return field.replace('-', '_');
    }
}
