package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.oko.firewall.core.state.Alarms;
import org.oko.plugin.api.Metrics;
import org.opendaylight.yangtools.concepts.Registration;

/** The Prometheus series of one switch, read from its operational state. */
final class SwitchMetrics implements AutoCloseable {
    private final Metrics metrics;
    private final List<Registration> series = new ArrayList<>();
    private final Metrics.Counter denied;
    private volatile JsonNode state = Json.object();

    SwitchMetrics(Metrics metrics, String id) {
        this.metrics = metrics;
        Map<String, String> labels = Map.of("switch", id);
        gauge("connections", "Tracked connections.", labels, now -> now.path("connections").asLong());
        gauge("table_capacity", "Connections that fit.", labels, now -> now.path("max-connections").asLong());
        gauge("failed", "1 if the switch did not take its policy.", labels,
            now -> now.path("status").asText().equals("failed") ? 1 : 0);
        for (String type : Alarms.TYPES) {
            gauge("alarm", "1 while the alarm stands.", Map.of("switch", id, "type", type),
                now -> now.path("alarm").findValuesAsText("type").contains(type) ? 1 : 0);
        }
        denied = metrics.counter("oko_firewall_denied_packets_total", "IP packets that the firewall denied.", labels);
        series.add(denied);
    }

    void update(JsonNode next) {
        denied.add(Math.max(0, next.path("denied").asLong() - state.path("denied").asLong()));
        state = next;
    }

    @Override
    public void close() {
        series.forEach(Registration::close);
    }

    private void gauge(String name, String help, Map<String, String> labels, ToDoubleFunction<JsonNode> value) {
        series.add(metrics.gauge("oko_firewall_" + name, help, labels, () -> value.applyAsDouble(state)));
    }
}
