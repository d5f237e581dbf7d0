package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Stage;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.vswitch.EmbeddedSwitch;
import org.oko.vswitch.agent.Status;
import org.oko.vswitch.state.Overrides;

class OpenDaylightAcceptsUsTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final byte[] FRAME = PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 2).build();

    @Test
    void theInventoryShowsItsDescriptionPortsAndCountersAndALocalBypassFitsThePipeline() {
        Controller controller = SharedController.get();
        try (EmbeddedSwitch device = EmbeddedSwitch.builder(0x5317c4).controller(controller.okoPort()).start()) {
            await().atMost(PATIENCE).until(() -> device.forwards(1, FRAME));
            await().atMost(PATIENCE).untilAsserted(() -> {
                JsonNode node = controller.restconf()
                    .get("opendaylight-inventory:nodes/node=" + device.id() + "?content=nonconfig");
                assertThat(node.findValuesAsText("flow-node-inventory:hardware")).contains("Oko switch, jvm datapath");
                assertThat(node.findValuesAsText("flow-node-inventory:name")).contains("p1", "p2");
                assertThat(node.findValues("packet-count")).anyMatch(count -> count.asLong() > 0);
                assertThat(node.findValues("packets")).anyMatch(packets -> packets.path("received").asLong() > 0);
            });

            device.agent().bypass(Stage.FIREWALL, 0);
            long before = packetsAt(device, Stage.FIREWALL);
            assertThat(device.forwards(1, FRAME)).isTrue();
            assertThat(packetsAt(device, Stage.FIREWALL)).isEqualTo(before).isPositive();
            assertThat(packetsAt(device, Stage.DEPLOYMENTS)).isEqualTo(before + 1);
        }
    }

    private static long packetsAt(EmbeddedSwitch device, Stage stage) {
        return device.status().rules().stream().filter(rule -> rule.table() == stage.ordinal() * Overrides.STAGE_TABLES)
            .mapToLong(Status.RuleRow::packets).sum();
    }
}
