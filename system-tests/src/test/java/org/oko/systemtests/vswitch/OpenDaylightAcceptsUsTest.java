package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Stage;
import org.oko.systemtests.Policies;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.vswitch.EmbeddedSwitch;

class OpenDaylightAcceptsUsTest {
    private static final byte[] FRAME = PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 2).build();
    private static final byte[] DENIED = PacketBuilder.udp("10.0.0.3", 3, "10.0.0.4", 4).build();
    private static final String POLICY = "oko-firewall:firewall/policy=guard";

    @Test
    void theInventoryShowsItsDescriptionPortsAndCountersAndALocalBypassFitsThePipeline() {
        Controller controller = SharedController.get();
        try (EmbeddedSwitch device = EmbeddedSwitch.builder(0x5317c4).controller(controller.okoPort()).start()) {
            eventually(() -> device.forwards(1, FRAME));
            eventually().untilAsserted(() -> {
                JsonNode node = controller.restconf()
                    .get("opendaylight-inventory:nodes/node=" + device.id() + "?content=nonconfig");
                assertThat(node.findValuesAsText("flow-node-inventory:hardware")).contains("Oko switch, jvm datapath");
                assertThat(node.findValuesAsText("flow-node-inventory:name")).contains("p1", "p2");
                assertThat(node.findValues("packet-count")).anyMatch(count -> count.asLong() > 0);
                assertThat(node.findValues("packets")).anyMatch(packets -> packets.path("received").asLong() > 0);
            });

            try {
                Policies.commit(controller.restconf(), device.id(), Policies.guard(device.id(), 80), "enforcing");
                assertThat(device.forwards(1, DENIED)).isFalse();
                device.agent().bypass(Stage.FIREWALL, 0);
                assertThat(device.forwards(1, DENIED)).isTrue();
                device.agent().resume(Stage.FIREWALL);
                assertThat(device.forwards(1, DENIED)).isFalse();
            } finally {
                controller.restconf().delete(POLICY);
            }
        }
    }
}
