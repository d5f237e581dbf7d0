package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.oko.firewall.core.Policies.accept;
import static org.oko.firewall.core.Policies.drop;
import static org.oko.firewall.core.Policies.policy;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.bpf.Target;
import org.oko.firewall.core.policy.Evaluator;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.Shadows;
import org.oko.firewall.core.policy.Zone;
import org.oko.firewall.core.stage.Deployment;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PrefixSet;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;

class AddressSetsTest {
    private static final int ROUNDS = Boolean.getBoolean("oko.long") ? 2000 : 60;
    private static final Capabilities NO_MAPS = new Capabilities(EnumSet.complementOf(EnumSet.of(Feature.PREFIX_MAPS)),
        Target.EXTENDED, false, Integer.MAX_VALUE, Long.MAX_VALUE);
    private static final long MINUTES = 300_000_000_000L;
    private static final String FEED = drop("feed", "'source-shared-set': 'bad'");

    private final Random random = new Random(14);
    private long now = 1_700_000_000_000_000_000L;

    @Test
    void mapsRulesAndTheEvaluatorAgreeAndAChangeCutsJustWhatItDenies() {
        SetWorld world = SetWorld.random(random);
        OfflineFirewall maps = new OfflineFirewall(world.policy(), () -> now);
        OfflineFirewall rules = new OfflineFirewall(world.policy(), NO_MAPS, () -> now);
        Map<String, Integer> seen = new HashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            now += MINUTES;
            Policy policy = world.policy();
            Evaluator evaluator = new Evaluator(policy);
            Set<String> deciding = new HashSet<>();
            for (Flow flow : SetWorld.flows()) {
                String rule = world.decider(flow);
                boolean accepts = world.accepts(flow);
                deciding.add(rule);
                assertThat(evaluator.decide(flow, Zone.DEFAULT, 1)).isEqualTo(new Evaluator.Decision(rule, accepts));
                List<OfflineFirewall.Verdict> verdicts = conversation(flow).map(maps::judge).toList();
                assertThat(verdicts).as("%s in %s", flow, world)
                    .isEqualTo(conversation(flow).map(rules::judge).toList()).startsWith(new OfflineFirewall.Verdict(
                        accepts, rule.equals(Policy.DEFAULT_RULE) ? "default-action" : "rule " + rule));
                verdicts.forEach(verdict -> seen.merge(verdict.reason(), 1, Integer::sum));
            }
            for (Shadows.Shadow shadow : Shadows.in(policy)) {
                assertThat(deciding).as("%s", world).doesNotContain(shadow.name());
                seen.merge("shadow", 1, Integer::sum);
            }

            SetWorld before = world;
            world = world.next(random);
            maps.replace(world.policy());
            rules.replace(world.policy());
            for (Flow flow : SetWorld.flows().stream().filter(before::accepts).toList()) {
                Flow back = flow.reversed().orElseThrow();
                // The answer goes first, so that it finds the connection as the old policy left it.
                for (OfflineFirewall firewall : List.of(maps, rules)) {
                    String answer = firewall.judge(packet(back).build()).reason();
                    assertThat(answer.equals("established")).as("%s in %s", flow, world).isEqualTo(world.accepts(flow));
                    assertThat(firewall.judge(packet(flow).build()).allowed())
                        .isEqualTo(world.accepts(flow) || world.accepts(back));
                }
                seen.merge(world.accepts(flow) ? "kept" : "cut", 1, Integer::sum);
            }
        }
        assertThat(seen).containsKeys("established", "related", "unrelated", "later-fragment", "fragment", "shadow",
            "kept", "cut");
    }

    /** A switch changes the maps first, and the rules after them. */
    @Test
    void atEveryMomentOfAChangeAllFlowsMeetTheOldPolicyOrAllTheNew() {
        SetWorld world = SetWorld.random(random);
        Deployment deployment = deploy(world.policy(), Capabilities.EXTENDED);
        StageSpec inForce = deployment.stamped();
        StageRunner runner = new StageRunner(inForce, () -> now);
        int unsafeInOneStep = 0;
        for (int round = 0; round < ROUNDS; round++) {
            SetWorld nextWorld = world.next(random);
            Deployment next = new Deployment(nextWorld.policy(), Capabilities.EXTENDED, deployment.priorities());
            List<Boolean> old = SetWorld.flows().stream().map(world::accepts).toList();
            List<Boolean> wanted = SetWorld.flows().stream().map(nextWorld::accepts).toList();
            List<Boolean> hasty = verdicts(runner, withContentsOf(next.stamped(), inForce));
            unsafeInOneStep += hasty.equals(old) || hasty.equals(wanted) ? 0 : 1;

            List<List<Boolean>> moments = new ArrayList<>();
            for (StageSpec step : round % 4 == 0 ? next.stepsFromUnknown() : next.stepsFrom(deployment)) {
                moments.add(verdicts(runner, withContentsOf(step, inForce)));
                moments.add(verdicts(runner, step));
                inForce = step;
            }
            assertThat(moments.getFirst()).as("%s to %s", world, nextWorld).isIn(old, wanted);
            assertThat(moments.subList(1, moments.size())).as("%s to %s", world, nextWorld).containsOnly(wanted);
            assertThat(inForce).isEqualTo(next.stamped());
            world = nextWorld;
            deployment = next;
        }
        assertThat(unsafeInOneStep).as("changes that need the steps").isGreaterThan(ROUNDS / 10);
    }

    @Test
    void aSetCostsTheSameRulesWhateverItsSize() {
        String[] aces = {drop("listed", "'source-set': 's', 'destination-set': 's'"), FEED, accept("rest", "")};
        Policy small = policy(Policies.sets(Policies.hosts("s", 10)), aces).withShared(set -> hosts(10));
        Policy large = policy(Policies.sets(Policies.hosts("s", 100_000)), aces).withShared(set -> hosts(2_000_000));
        assertThat(deploy(large, Capabilities.EXTENDED).stamped().rules())
            .isEqualTo(deploy(small, Capabilities.EXTENDED).stamped().rules());

        Wire wire = new Wire(large);
        Evaluator evaluator = new Evaluator(large);
        Map.of(199_998, "listed", 199_999, "rest", 3_999_998, "feed", 4_000_000, "rest").forEach((host, rule) -> {
            Flow flow = new Flow(Headers.UDP, Policies.FIRST_HOST.plus(host), Policies.FIRST_HOST, 9, 53);
            assertThat(wire.send(packet(flow))).endsWith(" rule " + rule);
            assertThat(evaluator.decide(flow, Zone.DEFAULT, 1).rule()).isEqualTo(rule);
        });
    }

    @Test
    void aSwitchWithoutMapsRefusesByNameWhatDoesNotFitItsRules() {
        Policy policy = policy("", FEED, accept("last", ""));
        assertThat(deploy(policy.withShared(set -> hosts(500)), Capabilities.UPSTREAM).flows()).isGreaterThan(1000);
        Policy large = policy.withShared(set -> hosts(100_000));
        for (Capabilities capabilities : List.of(Capabilities.UPSTREAM, NO_MAPS)) {
            assertThatIllegalArgumentException().isThrownBy(() -> deploy(large, capabilities))
                .withMessageStartingWith("rule 'feed': ")
                .withMessageEndingWith("shared set 'bad' counts, because this switch has no prefix maps");
        }
    }

    @Test
    void aSharedSetThatWasNotGivenIsNeverTakenForAnEmptyOne() {
        for (Capabilities capabilities : List.of(Capabilities.EXTENDED, NO_MAPS)) {
            assertThatIllegalStateException().isThrownBy(() -> deploy(policy("", FEED), capabilities).stamped())
                .withMessageContaining("shared set 'bad'");
        }
    }

    @Test
    void onePacketMeetsAtMostEightRulesWithMapsAndTheLargestSetsGetThem() {
        List<String> aces = new ArrayList<>(IntStream.range(0, 7)
            .mapToObj(feed -> drop("feed" + feed, "'source-shared-set': 'bad" + feed + "'")).toList());
        aces.add(drop("few", "'source-set': 'few'"));
        IntStream.range(1, 40).forEach(port -> aces.add(
            accept("port" + port, "'source-set': 'many', 'tcp': {'destination-port': {'port': " + port + "}}")));
        String sets = Policies.sets(Policies.hosts("few", 3), Policies.hosts("many", 5000));
        assertThat(policy(sets, aces.toArray(String[]::new)).aces()).filteredOn(ace -> ace.ends().isAny())
            .singleElement().satisfies(few -> assertThat(few.boxes()).hasSize(3));

        aces.add(FEED);
        assertThatIllegalArgumentException().isThrownBy(() -> policy(sets, aces.toArray(String[]::new)))
            .withMessageContainingAll("rule 'port1'", "address-set 'many' counts, because no map is left");
        aces.add(drop("ninth", "'destination-shared-set': 'bad'"));
        assertThatIllegalArgumentException().isThrownBy(() -> policy(sets, aces.toArray(String[]::new)))
            .withMessageContainingAll("rule 'ninth'", "a shared set needs a map", "8 rules");
    }

    @Test
    void largeAndSharedSetsShadowAndAreShadowed() {
        String sets = Policies.sets(Policies.hosts("all", 100_000), Policies.hosts("some", 50_000));
        String web = ", 'tcp': {'destination-port': {'port': 80}}";
        assertThat(Shadows.in(policy(sets, drop("some", "'source-set': 'some'" + web),
            drop("all", "'source-set': 'all'" + web), drop("subset", "'source-set': 'some', 'ipv4': {}" + web),
            accept("member", "'ipv4': {'source-ipv4-network': '" + Policies.FIRST_HOST.plus(199_998) + "/32'}" + web),
            accept("stranger", "'ipv4': {'source-ipv4-network': '" + Policies.FIRST_HOST.plus(1) + "/32'}" + web),
            drop("net", "'ipv4': {'destination-ipv4-network': '11.0.0.0/8'}"),
            drop("within", "'destination-set': 'all'"),
            FEED, drop("again", "'source-shared-set': 'bad'" + web), accept("allowed", "'source-shared-set': 'bad'"))))
            .containsExactly(new Shadows.Shadow("subset", List.of("some")),
                new Shadows.Shadow("member", List.of("all")), new Shadows.Shadow("within", List.of("net")),
                new Shadows.Shadow("again", List.of("feed")));
    }

    private static Deployment deploy(Policy policy, Capabilities capabilities) {
        return new Deployment(policy, capabilities, Map.of());
    }

    /** As {@link Policies#hosts}. */
    private static PrefixSet hosts(int count) {
        PrefixSet.Builder set = PrefixSet.builder();
        int first = (int) Policies.FIRST_HOST.low();
        IntStream.range(0, count).forEach(host -> set.addV4(first + 2 * host, first + 2 * host));
        return set.build();
    }

    private static PacketBuilder packet(Flow flow) {
        return PacketBuilder.ip(flow.source(), flow.destination(), flow.protocol()).ports(flow.first(), flow.second());
    }

    /** The question, in a VLAN; an error about it; and the question again in two fragments. */
    private static Stream<byte[]> conversation(Flow flow) {
        IpAddress router = IpAddress.parse(flow.source().isV4() ? "10.0.0.2" : "fd00::2");
        byte[] question = packet(flow).build();
        int id = flow.hashCode() & 0xffff;
        return Stream.of(packet(flow).vlan(7).vlan(8).build(),
            PacketBuilder.icmp(router, flow.source(), router.isV4() ? 3 : 1, 1).quoting(question).build(),
            packet(flow).payload(8).id(id).fragment(0, true).build(),
            packet(flow).payload(8).id(id).fragment(16, false).build());
    }

    /** The spec in force, after a step has changed the contents of the maps that both have. */
    private static StageSpec withContentsOf(StageSpec step, StageSpec inForce) {
        Map<String, PrefixTable> contents = new HashMap<>();
        step.instances().forEach(instance ->
            instance.prefixes().forEach((map, table) -> contents.put(instance.sharedMaps().get(map), table)));
        return new StageSpec(inForce.instances().stream().map(instance -> {
            Map<String, PrefixTable> tables = new HashMap<>(instance.prefixes());
            tables.replaceAll((map, table) -> contents.getOrDefault(instance.sharedMaps().get(map), table));
            return new ProgramInstance(instance.name(), instance.elf(), instance.entries(), instance.sharedMaps(),
                tables);
        }).toList(), inForce.rules());
    }

    private List<Boolean> verdicts(StageRunner runner, StageSpec spec) {
        runner.declare(spec);
        now += MINUTES;
        return SetWorld.flows().stream().map(flow -> runner.process(packet(flow).build())).toList();
    }
}
