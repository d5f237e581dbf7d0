package org.oko.systemtests.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;
import org.oko.vswitch.EmbeddedSwitch;

/** The shared controller as an operator uses it, with in-process switches. */
abstract class OperatorTestBase {
    static final String DROP = "'action':[{'order':0,'drop-action':{}}]";
    static final String UDP = "'match':{'ip-match':{'ip-protocol':17}}";

    private static final AtomicLong NEXT_ID = new AtomicLong(4000);

    final Controller controller = SharedController.get();
    final Restconf restconf = controller.restconf();

    private final List<EmbeddedSwitch> switches = new ArrayList<>();

    @AfterEach
    void removeConfigAndSwitches() {
        restconf.delete("oko:config");
        switches.forEach(EmbeddedSwitch::close);
        // A roll-out in the next test would halt on a switch that goes away under it.
        eventually(() -> switches.stream()
            .allMatch(device -> restconf.get("oko:state/switch=" + device.id()).isMissingNode()));
    }

    /** JSON that is written with single quotes. */
    static String json(String template, Object... arguments) {
        return template.formatted(arguments).replace('\'', '"');
    }

    static byte[] udp(String source, int port) {
        return PacketBuilder.udp(source, 4000, "10.0.0.2", port).payload(58).build();
    }

    static String example(String name) {
        try {
            return Files.readString(Installation.root().resolve("examples/" + name + ".c"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    EmbeddedSwitch connect(boolean upstreamLimits) {
        return connect(NEXT_ID.incrementAndGet(), upstreamLimits);
    }

    EmbeddedSwitch connect(long id, boolean upstreamLimits) {
        EmbeddedSwitch device = EmbeddedSwitch.builder(id).controller(controller.okoPort())
            .upstreamLimits(upstreamLimits).start();
        switches.add(device);
        awaitStatus(device.id(), "ready");
        eventually(() -> device.forwards(1, udp("10.0.0.1", 9)) && device.isConnected());
        return device;
    }

    void awaitStatus(String id, String status) {
        eventually(() -> restconf.get("oko:state/switch=" + id).findValuesAsText("status").contains(status));
    }

    JsonNode load(String name, String source) {
        return restconf.rpc("oko:load-program",
            JsonNodeFactory.instance.objectNode().put("name", name).put("source", source).toString());
    }

    JsonNode rpc(String name, String input, Object... arguments) {
        return restconf.rpc("oko:" + name, json(input, arguments));
    }

    /** Deploys a program under its own name to one switch, and requires that it becomes active. */
    void deploy(String program, String switchId, String rule) {
        JsonNode result = rpc("deploy", "{'name':'%s','program':'%s','switch':['%s'],'wait':120,"
            + "'rule':[{'name':'r',%s}]}", program, program, switchId, rule);
        assertThat(result.path("outcome").asText()).as(result.toString()).isEqualTo("active");
    }

    static void assertRefused(Restconf.Answer answer, String cause) {
        assertThat(answer.status()).as(answer.body()).isBetween(400, 499);
        assertThat(answer.json().findValuesAsText("error-message").toString()).contains(cause);
    }
}
