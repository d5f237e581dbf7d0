package org.oko.plugin.northbound;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Field;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.northbound.deploy.Deployments;
import org.oko.plugin.northbound.deploy.Fleet;
import org.oko.plugin.northbound.library.Variants;
import org.oko.plugin.northbound.model.Config;
import org.oko.plugin.northbound.model.Deployment;
import org.oko.plugin.northbound.model.DeploymentState;
import org.oko.plugin.northbound.model.DeploymentState.OnSwitch;
import org.oko.plugin.northbound.model.Status;
import org.oko.plugin.northbound.model.SwitchState;
import org.oko.plugin.northbound.rules.Releases;
import org.oko.plugin.northbound.rules.Specs;

class DeploymentsTest extends NorthboundTestBase {
    private final OfflineSwitch first = node.attach(1);
    private final OfflineSwitch second = node.attach(2);

    @BeforeEach
    void load() {
        node.load("all", MATCH_ALL);
        node.load("none", MATCH_NONE);
    }

    private static Predicate<StageSpec> hasPort(int... ports) {
        return spec -> spec.rules().stream()
            .anyMatch(rule -> IntStream.of(ports).anyMatch(port -> rule.match().value(Field.UDP_DST) == port));
    }

    @Test
    void aDeploymentReachesTheChosenSwitchesAndLeavesThoseNoLongerChosen() {
        assertThat(node.deploy(dropping("d", "all", 53, "'switch':['openflow:2']")).outcome()).isEqualTo("active");
        assertThat(first.passes(udp("10.0.0.1", 53))).isTrue();
        assertThat(second.passes(udp("10.0.0.1", 53))).isFalse();

        node.deploy(dropping("d", "all", 53, "'switch':['openflow:1']"));
        assertThat(first.passes(udp("10.0.0.1", 53))).isFalse();
        await().until(() -> second.passes(udp("10.0.0.1", 53)));
    }

    @Test
    void aSwitchThatIsNotConnectedIsPendingUntilItComes() {
        assertThat(node.deploy(dropping("d", "all", 53, "'switch':['openflow:9']")).switches())
            .containsExactly(new OnSwitch("openflow:9", Status.PENDING, null, "the switch is not connected"));
        OfflineSwitch late = node.attach(9);
        await().until(() -> node.north.state().deployments().get("d"),
            state -> state != null && state.status() == Status.ACTIVE);
        assertThat(late.passes(udp("10.0.0.1", 53))).isFalse();
    }

    @Test
    void aPlainSwitchFailsOnlyDeploymentsThatNameIt() {
        node.report(new SwitchId(7), SwitchStatus.State.PLAIN, null);
        assertThat(node.deploy(dropping("everywhere", "all", 1, "")).outcome()).isEqualTo("active");
        assertThat(node.deploy(dropping("named", "all", 2, "'switch':['openflow:7']")).switches())
            .containsExactly(new OnSwitch("openflow:7", Status.FAILED, null, "the switch is not an Oko switch"));
    }

    @Test
    void aDryRunNamesTheStepsAndChangesNothing() {
        Deployments.Result result = node.deploy(dropping("d", "all", 53, "'dry-run':true"));
        assertThat(result.switches()).extracting(OnSwitch::changes)
            .containsExactly(List.of("load d/main", "add rule d/r"), List.of("load d/main", "add rule d/r"));
        assertThat(node.north.config().deployments()).isEmpty();
        assertThat(first.accepted).allMatch(StageSpec::isEmpty);
    }

    @Test
    void aRefusedUpgradeKeepsTheOldReleaseAndHoldsUpNoOtherDeployment() {
        node.deploy(dropping("d", "all", 53, ""));
        first.refuses = hasPort(54);

        assertThat(node.deploy(dropping("d", "all", 54, "")).switches()).extracting(OnSwitch::status, OnSwitch::reason)
            .containsExactly(tuple(Status.FAILED, "out of memory"), tuple(Status.ACTIVE, null));
        assertThat(node.deploy(dropping("other", "all", 80, "")).outcome()).isEqualTo("active");
        assertThat(first.passes(udp("10.0.0.1", 53))).isFalse();
        assertThat(first.passes(udp("10.0.0.1", 80))).isFalse();
    }

    @Test
    void aFailedUpgradeStillFallsBackAfterAReconnect() {
        node.load("queue", "#include \"oko.h\"\nOKO_QUEUE(log, u64, 8);\n"
            + "u64 entry(void *frame, u64 length) { oko_add(log, &length); return 0; }\n");
        OfflineSwitch old = node.attach(3, Capabilities.UPSTREAM);
        node.deploy(dropping("d", "all", 53, ""));
        assertThat(node.deploy(dropping("d", "queue", 53, "")).outcome()).isEqualTo("failed");

        node.detach(old);
        OfflineSwitch again = node.attach(3, Capabilities.UPSTREAM);

        await().until(() -> !again.accepted.isEmpty());
        assertThat(again.passes(udp("10.0.0.1", 53))).isFalse();
    }

