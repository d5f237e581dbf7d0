package org.oko.deployments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.app.stage.Progress;
import org.oko.deployments.deploy.Deployments;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.DeploymentState.OnSwitch;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Field;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.testkit.OfflineSwitch;

class DeploymentsTest extends DeploymentsTestBase {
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
            .containsExactly(new OnSwitch("openflow:9", Progress.PENDING, null, "the switch is not connected"));
        OfflineSwitch late = node.attach(9);
        await().until(() -> node.app.state().deployments().get("d"),
            state -> state != null && state.status() == Progress.ACTIVE);
        assertThat(late.passes(udp("10.0.0.1", 53))).isFalse();
    }

    @Test
    void aPlainSwitchFailsOnlyDeploymentsThatNameIt() {
        node.report(new SwitchId(7), SwitchStatus.State.PLAIN, null);
        assertThat(node.deploy(dropping("everywhere", "all", 1, "")).outcome()).isEqualTo("active");
        assertThat(node.deploy(dropping("named", "all", 2, "'switch':['openflow:7']")).switches())
            .containsExactly(new OnSwitch("openflow:7", Progress.FAILED, null, "the switch is not an Oko switch"));
    }

    @Test
    void aDryRunNamesTheStepsAndChangesNothing() {
        Deployments.Result result = node.deploy(dropping("d", "all", 53, "'dry-run':true"));
        assertThat(result.switches()).extracting(OnSwitch::changes)
            .containsExactly(List.of("load d/main", "add rule d/r"), List.of("load d/main", "add rule d/r"));
        assertThat(node.app.config().deployments()).isEmpty();
        assertThat(first.accepted).allMatch(StageSpec::isEmpty);
    }

    @Test
    void aRefusedUpgradeKeepsTheOldReleaseAndHoldsUpNoOtherDeployment() {
        node.deploy(dropping("d", "all", 53, ""));
        first.refuse(hasPort(54));

        assertThat(node.deploy(dropping("d", "all", 54, "")).switches()).extracting(OnSwitch::status, OnSwitch::reason)
            .containsExactly(tuple(Progress.FAILED, "out of memory"), tuple(Progress.ACTIVE, null));
        assertThat(node.deploy(dropping("other", "all", 80, "")).outcome()).isEqualTo("active");
        assertThat(first.passes(udp("10.0.0.1", 53))).isFalse();
        assertThat(first.passes(udp("10.0.0.1", 80))).isFalse();

        await().untilAsserted(() -> assertThat(node.node.events.raised()).extracting(alarm -> alarm.message())
            .containsExactly("d has failed on openflow:1: out of memory"));
        node.deploy(dropping("d", "all", 55, ""));
        await().until(() -> node.node.events.cleared.size() == 1);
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
        first.refuse(hasPort(1, 11, 22, 31));
        Random random = new Random(7);
        Map<String, Integer> wanted = new HashMap<>();
        for (int step = 0; step < 60; step++) {
            int slot = random.nextInt(4);
            String name = "d" + slot;
            if (random.nextInt(4) == 0 && wanted.remove(name) != null) {
                node.app.deployments().remove(name);
            } else {
                wanted.put(name, slot * 10 + 1 + random.nextInt(3));
                node.deploy(dropping(name, "all", wanted.get(name), "'wait':0"));
            }
            if (step % 6 == 5) {
                await().pollInterval(Duration.ofMillis(10)).untilAsserted(() -> {
                    var reports = node.app.state().switches().get("openflow:1").deployments();
                    assertThat(reports).extracting(report -> report.name()).hasSameElementsAs(wanted.keySet());
                    reports.forEach(report -> {
                        int port = wanted.get(report.name());
                        boolean refused = Set.of(1, 11, 22, 31).contains(port);
                        assertThat(report.status()).isEqualTo(refused ? Progress.FAILED : Progress.ACTIVE);
                        assertThat(first.passes(udp("10.0.0.1", port))).isEqualTo(refused);
                    });
                });
            }
        }
    }

    @Test
    void aRollOutThatFailsOnTheCanaryTouchesNoOtherSwitch() {
        node.deploy(dropping("d", "all", 53, ""));
        first.refuse(hasPort(54));

        assertThat(node.deploy(dropping("d", "all", 54, "'canary':'openflow:1'")).outcome()).isEqualTo("halted");

        assertThat(second.accepted).noneMatch(hasPort(54));
        assertThat(node.app.config().rollouts()).isEmpty();
        await().until(() -> node.app.state().deployments().get("d").status() == Progress.ACTIVE);
    }

    @Test
    void aRollOutThatFailsLaterGoesNoFurtherAndTakesTheCanaryBack() {
        OfflineSwitch third = node.attach(3);
        node.deploy(dropping("d", "all", 53, ""));
        second.refuse(hasPort(54));

        Deployments.Result result = node.deploy(dropping("d", "all", 54, "'canary':'openflow:1','batch-size':1"));

        assertThat(result.switches()).extracting(OnSwitch::status).containsExactly(Progress.ACTIVE, Progress.FAILED);
        assertThat(third.accepted).noneMatch(hasPort(54));
        await().until(() -> first.passes(udp("10.0.0.1", 54)) && !first.passes(udp("10.0.0.1", 53)));
    }

    @Test
    void aRollOutThatSucceedsBecomesTheDeployment() {
        node.deploy(dropping("d", "all", 53, ""));
        assertThat(node.deploy(dropping("d", "none", 53, "'canary':'openflow:2'")).outcome()).isEqualTo("active");
        assertThat(node.app.config().rollouts()).isEmpty();
        assertThat(node.app.config().deployments()).extracting(Deployment::program).containsExactly("none");
        assertThat(first.passes(udp("10.0.0.1", 53))).isTrue();
    }

    @Test
    void theConsoleLoadsDeploysListsAndRemoves(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("count.c"), Fixture.example("count"));
        assertThat(node.node.console("oko:load", "count", file.toString(), "-D", "A=1")).contains("sources", "tester");
        assertThat(node.node.console("oko:deploy", "d", "all", "--match", "udp-destination-port=53", "--action=drop",
            "--switch", "1")).contains("Version 1 of all as d: active");
        assertThat(first.passes(udp("10.0.0.1", 53))).isFalse();
        assertThat(node.node.console("oko:pipeline", "1")).containsPattern("deployments +\\| d/main");
        await().untilAsserted(() -> assertThat(node.node.console("oko:deployments")).contains("openflow:1", "active"));
        node.node.console("oko:deploy", "c", "count", "--action", "pass", "--priority", "7");
        node.node.console("oko:map-update", "1", "c", "sources", "10.0.0.7", "packets=5");
        assertThat(node.node.console("oko:map-dump", "1", "c", "sources")).contains("10.0.0.7", "1 of 1 entries");
        node.node.console("oko:undeploy", "d");
        await().until(() -> first.passes(udp("10.0.0.1", 53)));
    }
}
