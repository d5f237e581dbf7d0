package org.oko.systemtests.dapper;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.awaitility.core.ConditionFactory;
import org.oko.tools.run.Restconf;

/** Dapper over RESTCONF. It is switched on while this is open. */
record DapperClient(Restconf restconf) implements AutoCloseable {
    static final String CONFIG = "oko-dapper:dapper";

    DapperClient {
        restconf.put(CONFIG, "{\"oko-dapper:dapper\": {}}");
    }

    static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(90)).pollInterval(Duration.ofMillis(250));
    }

    JsonNode rpc(String name, String input) {
        return restconf.rpc("oko-dapper:" + name, input);
    }

    JsonNode state(String id) {
        return restconf.get("oko-dapper:dapper-state/switch=" + id).path("oko-dapper:switch").path(0);
    }

    void awaitActive(String id) {
        soon().until(() -> state(id), state -> "active".equals(state.path("status").asText()));
    }

    /** The verdict of each flow of a switch by its sender's port, for those that have moved 100 kB. */
    Map<Integer, String> limits(String id) {
        Map<Integer, String> limits = new TreeMap<>();
        for (JsonNode flow : rpc("list-flows", "{\"switch\": \"" + id + "\"}").path("flow")) {
            if (flow.get("bytes").asLong() > 100_000) {
                limits.put(flow.get("sport").asInt(), flow.get("limit").asText());
            }
        }
        return limits;
    }

    @Override
    public void close() {
        restconf.delete(CONFIG);
    }
}
