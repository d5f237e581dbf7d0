package org.oko.plugin.impl.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.pipeline.Stage.ANTI_DDOS;
import static org.oko.pipeline.Stage.DAPPER;
import static org.oko.pipeline.Stage.FIREWALL;
import static org.oko.plugin.impl.session.Samples.MAP;
import static org.oko.plugin.impl.session.Samples.UDP;
import static org.oko.plugin.impl.session.Samples.blocked;
import static org.oko.plugin.impl.session.Samples.entries;
import static org.oko.plugin.impl.session.Samples.from;
import static org.oko.plugin.impl.session.Samples.list;
import static org.oko.plugin.impl.session.Samples.rules;
import static org.oko.plugin.impl.session.TestController.ID;
import static org.oko.plugin.impl.session.TestController.soon;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.StageReport.Effect;
import org.oko.plugin.api.StageReport.State;

/** What only a switch that holds stages of its own can do. */
class OwnTablesTest {
    private static final int COUNTERS_REPLY = 14;
    private static final StageDefinition LATE =
        StageDefinition.of("late", 45_000, "test").seeing(Match.ANY.source(Samples.address(7), 32));

    @Test
    void aPipelineInPlainTablesMovesInOneBatchWithNoDeclarationAndKeepsItsMaps() throws Exception {
        try (TestController controller = new TestController(SwitchKind.TABLES)) {
            StageSpec firewall = new StageSpec(List.of(list(1, 2)), List.of(from(3).writeMetadata(1, 1).goTo(2),
                Rule.named("listed").priority(9).match(UDP).program("list").drop(),
                Rule.named("rest").priority(1).goTo(2),
                Rule.named("marked").table(2).match(Match.ANY.metadata(1, 1)).drop()));
            controller.fleet.register(LATE);
            controller.declare(LATE, rules(Rule.named("all").drop()));
            controller.declare(ANTI_DDOS, rules(from(1).expiry(Instant.now().plusSeconds(600)).drop(),
                from(5).writeMetadata(1, 1).pass()));
            controller.declare(FIREWALL, firewall);
            controller.device().map(FIREWALL, "list", MAP).update(entries(4)).join();
            List<Integer> before = List.of(1, 2, 3, 4, 7);
            assertThat(blocked(controller.edge)).isEqualTo(before);
            List<List<Integer>> seen = new CopyOnWriteArrayList<>();

            controller.kind = SwitchKind.STAGES;
            Fleet fleet = controller.restartWithoutSettings();
            fleet.register(LATE);
            controller.device();
            controller.takeChanges();
            controller.afterEachMessage = () -> seen.add(blocked(controller.edge));
            fleet.configure(id -> PipelineSettings.DEFAULT);
            controller.declare(DAPPER, StageSpec.EMPTY);

            assertThat(controller.takeChanges()).hasSize(1);
            assertThat(controller.report(FIREWALL.id())).extracting(StageReport::effect, StageReport::rules)
                .containsExactly(Effect.RULES, 4);
            Changes changes = controller.declare(FIREWALL, firewall);
            assertThat(changes.programsLoaded()).isEmpty();
            assertThat(changes.entriesWritten()).isZero();
            assertThat(fleet.statuses().getFirst().stages().get(FIREWALL).firstTable()).isZero();
            assertThat(seen).isNotEmpty().containsOnly(before);
        }
    }

    @Test
    void aSwitchStaysInPlainTablesUntilEveryNodeCouldDriveItOtherwise() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            controller.fleet.catalog().leaveTablesIf(() -> false);
            controller.restartSwitch();
            soon().ignoreExceptions().until(() -> controller.declare(FIREWALL, rules(from(2).drop())) != null);
            assertThat(firstTable(controller)).isEqualTo(18);

            controller.fleet.catalog().leaveTablesIf(() -> true);

