package org.oko.plugin.impl.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.pipeline.Stage.ANTI_DDOS;
import static org.oko.pipeline.Stage.FIREWALL;
import static org.oko.plugin.impl.session.Samples.MAP;
import static org.oko.plugin.impl.session.Samples.blocked;
import static org.oko.plugin.impl.session.Samples.blocking;
import static org.oko.plugin.impl.session.Samples.entries;
import static org.oko.plugin.impl.session.Samples.entry;
import static org.oko.plugin.impl.session.Samples.from;
import static org.oko.plugin.impl.session.Samples.list;
import static org.oko.plugin.impl.session.Samples.rules;
import static org.oko.plugin.impl.session.TestController.soon;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.openflow.wire.FlowMod;

/** Each test runs on every kind of switch. */
class ReconcilerTest {
    @ParameterizedTest
    @EnumSource
    void aDeclaredStageIsInForceWhenItsFutureCompletes(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            Changes changes = controller.declare(FIREWALL, blocking(list(1, 2, 5)));

            assertThat(blocked(controller.edge)).containsExactly(2, 5);
            assertThat(changes).isEqualTo(new Changes(List.of("list"), List.of(), 2, 0, List.of("listed"), 0));
            assertThat(controller.device().ruleStats(FIREWALL).join().get("listed").packets()).isEqualTo(2);
            assertThat(controller.fleet.statuses().getFirst().stages().get(FIREWALL).progress())
                .isEqualTo(SwitchStatus.Progress.ACTIVE);

            controller.declare(FIREWALL, StageSpec.EMPTY);
            assertThat(blocked(controller.edge)).isEmpty();
            assertThat(controller.device().programs().join()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void onlyTheDifferenceIsSent(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            List<Rule> policy = new ArrayList<>(
                IntStream.range(100, 600).mapToObj(host -> from(host).priority(host).drop()).toList());
            controller.declare(FIREWALL, new StageSpec(List.of(), policy));
            controller.takeChanges();

            assertThat(controller.declare(FIREWALL, new StageSpec(List.of(), policy)).isEmpty()).isTrue();
            assertThat(controller.takeChanges()).isEmpty();

            policy.set(7, from(3).priority(7).drop());
            assertThat(controller.declare(FIREWALL, new StageSpec(List.of(), policy)))
                .isEqualTo(new Changes(List.of(), List.of(), 0, 0, List.of("host-3"), 1));
            assertThat(controller.takeChanges().stream().mapToInt(message -> message.length).sum()).isLessThan(300);
            assertThat(blocked(controller.edge)).containsExactly(3);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aDryRunTellsTheChangesAndMakesNone(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, blocking(list(1, 2)));
            controller.takeChanges();

            Changes planned = controller.device().plan(FIREWALL, blocking(list(2, 3))).join();

            assertThat(controller.takeChanges()).isEmpty();
            assertThat(planned.programsLoaded()).containsExactly("list");
            assertThat(controller.declare(FIREWALL, blocking(list(2, 3)))).isEqualTo(planned);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSwitchThatKeptItsStateIsNotReloadedAndLosesNoEntry(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            StageSpec spec = blocking(list(1, 2));
            controller.declare(FIREWALL, spec);
            map(controller).update(List.of(entry(4, 40))).join();

            for (Runnable event : List.<Runnable>of(controller::reconnect, controller::restart)) {
                event.run();
                Changes changes = controller.declare(FIREWALL, spec);

                assertThat(changes.programsLoaded()).isEmpty();
                assertThat(changes.rulesAdded()).isEmpty();
                assertThat(map(controller).dump().join()).containsExactlyInAnyOrder(entry(2, 0), entry(4, 40));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aStageThatNobodyHasDeclaredSinceTheStartIsLeftAlone(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, blocking(list(1, 2)));

            controller.restart();
            controller.declare(ANTI_DDOS, rules(from(7).drop()));

            assertThat(blocked(controller.edge)).containsExactly(2, 7);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRemovedEntryGoesAndAnOperatorsEntryStays(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, blocking(list(1, 2, 3)));
            map(controller).update(entries(8)).join();

            controller.reconnect();
            controller.declare(FIREWALL, blocking(list(1, 3, 4)));

            assertThat(blocked(controller.edge)).containsExactly(3, 4, 8);
        }
    }

    @ParameterizedTest
    @EnumSource
    void anEntryThatWasRemovedWhileTheControllerWasDownGoes(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, blocking(list(1, 2, 3)));

            controller.restart();
            controller.declare(FIREWALL, blocking(list(1)));

            assertThat(blocked(controller.edge)).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFullMapCanChangeAllItsEntries(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, blocking(list(1, IntStream.range(2, 2 + Samples.CAPACITY).toArray())));
            controller.declare(FIREWALL, blocking(list(1, IntStream.range(100, 100 + Samples.CAPACITY).toArray())));

            assertThat(blocked(controller.edge)).isEmpty();
            assertThat(map(controller).dump().join()).hasSize(Samples.CAPACITY);
        }
    }

    @ParameterizedTest
    @EnumSource
    void anUpgradeCarriesContentsOverEvenAfterARestartAndIntoALargerMap(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, blocking(list(1).carryingOver(MAP)));
            map(controller).update(List.of(entry(4, 40))).join();

            controller.restart();
            controller.declare(FIREWALL, blocking(list(2).carryingOver(MAP)));
            assertThat(map(controller).dump().join()).containsExactly(entry(4, 40));

            controller.declare(FIREWALL,
                blocking(ProgramInstance.of("list", Samples.program(3, 64)).carryingOver(MAP)));
            assertThat(map(controller).dump().join()).containsExactly(entry(4, 40));

            controller.declare(FIREWALL, blocking(list(4)));
            assertThat(map(controller).dump().join()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFailedUpgradeLeavesTheOldStageAndItsEntries(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            StageSpec old = blocking(list(1, 2).carryingOver(MAP));
            controller.declare(FIREWALL, old);
            map(controller).update(entries(8)).join();
            StageSpec tooMany = blocking(list(2, IntStream.rangeClosed(3, 40).filter(host -> host != 8).toArray())
                .carryingOver(MAP));

            assertThatThrownBy(() -> controller.declare(FIREWALL, tooMany))
                .hasMessageContaining("refused an update of map 'listed'");
            assertThatThrownBy(() -> controller.declare(FIREWALL, blocking(ProgramInstance.of("list", new byte[80]))))
                .hasMessageContaining("program 'list'");

            assertThat(blocked(controller.edge)).containsExactly(2, 8);
            assertThat(controller.device().inForce(FIREWALL)).contains(old);
            assertThat(controller.fleet.statuses().getFirst().stages().get(FIREWALL).progress())
                .isEqualTo(SwitchStatus.Progress.FAILED);
            assertThat(controller.device().plan(FIREWALL, old).join().isEmpty()).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource
    void anAuditPutsBackWhatSomebodyDeleted(SwitchKind kind) throws Exception {
        Timing eager = new Timing(Duration.ofMillis(50), Duration.ZERO, Duration.ZERO);
        try (TestController controller = new TestController(kind, eager)) {
            controller.declare(FIREWALL, blocking(list(1, 2)));

            controller.sendAsOthers(FlowMod.deleteByCookie(FlowMod.ALL_TABLES, 0, 0));

            soon().untilAsserted(() -> {
                assertThat(blocked(controller.edge)).containsExactly(2);
                assertThat(controller.metrics.text()).containsPattern("oko_repairs_total [1-9]");
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void theSwitchRemovesAnExpiredRuleByItself(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            Instant now = Instant.now();
            controller.declare(ANTI_DDOS, rules(from(1).expiry(now.minusSeconds(1)).drop(),
                from(2).expiry(now.plusSeconds(1)).drop(), from(3).expiry(now.plusSeconds(600)).drop(),
                from(4).expiry(now.plus(Duration.ofDays(30))).drop()));

            soon().untilAsserted(() -> assertThat(blocked(controller.edge)).containsExactly(3, 4));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aStageDoesNotSeeAnotherStagesMetadata(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(ANTI_DDOS, rules(from(1).writeMetadata(1, 1).pass()));
            controller.declare(FIREWALL, rules(from(2).writeMetadata(1, 1).goTo(3),
                Rule.named("rest").priority(1).goTo(3),
                Rule.named("marked").table(3).match(Match.ANY.metadata(1, 1)).drop()));

            assertThat(blocked(controller.edge)).containsExactly(2);
        }
    }

    private static MapAccess map(TestController controller) {
        return controller.device().map(FIREWALL, "list", MAP);
    }
}
