package org.oko.systemtests;

import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import org.oko.tools.run.Restconf;

/** The firewall's policies and what a switch makes of them. */
public final class Policies {
    private Policies() {
    }

    public static JsonNode state(Restconf restconf, String switchId) {
        return restconf.get("oko-firewall:firewall-state/switch=" + switchId).path("oko-firewall:switch").path(0);
    }

    /** Commits, and waits until the switch has that very policy with that status. */
    public static JsonNode commit(Restconf restconf, String switchId, String input, String status) {
        JsonNode output = restconf.rpc("oko-firewall:commit-policy", input);
        eventually(() -> {
            JsonNode state = state(restconf, switchId);
            return state.path("status").asText().equals(status)
                && state.path("fingerprint").equals(output.path("fingerprint"));
        });
        return output;
    }
}