            soon().until(() -> firstTable(controller) == 0);
            assertThat(blocked(controller.edge)).containsExactly(2);
        }
    }

    @Test
    void aThousandStagesEachSeeTheirOwnTrafficAndAReconnectChangesNone() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            List<StageDefinition> tenants = IntStream.rangeClosed(1, 1000).mapToObj(host -> StageDefinition
                .of("tenant." + host, 25_000, "tenant").seeing(Match.ANY.source(Samples.address(host), 32))).toList();
            StageSpec evenOnes = rules(Rule.named("even").match(Match.ANY.ipv4().with(Field.IPV4_SRC, 0, 1)).drop());
            controller.fleet.catalog().define("tenants", id -> tenants);

            declareAll(controller, tenants, evenOnes);
            assertThat(IntStream.rangeClosed(1, 1010)
                .filter(host -> !controller.edge.forwards(1, Samples.packet(host))))
                .hasSize(500).allMatch(host -> host % 2 == 0 && host <= 1000);

            controller.reconnect();
            controller.takeChanges();
            declareAll(controller, tenants, evenOnes);
            assertThat(controller.takeChanges()).isEmpty();
            assertThat(controller.fleet.status(ID)).filteredOn(stage -> stage.state() == State.ENFORCING).hasSize(1000);
        }
    }

    @Test
    void aStageBeyondTheSwitchsRoomIsRefusedByNameFailsClosedAndHoldsUpNoOther() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            List<StageDefinition> tenants = IntStream.rangeClosed(1, 1021).mapToObj(order -> StageDefinition
                .of("tenant." + order, order, "tenant").seeing(Match.ANY.source(Samples.address(1026 - order), 32))
                .failingClosed()).toList();
            controller.fleet.catalog().define("tenants", id -> tenants);

            controller.declare(FIREWALL, rules(from(1).drop()));

            assertThatThrownBy(() -> controller.declare(tenants.getLast(), rules(from(1).drop())))
                .hasMessageContaining("stage 'tenant.1021' does not fit: this switch holds 1024 stages");
            assertThat(blocked(controller.edge)).containsExactly(1, 5, 6, 7, 8);
        }
    }

    @Test
    void aBypassAtTheSwitchAndItsOwnFaultsShowInTheStatus() throws Exception {
        Timing eager = new Timing(Duration.ofMillis(50), Duration.ZERO, Duration.ZERO);
        try (TestController controller = new TestController(SwitchKind.STAGES, eager)) {
            controller.declare(FIREWALL, rules(from(1).drop()));

            controller.edge.agent().bypass("firewall", 0);
            byte[] name = "state_unsaved".getBytes(StandardCharsets.UTF_8);
            controller.tamper = body -> body.length < 8 || body[7] != COUNTERS_REPLY ? body
                : ByteBuffer.allocate(20 + name.length).put(body, 0, 8).putShort((short) 1)
                    .putShort((short) name.length).put(name).putLong(1).array();

            soon().untilAsserted(() -> {
                assertThat(controller.report(FIREWALL.id())).extracting(StageReport::state, StageReport::effect)
                    .containsExactly(State.BYPASSED, Effect.PASSES);
                assertThat(controller.fleet.statuses().getFirst().detail()).contains("cannot write its state");
                assertThat(controller.metrics.text()).contains("oko_switches_unsaved 1");
            });
            assertThat(blocked(controller.edge)).isEmpty();
        }
    }

    @Test
    void aDryRunIsRefusedIfTheSwitchHasNoRoomForItsMaps() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            StageSpec huge = new StageSpec(IntStream.range(0, 400)
                .mapToObj(index -> ProgramInstance.of("list" + index, Samples.program(1, 4_000_000))).toList(),
                List.of());

            assertThatThrownBy(() -> controller.device().plan(FIREWALL, huge).join())
                .hasMessageContaining("refused the new maps");
        }
    }

    private static int firstTable(TestController controller) {
        return controller.fleet.statuses().getFirst().stages().get(FIREWALL).firstTable();
    }

    private static void declareAll(TestController controller, List<StageDefinition> stages, StageSpec spec) {
        OkoSwitch device = controller.device();
        stages.stream().map(stage -> device.stage(stage.id()).declare(spec)).toList().forEach(CompletableFuture::join);
    }
}
