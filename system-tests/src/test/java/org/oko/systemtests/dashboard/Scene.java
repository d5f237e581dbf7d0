package org.oko.systemtests.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;
import org.oko.vswitch.EmbeddedSwitch;

/** A switch on which all three apps and a deployment have something to show, and a second with no policy. */
public final class Scene implements AutoCloseable {
    /** What a careless page would turn into an element. It names a firewall rule and describes a program. */
    public static final String MARKUP = "<b id=markup>ssh</b> &amp; co";

    private final Restconf restconf;
    private final EmbeddedSwitch device;
    private final EmbeddedSwitch second;
    private final Traffic traffic = new Traffic();

    public Scene(Controller controller) {
        restconf = controller.restconf();
        // A name of its own tells its rows from the history that the shared controller already has.
        long number = System.currentTimeMillis() / 1000;
        device = EmbeddedSwitch.builder(number).controller(controller.okoPort()).clock(traffic::nanos).start();
        second = EmbeddedSwitch.builder(2 * number).controller(controller.okoPort()).clock(traffic::nanos).start();
    }

    public String switchId() {
        return device.id();
    }

    String secondSwitchId() {
        return second.id();
    }

    /** Returns when the switch has every rule and the traffic has begun. */
    public void start() throws IOException {
        restconf.put("oko-dapper:dapper", "{\"oko-dapper:dapper\": {}}");
        restconf.put("oko-anti-ddos:anti-ddos/service=shop", """
            {"service": [{"name": "shop", "prefix": ["10.77.0.80/32"], "cold-start-threshold": 100,
              "mode": "approval", "approval-timeout": 3600, "quiet-time": 600}]}""");
        restconf.put("oko-firewall:firewall/policy=office", """
            {"policy": [{"name": "office", "switch": ["%s"], "aces": {"ace": [
              {"name": "web", "actions": {"forwarding": "accept"}, "matches": {
                "ipv4": {"destination-ipv4-network": "10.77.0.0/24"},
                "tcp": {"destination-port": {"lower-port": 80, "upper-port": 443}}}},
              {"name": "downloads", "actions": {"forwarding": "accept"},
                "matches": {"tcp": {"destination-port": {"operator": "gte", "port": 8000}}}},
              {"name": "proxy", "actions": {"forwarding": "drop"},
                "matches": {"tcp": {"destination-port": {"port": 8080}}}},
              {"name": "%s", "actions": {"forwarding": "drop"},
                "matches": {"tcp": {"destination-port": {"lower-port": 22, "upper-port": 23}}}}]}}]}
            """.formatted(device.id(), MARKUP));
        restconf.rpc("oko:load-program", JsonNodeFactory.instance.objectNode().put("name", "count")
            .put("description", MARKUP)
            .put("source", Files.readString(Installation.root().resolve("examples/count.c"))).toString());
        awaitStatus("oko:state", "ready");
        assertThat(restconf.rpc("oko:deploy", """
            {"name": "talkers", "program": "count", "switch": ["%s"], "wait": 100, "rule": [{"name": "all"}]}
            """.formatted(device.id())).path("outcome").asText()).isEqualTo("active");
        awaitStatus("oko-dapper:dapper-state", "active");
        awaitStatus("oko-firewall:firewall-state", "enforcing");
        awaitStatus("oko-anti-ddos:anti-ddos-state", "active");
        awaitData("oko-anti-ddos:anti-ddos-state", state -> state.findValue("condition") != null);
        awaitData("oko-dapper:dapper-state/switch=" + second.id(), entry -> entry.toString().contains("active"));
        traffic.start(device, second);
    }

    private void awaitStatus(String state, String status) {
        awaitData(state + "/switch=" + device.id(), entry -> entry.findValuesAsText("status").contains(status));
    }

    private void awaitData(String path, Predicate<JsonNode> wanted) {
        await(path).atMost(Duration.ofMinutes(2)).until(() -> restconf.get(path), wanted);
    }

    /** May be called twice, and removes what the pages have configured too. */
    @Override
    public void close() {
        traffic.close();
        List.of("oko-dapper:dapper", "oko-anti-ddos:anti-ddos", "oko-firewall:firewall",
            "oko-firewall:firewall-history", "oko:config").forEach(restconf::delete);
        List.of(device, second).forEach(EmbeddedSwitch::close);
        // A roll-out in the next test would halt on a switch that goes away under it.
        List.of(device, second).forEach(gone -> awaitData("oko:state/switch=" + gone.id(), JsonNode::isMissingNode));
    }
}
