package org.oko.lab.demo;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.oko.cli.FailedException;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;

/** Configures and reads the three apps over RESTCONF, as an operator would. */
final class Apps {
    private final Restconf restconf;
    private final List<String> states = new ArrayList<>();

    Apps(Restconf restconf) {
        this.restconf = restconf;
    }

    /** Protects every destination from every vector. A capture cannot answer a challenge, so there are none. */
    void startAntiDdos(long threshold) {
        restconf.put("oko-anti-ddos:anti-ddos/service=all", """
            {"service": [{"name": "all", "prefix": ["0.0.0.0/0", "::/0"], "vectors": "all", "challenge": false,
                "cold-start-threshold": %1$d, "flood-threshold": %1$d}]}
            """.formatted(threshold));
        states.add("oko-anti-ddos:anti-ddos-state");
    }

    void startFirewall() throws IOException {
        try (InputStream policy = Objects.requireNonNull(Apps.class.getResourceAsStream("firewall.json"))) {
            restconf.put("oko-firewall:firewall/policy=demo",
                new String(policy.readAllBytes(), StandardCharsets.UTF_8));
        }
        states.add("oko-firewall:firewall-state");
    }

    void startDapper() {
        restconf.put("oko-dapper:dapper", "{\"oko-dapper:dapper\": {}}");
        states.add("oko-dapper:dapper-state");
    }

    /** Waits until the switch has confirmed the rules of each app that was started. */
    void awaitActive() {
        for (String state : states) {
            Wait.until("the switch to be active in " + state, Duration.ofMinutes(2), () -> {
                JsonNode entry = firstSwitch(state);
                if (entry.path("status").asText().equals("failed")) {
                    throw new FailedException("the switch refused an app: " + entry);
                }
                return List.of("active", "enforcing").contains(entry.path("status").asText());
            });
        }
    }

    /** The signatures that a switch has confirmed, in attacks under way or past. */
    List<String> signatures() {
        return attacks().findParents("signature").stream().filter(mitigation -> mitigation.has("installed"))
            .map(mitigation -> mitigation.path("signature").asText()).distinct().toList();
    }

    List<String> vectors() {
        return attacks().findValues("vector").stream().flatMap(vectors -> vectors.findValuesAsText("name").stream())
            .distinct().toList();
    }

    /** The drops that the switch has counted and sent to the controller. */
    long reportedDrops() {
        long drops = 0;
        for (JsonNode attack : attacks()) {
            drops += attack.path("dropped").asLong();
        }
        return drops;
    }

    long firewallDenials() {
        return firstSwitch("oko-firewall:firewall-state").path("denied").asLong();
    }

    /** Dapper's verdict on the largest flow from each of these server ports. */
    Map<Integer, String> verdicts(List<Integer> ports) {
        var largest = new TreeMap<Integer, JsonNode>();
        for (JsonNode flow : restconf.rpc("oko-dapper:list-flows", "{\"from\": \"2000-01-01T00:00:00Z\"}")
                .path("flow")) {
            if (ports.contains(flow.path("sport").asInt())) {
                largest.merge(flow.path("sport").asInt(), flow,
                    (one, other) -> one.path("bytes").asLong() >= other.path("bytes").asLong() ? one : other);
            }
        }
        var verdicts = new TreeMap<Integer, String>();
        largest.forEach((port, flow) -> verdicts.put(port, flow.path("limit").asText()));
        return verdicts;
    }

    private JsonNode attacks() {
        return restconf.rpc("oko-anti-ddos:list-attacks", "{}").path("attack");
    }

    private JsonNode firstSwitch(String state) {
        return restconf.get(state + "?content=nonconfig").path(state).path("switch").path(0);
    }
}
