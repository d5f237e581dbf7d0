package org.oko.plugin.impl.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.pipeline.Stage.ANTI_DDOS;
import static org.oko.pipeline.Stage.FIREWALL;
import static org.oko.plugin.impl.session.Samples.blocked;
import static org.oko.plugin.impl.session.Samples.blocking;
import static org.oko.plugin.impl.session.Samples.from;
import static org.oko.plugin.impl.session.Samples.list;
import static org.oko.plugin.impl.session.Samples.rules;
import static org.oko.plugin.impl.session.TestController.soon;

import java.net.InetAddress;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.pipeline.Match;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.SwitchListener;
import org.oko.plugin.api.SwitchPort;
import org.oko.plugin.openflow.wire.FlowMod;
import org.oko.plugin.openflow.wire.Instructions;
import org.oko.plugin.openflow.wire.Oxm;

class PipelineTest {
    private static final byte[] ANY = {};

    @ParameterizedTest
    @EnumSource(names = {"STAGES", "UPSTREAM"})
    void aSwitchListsItsPorts(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            assertThat(controller.device().ports().join()).allMatch(port -> port.up() && port.name().matches("\\w+"))
                .extracting(SwitchPort::number).startsWith(1L, 2L);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"STAGES", "TABLES"})
    void aBypassAndAnExemptionSkipOneStageAndLeaveItLoaded(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(ANTI_DDOS, rules(from(1).drop()));
            controller.declare(FIREWALL, blocking(list(1, 2, 3)));

            controller.fleet.configure(id -> new PipelineSettings(0, OptionalInt.empty(), Set.of(FIREWALL), Set.of()));
            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).containsExactly(1));
            controller.declare(FIREWALL, blocking(list(2, 2, 3, 4)));
            assertThat(blocked(controller.edge)).containsExactly(1);

            var exemption = new PipelineSettings.Exemption(FIREWALL, InetAddress.getByAddress(Samples.address(2)), 31);
            controller.fleet.configure(id -> new PipelineSettings(0, OptionalInt.empty(), Set.of(), Set.of(exemption)));
            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).containsExactly(1, 4));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"STAGES", "TABLES"})
    void thePipelineMovesBetweenTwoOtherApplicationsTablesAndKeepsItsMaps(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, blocking(list(1, 2)));
            controller.device().map(FIREWALL, "list", Samples.MAP).update(Samples.entries(3)).join();
            controller.sendAsOthers(FlowMod.add(5, 0, 0, 0, 0, ANY, new Instructions().goTo(10).toBytes()));
            controller.sendAsOthers(FlowMod.add(5, 200, 0, 0, 0, ANY, new Instructions().output(2).toBytes()));
            controller.sendAsOthers(
                FlowMod.add(5, 200, 9, 0, 0, Oxm.encode(Match.ANY.source(Samples.address(8), 32)), ANY));

            controller.fleet.configure(id -> new PipelineSettings(10, OptionalInt.of(200), Set.of(), Set.of()));

            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).containsExactly(2, 3, 8));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"STAGES", "TABLES"})
    void anotherApplicationsRuleIsNeverReplaced(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, rules(from(1).drop()));
            controller.sendAsOthers(FlowMod.add(5, 0, 1, 0, 0, ANY, new Instructions().output(2).toBytes()));

            controller.reconnect();

            assertThatThrownBy(() -> controller.declare(FIREWALL, rules(from(1).drop())))
                .hasMessageContaining("another application's rule in table 0 at priority 1");
            assertThat(blocked(controller.edge)).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"STAGES", "TABLES"})
    void nothingIsSentBeforeTheSettingsAreKnownOrFromAMinority(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, rules(from(1).drop()));
            Fleet fleet = controller.restartWithoutSettings();
            controller.takeChanges();

            CompletableFuture<Changes> result = controller.device().declare(FIREWALL, rules(from(2).drop()));
            soon().until(() -> fleet.statuses().getFirst().stages().get(FIREWALL).reason().contains("settings"));
            controller.majority = false;
            fleet.configure(id -> PipelineSettings.DEFAULT);
            soon().until(() -> fleet.statuses().getFirst().stages().get(FIREWALL).reason().contains("majority"));
            assertThat(controller.takeChanges()).isEmpty();

            controller.majority = true;
            result.join();
            assertThat(blocked(controller.edge)).containsExactly(2);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"STAGES", "TABLES"})
    void aRestartedSwitchPassesNothingBeforeItsStagesStand(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.fleet.watch(new SwitchListener() {
                @Override
                public void attached(OkoSwitch device) {
                    device.declare(FIREWALL, blocking(list(1, 2)));
                }

                @Override
                public void detached(OkoSwitch device) {
                    // The next attachment declares again.
                }
            });
            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).containsExactly(2));
            List<List<Integer>> seen = new CopyOnWriteArrayList<>();
            controller.afterEachMessage = () -> seen.add(blocked(controller.edge));

            controller.restartSwitch();

            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).containsExactly(2));
            assertThat(seen).hasSizeGreaterThan(5).allSatisfy(hosts -> assertThat(hosts).contains(2));
        }
    }
}
