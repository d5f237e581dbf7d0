package org.oko.systemtests.firewall;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.AfterEach;
import org.oko.systemtests.Policies;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;

/** JSON in these tests is written with apostrophes for quotes. */
abstract class FirewallTestBase {
    static final String POLICY = "oko-firewall:firewall/policy=test";

    final Controller controller = SharedController.get();
    final Restconf restconf = controller.restconf();

    @AfterEach
    void removeConfig() {
        restconf.delete("oko-firewall:firewall");
        restconf.delete("oko-firewall:firewall-history");
    }

    static String json(String template, Object... arguments) {
        return template.formatted(arguments).replace('\'', '"');
    }

    /** A rule that accepts a destination port. */
    static String allow(String protocol, int port) {
        return "{'name':'%1$s-%2$d','matches':{'%1$s':{'destination-port':{'port':%2$d}}},".formatted(protocol, port)
            + "'actions':{'forwarding':'accept'}}";
    }

    /** The member "policy" of a request. More members of the policy start with a comma. */
    static String policy(String switchId, String more, String... aces) {
        return json("'oko-firewall:policy':[{'name':'test','switch':['%s'],'tracking':{'pick-up-seconds':0},"
            + "'aces':{'ace':[%s]}%s}]", switchId, String.join(",", aces), more);
    }

    JsonNode rpc(String name, String input, Object... arguments) {
        return restconf.rpc("oko-firewall:" + name, json(input, arguments));
    }

    JsonNode state(String switchId) {
        return Policies.state(restconf, switchId);
    }

    JsonNode commit(String switchId, String input, String status) {
        return Policies.commit(restconf, switchId, input, status);
    }

    JsonNode enforce(String switchId, String... aces) {
        return commit(switchId, "{" + policy(switchId, "", aces) + "}", "enforcing");
    }
}
