package org.oko.plugin.impl.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.pipeline.Stage.DAPPER;
import static org.oko.pipeline.Stage.FIREWALL;
import static org.oko.plugin.impl.session.Samples.MAP;
import static org.oko.plugin.impl.session.Samples.UDP;
import static org.oko.plugin.impl.session.Samples.blocked;
import static org.oko.plugin.impl.session.Samples.blocking;
import static org.oko.plugin.impl.session.Samples.from;
import static org.oko.plugin.impl.session.Samples.list;
import static org.oko.plugin.impl.session.Samples.rules;
import static org.oko.plugin.impl.session.TestController.soon;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.pipeline.Match;
import org.oko.pipeline.PacketIn;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.StageReport.Effect;
import org.oko.plugin.api.StageReport.State;
import org.opendaylight.yangtools.concepts.Registration;

class RegisteredStagesTest {
    private static final StageDefinition LOW = StageDefinition.of("low", 45_000, "test")
        .seeing(Match.ANY.source(Samples.address(0), 30), Match.ANY.source(Samples.address(8), 32));
    private static final StageSpec DROP_ALL = rules(Rule.named("all").drop());

    @ParameterizedTest
    @EnumSource
    void aStageSeesOnlyItsTrafficAndOutlivesItsRegistration(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, rules(from(6).drop()));
            assertThatThrownBy(() -> controller.declare(LOW, DROP_ALL)).hasMessageContaining("no stage 'low'");
            controller.fleet.register(LOW);
            assertThatThrownBy(() -> controller.fleet.register(LOW)).hasMessageContaining("belongs to 'test'");

            controller.declare(LOW, blocking(list(1, 2, 5, 8)));
            assertThat(blocked(controller.edge)).containsExactly(2, 6, 8);
            assertThat(controller.device().stage(LOW.id()).ruleStats().join().get("listed").packets()).isEqualTo(2);

            controller.restart();
            controller.declare(DAPPER, StageSpec.EMPTY);
            assertThat(blocked(controller.edge)).containsExactly(2, 6, 8);
            Registration again = controller.fleet.register(LOW);
            Changes changes = controller.device().stage(LOW.id()).declare(blocking(list(1, 2, 5, 8))).join();
            assertThat(changes.programsLoaded()).isEmpty();
            assertThat(changes.rulesAdded()).isEmpty();

            again.close();
            controller.declare(LOW, StageSpec.EMPTY);
            assertThat(blocked(controller.edge)).containsExactly(6);
        }
    }

    @ParameterizedTest
    @EnumSource
    void packetsMeetStagesInTheirOrderAndEachKeepsItsOwnMapsAndSamples(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            StageDefinition earlier = StageDefinition.of("earlier", 44_000, "test");
            controller.fleet.register(LOW);
            controller.declare(LOW, blocking(list(1, 1, 2)));
            controller.fleet.register(earlier);
            List<PacketIn> samples = new CopyOnWriteArrayList<>();
            controller.device().stage(earlier.id()).onPacket(samples::add);
            controller.declare(earlier, new StageSpec(List.of(list(1, 7)), List.of(from(1).toController(64).drop(),
                Rule.named("listed").priority(5).match(UDP).program("list").drop())));

            assertThat(blocked(controller.edge)).containsExactly(1, 2, 7);
            assertThat(controller.device().stage(LOW.id()).map("list", MAP).dump().join())
                .containsExactlyInAnyOrder(Samples.entry(1, 0), Samples.entry(2, 1));
            soon().untilAsserted(() -> assertThat(samples).extracting(PacketIn::rule).containsExactly("host-1"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TABLES", "UPSTREAM"})
    void whatDoesNotFitTheTablesIsRefusedByNameAndStillFailsClosed(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            List<StageDefinition> stages = IntStream.rangeClosed(1, 4)
                .mapToObj(host -> StageDefinition.of("s" + host, 45_000 + host, "test")).toList();
            StageDefinition early = StageDefinition.of("early", 5, "test")
                .seeing(Match.ANY.source(Samples.address(8), 32)).failingClosed();
            controller.fleet.catalog().define("app", id -> Stream.concat(stages.stream(), Stream.of(early)).toList());
            for (int host = 1; host <= 3; host++) {
                controller.declare(stages.get(host - 1), rules(from(host).drop()));
            }

            assertThatThrownBy(() -> controller.declare(stages.getLast(), DROP_ALL))
                .hasMessageContaining("stage 's4' does not fit").hasMessageContaining("take 3 registered ones");
            assertThatThrownBy(() -> controller.declare(early, DROP_ALL))
                .hasMessageContaining("needs a place from 40000, not 5");
            assertThat(blocked(controller.edge)).containsExactly(1, 2, 3, 8);
            assertThat(controller.report(early.id())).extracting(StageReport::state, StageReport::effect)
                .containsExactly(State.REFUSED, Effect.DROPS);
        }
    }

    @Test
    void aDeclarationOverItsBudgetIsRefused() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            controller.fleet.register(LOW.within(new StageDefinition.Budget(1, 1, 12 * Samples.CAPACITY)));
            controller.declare(LOW, blocking(list(1, 2)));

            assertThatThrownBy(() -> controller.declare(LOW, rules(from(1).drop(), from(3).drop())))
                .hasMessageContaining("stage 'low' may hold 1 rules, not 2");
            assertThatThrownBy(() -> controller.declare(LOW, blocking(ProgramInstance.of("list",
                Samples.program(1, Samples.CAPACITY + 1))))).hasMessageContaining("192 bytes of maps, not 204");
            assertThat(blocked(controller.edge)).containsExactly(2);
        }
    }
}
