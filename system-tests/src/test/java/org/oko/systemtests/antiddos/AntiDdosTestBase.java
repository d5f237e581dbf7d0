package org.oko.systemtests.antiddos;

import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;

/** The anti-DDoS app of the shared controller, over RESTCONF. */
abstract class AntiDdosTestBase {
    static final String CONFIG = "oko-anti-ddos:anti-ddos";
    static final String STATE = "oko-anti-ddos:anti-ddos-state";
    static final Duration LIMIT = Duration.ofSeconds(180);

    final Controller controller = SharedController.get();
    final Restconf restconf = controller.restconf();

    @AfterEach
    void removeConfig() {
        restconf.delete(CONFIG);
        eventually(() -> !restconf.get(STATE).toString().contains("\"condition\""));
    }

    /** JSON that is written with single quotes. */
    static String json(String template, Object... arguments) {
        return template.formatted(arguments).replace('\'', '"');
    }

    void configure(String content, Object... arguments) {
        restconf.put(CONFIG, json("{'" + CONFIG + "':{" + content + "}}", arguments));
    }

    /** One snapshot of the state must show both a service and the switch as ready. */
    void awaitProtection(String switchId) {
        eventually(() -> {
            JsonNode state = restconf.get(STATE);
            return state.findValue("condition") != null && state.findParents("status").stream().anyMatch(
                device -> switchId.equals(device.path("id").asText())
                    && "active".equals(device.path("status").asText()));
        });
    }

    JsonNode rpc(String name, String input, Object... arguments) {
        return restconf.rpc("oko-anti-ddos:" + name, json(input, arguments));
    }

    List<JsonNode> mitigations() {
        return rpc("list-mitigations", "{}").findParents("state");
    }

    boolean isActive(int count) {
        return mitigations().stream().filter(each -> "active".equals(each.path("state").asText())).count() >= count;
    }

    long dropped() {
        return mitigations().stream().mapToLong(each -> each.path("dropped").asLong()).sum();
    }
}
