package org.oko.lab;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.oko.cli.FailedException;
import org.oko.tools.run.Restconf;

/** What the three apps report about a switch. */
public final class AppStates {
    public static final String ANTI_DDOS = "oko-anti-ddos:anti-ddos-state";
    public static final String FIREWALL = "oko-firewall:firewall-state";
    public static final String DAPPER = "oko-dapper:dapper-state";
    public static final List<String> ALL = List.of(ANTI_DDOS, FIREWALL, DAPPER);

    private AppStates() {
    }

    /** Whether the app's stage is on the switch. It fails if the switch has refused that stage. */
    public static boolean inForce(Restconf restconf, String state, String switchId) {
        for (JsonNode entry : restconf.get(state + "?content=nonconfig").path(state).path("switch")) {
            if (entry.toString().contains('"' + switchId + '"')) {
                if (entry.path("status").asText().equals("failed")) {
                    throw new FailedException("the switch refused an app: " + entry);
                }
                return List.of("active", "enforcing").contains(entry.path("status").asText());
            }
        }
        return false;
    }
}
