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

import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.StageReport.Effect;
import org.oko.plugin.api.StageReport.State;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchId;

class FailClosedTest {
    private static final StageDefinition CLOSED = FIREWALL.definition().failingClosed();
    private static final StageSpec BROKEN = blocking(ProgramInstance.of("list", new byte[80]));
    private static final StageSpec TOO_MANY = blocking(list(1, IntStream.rangeClosed(3, 40).toArray()));

    @ParameterizedTest
    @EnumSource
    void aNewSwitchDropsUntilALateAppHasDeclared(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            close(controller);
            List<List<Integer>> seen = new CopyOnWriteArrayList<>();
            controller.restartSwitch();
            controller.afterEachMessage = () -> seen.add(blocked(controller.edge));
            soon().until(() -> tryDeclare(controller));

            assertThat(seen).isNotEmpty().allSatisfy(hosts -> assertThat(hosts).hasSize(8));
            assertThat(controller.report(FIREWALL.id())).extracting(StageReport::state, StageReport::effect)
                .containsExactly(State.PENDING, Effect.DROPS);
            assertThat(controller.metrics.text()).contains("oko_stages_shut 1");

            controller.declare(FIREWALL, blocking(list(1, 2)));
            assertThat(seen).allSatisfy(hosts -> assertThat(hosts).contains(2));
            assertThat(blocked(controller.edge)).containsExactly(2);
            assertThat(controller.report(FIREWALL.id())).extracting(StageReport::state, StageReport::effect)
                .containsExactly(State.ENFORCING, Effect.RULES);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedFirstVersionLeavesTheStageShutAndARefusedChangeLeavesTheOneBefore(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, StageSpec.EMPTY);
            close(controller);

            for (StageSpec refused : List.of(BROKEN, TOO_MANY)) {
                assertThatThrownBy(() -> controller.declare(FIREWALL, refused))
                    .hasCauseInstanceOf(SwitchException.class);
                assertThat(blocked(controller.edge)).hasSize(8);
                assertThat(controller.report(FIREWALL.id())).extracting(StageReport::state, StageReport::effect)
                    .containsExactly(State.REFUSED, Effect.DROPS);
            }

            controller.declare(FIREWALL, rules(from(2).drop()));
            controller.restart();
            close(controller);
            assertThatThrownBy(() -> controller.declare(FIREWALL, TOO_MANY)).hasCauseInstanceOf(SwitchException.class);
            assertThat(blocked(controller.edge)).containsExactly(2);
            assertThat(controller.report(FIREWALL.id()))
                .extracting(StageReport::state, StageReport::effect, StageReport::rules)
                .containsExactly(State.REFUSED, Effect.RULES, 1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedStageThatFailsOpenSaysThatItPasses(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            assertThatThrownBy(() -> controller.declare(FIREWALL, TOO_MANY)).hasCauseInstanceOf(SwitchException.class);

            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).isEmpty());
            assertThat(controller.report(FIREWALL.id())).extracting(StageReport::state, StageReport::effect)
                .containsExactly(State.REFUSED, Effect.PASSES);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aShutStageFollowsExemptionsBypassesAndTheConfigWithoutItsApp(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            close(controller);

            skip(controller, new PipelineSettings.Skip(null, IpPrefix.parse("172.16.0.0/30")));
            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).containsExactly(4, 5, 6, 7, 8));
            skip(controller, new PipelineSettings.Skip(FIREWALL.id(), null));
            soon().until(() -> controller.report(FIREWALL.id()).state() == State.BYPASSED);
            assertThat(blocked(controller.edge)).isEmpty();
            controller.fleet.configure(id -> PipelineSettings.DEFAULT);
            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).hasSize(8));

            controller.fleet.catalog().define("app", id -> List.of());
            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).isEmpty());
        }
    }

    @ParameterizedTest
    @EnumSource
    void whileAnAppsConfigIsUnreadNothingIsOpenedButAnOpenPipelineStillChanges(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, StageSpec.EMPTY);
            controller.fleet.catalog().await("app", "waiting for the app's config");
            controller.declare(ANTI_DDOS, rules(from(1).drop()));
            assertThat(blocked(controller.edge)).containsExactly(1);

            controller.restartSwitch();
            soon().until(() -> controller.report(FIREWALL.id()).reason().equals("waiting for the app's config"));
            assertThat(blocked(controller.edge)).hasSize(8);

            controller.fleet.catalog().define("app", id -> List.of());
            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).isEmpty());
        }
    }

    @Test
    void aSwitchThatIsGoneKeepsWhatWasLastKnownAndWhen() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            Instant start = Instant.now();
            controller.declare(FIREWALL, rules(from(2).drop()));

            controller.edge.close();

            soon().until(() -> controller.report(FIREWALL.id()).state() == State.NOT_CONNECTED);
            assertThat(controller.report(FIREWALL.id()).effect()).isEqualTo(Effect.RULES);
            assertThat(controller.report(FIREWALL.id()).confirmed().orElseThrow()).isBetween(start, Instant.now());
            assertThat(controller.fleet.status(new SwitchId(9))).extracting(StageReport::effect)
                .containsOnly(Effect.UNKNOWN);
        }
    }

    private static void close(TestController controller) {
        controller.fleet.catalog().define("app", id -> List.of(CLOSED));
        soon().until(() -> tryDeclare(controller));
    }

    /** Another app's stage, whose confirmation shows that the pipeline stands. */
    private static boolean tryDeclare(TestController controller) {
        return controller.device().declare(ANTI_DDOS, StageSpec.EMPTY).handle((done, failure) -> failure == null)
            .join();
    }

    private static void skip(TestController controller, PipelineSettings.Skip skip) {
        controller.fleet.configure(
            id -> new PipelineSettings(0, OptionalInt.empty(), Set.of(), Set.of(), Set.of(skip)));
    }
}
