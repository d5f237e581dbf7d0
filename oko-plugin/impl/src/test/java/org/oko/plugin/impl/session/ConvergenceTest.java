package org.oko.plugin.impl.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.pipeline.Stage.FIREWALL;
import static org.oko.plugin.impl.session.Samples.MAP;
import static org.oko.plugin.impl.session.Samples.blocked;
import static org.oko.plugin.impl.session.TestController.soon;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;

/** Seeded sequences of declarations, with the offline runner as the judge of what each packet should meet. */
class ConvergenceTest {
    private static final boolean LONG = Boolean.getBoolean("oko.long");
    /** The subtypes of MAP_DATA and of the dialect's DUMP_MAP_REPLY. */
    private static final List<Integer> MAP_REPLIES = List.of(10, 34);

    @ParameterizedTest
    @EnumSource
    void afterEveryMessageEachPacketMeetsTheOldStageOrTheNew(SwitchKind kind) throws Exception {
        Random random = new Random(4);
        try (TestController controller = new TestController(kind)) {
            StageSpec old = StageSpec.EMPTY;
            controller.declare(FIREWALL, old);
            List<List<Integer>> seen = new CopyOnWriteArrayList<>();
            controller.afterEachMessage = () -> seen.add(blocked(controller.edge));
            for (int step = 0; step < (LONG ? 3000 : 120); step++) {
                // Entries of a map that is in use change one by one, so they are the same throughout.
                StageSpec next = random.nextBoolean() ? randomSpec(random, new int[] {2, 3, 5}) : edit(old, random);
                seen.clear();
                controller.declare(FIREWALL, next);

                List<Integer> before = expected(old);
                List<Integer> after = expected(next);
                for (List<Integer> during : seen) {
                    assertThat(during).as("step %d from %s to %s", step, old, next)
                        .containsAll(before.stream().filter(after::contains).toList())
                        .allMatch(host -> before.contains(host) || after.contains(host));
                }
                assertThat(blocked(controller.edge)).isEqualTo(after);
                old = next;
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void killsAtRandomMessagesAlwaysEndInTheDeclarationWithNothingLeftOver(SwitchKind kind) throws Exception {
        Random random = new Random(9);
        try (TestController controller = new TestController(kind)) {
            controller.declare(FIREWALL, StageSpec.EMPTY);
            int bareRules = ruleCount(controller);
            List<Runnable> faults = List.of(controller::cut, controller::restart, controller::restartSwitch);
            int struck = 0;
            for (int step = 0; step < (LONG ? 600 : 24); step++) {
                controller.fault = faults.get(step % faults.size());
                controller.messagesUntilFault.set(1 + random.nextInt(kind == SwitchKind.UPSTREAM ? 20 : 12));
                StageSpec spec = randomSpec(random, randomHosts(random));
                if (!tryDeclare(controller, spec)) {
                    struck++;
                    // The config may have changed again by the time that the switch is back.
                    spec = random.nextBoolean() ? spec : randomSpec(random, randomHosts(random));
                }
                controller.messagesUntilFault.set(-1);
                StageSpec wanted = spec;
                soon().until(() -> tryDeclare(controller, wanted));

                assertThat(blocked(controller.edge)).as("step %d: %s", step, spec).isEqualTo(expected(spec));
                assertThat(controller.device().plan(FIREWALL, spec).join().isEmpty()).isTrue();
            }
            controller.declare(FIREWALL, StageSpec.EMPTY);

            assertThat(struck).isGreaterThan(8);
            assertThat(ruleCount(controller)).isEqualTo(bareRules);
            if (kind != SwitchKind.UPSTREAM) {
                assertThat(controller.edge.status().programs()).isEmpty();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTruncatedReplyCostsAtMostTheConnection(SwitchKind kind) throws Exception {
        Random random = new Random(3);
        try (TestController controller = new TestController(kind)) {
            for (int step = 0; step < (LONG ? 200 : 6); step++) {
                StageSpec spec = Samples.blocking(Samples.list(step, 1 + step % 8));
                soon().until(() -> tryDeclare(controller, spec));
                long seed = random.nextLong();
                controller.tamper = body -> {
                    if (body.length < 8 || !MAP_REPLIES.contains((int) body[7])) {
                        return body;
                    }
                    controller.tamper = intact -> intact;
                    return Arrays.copyOf(body, new Random(seed).nextInt(body.length));
                };

                assertThat(controller.device().map(FIREWALL, "list", MAP).dump()).failsWithin(Duration.ofSeconds(30))
                    .withThrowableThat().withMessageContaining("malformed message");
                assertThat(blocked(controller.edge)).containsExactly(1 + step % 8);
            }
        }
    }

    private static int ruleCount(TestController controller) {
        return controller.edge.status().rules().size();
    }

    private static boolean tryDeclare(TestController controller, StageSpec spec) {
        return controller.device().declare(FIREWALL, spec).handle((changes, failure) -> failure == null).join();
    }

    private static int[] randomHosts(Random random) {
        return IntStream.rangeClosed(1, 8).filter(host -> random.nextInt(3) == 0).toArray();
    }

    private static StageSpec randomSpec(Random random, int[] listed) {
        if (random.nextInt(8) == 0) {
            return StageSpec.EMPTY;
        }
        ProgramInstance list = Samples.list(random.nextInt(3), listed);
        StageSpec spec = new StageSpec(List.of(random.nextBoolean() ? list.carryingOver(MAP) : list), List.of());
        for (int count = random.nextInt(8); count >= 0; count--) {
            spec = withRandomRule(spec, random, random.nextInt(2));
        }
        return spec;
    }

    /** A few changes within one table. */
    private static StageSpec edit(StageSpec spec, Random random) {
        int table = random.nextInt(2);
        StageSpec edited = new StageSpec(spec.instances(),
            spec.rules().stream().filter(rule -> rule.table() != table || random.nextInt(3) > 0).toList());
        return withRandomRule(withRandomRule(edited, random, table), random, table);
    }

    private static StageSpec withRandomRule(StageSpec spec, Random random, int table) {
        int priority = 1 + random.nextInt(30);
        Rule.Builder builder = Rule.named("rule-" + priority).table(table).priority(priority)
            .match(Samples.UDP.source(Samples.address(1 + random.nextInt(8)), 28 + random.nextInt(5)))
            .program(spec.instances().isEmpty() || random.nextBoolean() ? null : "list");
        Rule rule = random.nextBoolean() ? builder.drop() : table == 0 && random.nextBoolean() ? builder.goTo(1)
            : builder.pass();
        List<Rule> rules = new ArrayList<>(spec.rules());
        rules.removeIf(other -> other.table() == table && other.priority() == priority);
        rules.add(rule);
        return new StageSpec(spec.instances(), rules);
    }

    private static List<Integer> expected(StageSpec spec) {
        StageRunner runner = new StageRunner(spec, () -> 0);
        return IntStream.rangeClosed(1, 8).filter(host -> !runner.process(Samples.packet(host))).boxed().toList();
    }
}