    @Test
    void seededChangesEndWithEveryAcceptableDeploymentInForceAndTheRestFailed() {
        first.refuses = hasPort(1, 11, 22, 31);
        Random random = new Random(7);
        Map<String, Integer> wanted = new HashMap<>();
        for (int step = 0; step < 60; step++) {
            int slot = random.nextInt(4);
            String name = "d" + slot;
            if (random.nextInt(4) == 0 && wanted.remove(name) != null) {
                node.north.deployments().remove(name);
            } else {
                wanted.put(name, slot * 10 + 1 + random.nextInt(3));
                node.deploy(dropping(name, "all", wanted.get(name), "'wait':0"));
            }
            if (step % 6 == 5) {
                await().pollInterval(Duration.ofMillis(10)).untilAsserted(() -> {
                    var reports = node.north.state().switches().get("openflow:1").deployments();
                    assertThat(reports).extracting(report -> report.name()).hasSameElementsAs(wanted.keySet());
                    reports.forEach(report -> {
                        int port = wanted.get(report.name());
                        boolean refused = Set.of(1, 11, 22, 31).contains(port);
                        assertThat(report.status()).isEqualTo(refused ? Status.FAILED : Status.ACTIVE);
                        assertThat(first.passes(udp("10.0.0.1", port))).isEqualTo(refused);
                    });
                });
            }
        }
    }

    @Test
    void aRollOutThatFailsOnTheCanaryTouchesNoOtherSwitch() {
        node.deploy(dropping("d", "all", 53, ""));
        first.refuses = hasPort(54);

        assertThat(node.deploy(dropping("d", "all", 54, "'canary':'openflow:1'")).outcome()).isEqualTo("halted");

        assertThat(second.accepted).noneMatch(hasPort(54));
        assertThat(node.north.config().rollouts()).isEmpty();
        await().until(() -> node.north.state().deployments().get("d").status() == Status.ACTIVE);
    }

    @Test
    void aRollOutThatFailsLaterGoesNoFurtherAndTakesTheCanaryBack() {
        OfflineSwitch third = node.attach(3);
        node.deploy(dropping("d", "all", 53, ""));
        second.refuses = hasPort(54);

        Deployments.Result result = node.deploy(dropping("d", "all", 54, "'canary':'openflow:1','batch-size':1"));

        assertThat(result.switches()).extracting(OnSwitch::status).containsExactly(Status.ACTIVE, Status.FAILED);
        assertThat(third.accepted).noneMatch(hasPort(54));
        await().until(() -> first.passes(udp("10.0.0.1", 54)) && !first.passes(udp("10.0.0.1", 53)));
    }

    @Test
    void aRollOutThatSucceedsBecomesTheDeployment() {
        node.deploy(dropping("d", "all", 53, ""));
        assertThat(node.deploy(dropping("d", "none", 53, "'canary':'openflow:2'")).outcome()).isEqualTo("active");
        assertThat(node.north.config().rollouts()).isEmpty();
        assertThat(node.north.config().deployments()).extracting(Deployment::program).containsExactly("none");
        assertThat(first.passes(udp("10.0.0.1", 53))).isTrue();
    }

    @Test
    void stateEqualsItsStoredCopySoThatItIsWrittenOnlyOnce() {
        node.deploy(dropping("d", "all", 53, ""));
        node.deploy(dropping("e", "all", 54, ""));
        DeploymentState deployment = await().until(() -> node.north.state().deployments().get("d"), Objects::nonNull);
        SwitchState device = node.north.state().switches().get("openflow:1");

        assertThat(MemoryStore.stored(deployment, DeploymentState.class)).isEqualTo(deployment);
        assertThat(MemoryStore.stored(device, SwitchState.class)).isEqualTo(device);
    }

    @Test
    void aSwitchIsLeftAloneUntilTheConfigIsKnown() {
        OfflineSwitch device = new OfflineSwitch(5, Capabilities.EXTENDED);
        Fleet fleet = new Fleet(node, new Specs(new Variants()), Runnable::run, id -> { });
        fleet.attached(device);
        assertThat(device.accepted).isEmpty();
        fleet.configure(new Releases(Config.EMPTY));
        assertThat(device.accepted).containsExactly(StageSpec.EMPTY);
    }
}
