package org.oko.firewall.odl.cli;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.firewall.odl.FirewallService;

@Service
@Command(scope = FirewallCommand.SCOPE, name = "status",
    description = "Show each switch's policy, counters, alarms and shadowed rules")
public final class StatusCommand extends FirewallCommand {
    @Override
    void run() {
        JsonNode switches = call(FirewallService.STATE).path("switch");
        print(switches, "id", "policy", "status", "rules", "flows", "connections", "max-connections", "denied");
        for (JsonNode state : switches) {
            String id = state.path("id").asText() + ": ";
            if (state.has("detail")) {
                System.out.println(id + state.path("detail").asText());
            }
            state.path("alarm").forEach(alarm -> System.out.println(id + "ALARM in zone " + alarm.path("zone").asText()
                + ": " + alarm.path("text").asText()));
            state.path("shadowed-rule").forEach(rule -> System.out.println(id + "rule " + rule.path("name")
                + " is shadowed by " + rule.path("shadowed-by")));
            state.path("switched-off").forEach(what -> System.out.println(id + "off: " + what.asText()));
        }
    }
}
