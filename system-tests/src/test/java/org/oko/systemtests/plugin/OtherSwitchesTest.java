package org.oko.systemtests.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.oko.lab.Lab;
import org.oko.lab.OpenVSwitch;
import org.oko.lab.SwitchKind;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;
import org.oko.vswitch.EmbeddedSwitch;

/** Debian's Open vSwitch beside an Oko switch, and each of them on the other's port. */
class OtherSwitchesTest {
    private final Controller controller = SharedController.get();
    private final Operator operator = new Operator(controller.restconf());

    @AfterEach
    void removeConfig() {
        operator.removeAllConfig();
    }

    @Test
    void openDaylightsOwnFlowsAndStatisticsWorkOnBothKindsAtOnce() {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("one");
                EmbeddedSwitch oko = EmbeddedSwitch.builder(5001).controller(controller.okoPort()).start()) {
            OpenVSwitch plain = (OpenVSwitch) lab.startSwitch(SwitchKind.OVS, controller.plainPort());
            operator.load(1);
            operator.deploy(oko.id(), 1, Operator.UDP, List.of());
            operator.awaitStatus(plain.id(), "plain");
            int program = oko.status().programs().getFirst().id();

            for (String id : List.of(oko.id(), plain.id())) {
                assertThat(operator.putFlow(id, "filtered", 9, program).ok()).isTrue();
                assertThat(operator.putFlow(id, "standard", 8, 0).ok()).isTrue();
            }

            eventually().untilAsserted(() -> assertThat(operator.flowStatistics(oko.id()))
                .containsExactlyInAnyOrder("9 600/1200 " + program, "8 600/1200 0"));
            // Without its filter, the first flow would drop all UDP there.
            eventually().untilAsserted(() ->
                assertThat(operator.flowStatistics(plain.id())).containsExactly("8 600/1200 0"));
            assertThat(plain.tool("ovs-ofctl", "-O", "OpenFlow13", "--no-stats", "dump-flows", "br0").strip())
                .hasLineCount(1).contains("priority=8,udp");

            Restconf.Answer twin = operator.putFlow(oko.id(), "twin", 9, 0);
            assertThat(twin.status()).isEqualTo(400);
            assertThat(twin.body()).contains("differ only in filter-prog");
        }
    }

    @Test
    void anOkoSwitchOnTheOrdinaryPortIsToldTheRightOne() {
        try (EmbeddedSwitch oko = EmbeddedSwitch.builder(5002).controller(controller.plainPort()).start()) {
            assertWrongPort(oko.id(), 6654);
            assertThat(oko.status().rules()).isEmpty();
        }
    }

    @Test
    void openVSwitchOnTheOkoPortIsToldTheRightOne() {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("one")) {
            assertWrongPort(lab.startSwitch(SwitchKind.OVS, controller.okoPort()).id(), 6653);
        }
    }

    private void assertWrongPort(String id, int rightPort) {
        String reason = operator.awaitStatus(id, "wrong-port").path("reason").asText();

        assertThat(reason).endsWith("connect it to port " + rightPort);
        eventually().until(() -> Files.readString(controller.logFile()).contains(reason));
    }
}
