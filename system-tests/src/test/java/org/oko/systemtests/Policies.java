package org.oko.systemtests;

import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oko.tools.run.Restconf;

/** The firewall's policies and what a switch makes of them. */
public final class Policies {
    private Policies() {
    }

    /** The input of {@code commit-policy}. Without pick-up, a connection whose entry got lost stalls for good. */
    public static String guard(String switches, int... ports) {
        String aces = IntStream.of(ports).mapToObj(port -> "{'name':'tcp-" + port + "','matches':{'tcp':"
            + "{'destination-port':{'port':" + port + "}}},'actions':{'forwarding':'accept'}}")
            .collect(Collectors.joining(","));
        return ("{'oko-firewall:policy':[{'name':'guard','switch':['%s'],'tracking':{'pick-up-seconds':0},'aces':"
            + "{'ace':[{'name':'ping','matches':{'ipv4':{},'icmp':{'type':8}},'actions':{'forwarding':'accept'}},%s]}"
            + "}]}").formatted(switches, aces).replace('\'', '"');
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
