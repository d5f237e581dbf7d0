package org.oko.firewall.core.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.firewall.core.Policies;
import org.oko.firewall.core.Wire;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;

/** In a world of 4 x 4 addresses and 4 x 4 ports, every flow can be tried against every kind of rule. */
class RandomPoliciesTest {
    private final Random random = new Random(8519);

    @Test
    void theSwitchTheEvaluatorAndTheShadowReportAgreeOnEveryFlow() {
        Wire wire = new Wire(Policies.policy(""));
        int shadows = 0;
        for (int round = 0; round < 120; round++) {
            Policy policy = Policies.policy("'default-action': '" + (random.nextBoolean() ? "accept" : "drop") + "'",
                IntStream.range(0, 14).mapToObj(this::ace).toArray(String[]::new));
            wire.firewall().replace(policy);
            Evaluator evaluator = new Evaluator(policy);
            Set<String> deciding = new HashSet<>();
            for (Flow flow : everyFlow()) {
                Evaluator.Decision decision = evaluator.decide(flow, Zone.DEFAULT, 1);
                deciding.add(decision.rule());
                wire.advance(200);
                String rule =
                    decision.rule().equals(Policy.DEFAULT_RULE) ? "default-action" : "rule " + decision.rule();
                assertThat(wire.send(packet(flow, Headers.SYN))).as("%s", flow)
                    .isEqualTo((decision.accepts() ? "allow " : "deny ") + rule);
                Flow back = flow.reversed().orElseThrow();
                boolean opensItself =
                    flow.protocol() == Headers.UDP && evaluator.decide(back, Zone.DEFAULT, 1).accepts();
                assertThat(wire.send(packet(back, Headers.SYN | Headers.ACK).ack(1))).as("the answer to %s", flow)
                    .startsWith(decision.accepts() || opensItself ? "allow" : "deny");
            }
            List<String> silent =
                policy.aces().stream().map(Ace::name).filter(name -> !deciding.contains(name)).toList();
            assertThat(Shadows.in(policy)).extracting(Shadows.Shadow::name).isEqualTo(silent);
            shadows += silent.size();
        }
        assertThat(shadows).isGreaterThan(50);
    }

    private String ace(int number) {
        String matches = "'ipv4': {'source-ipv4-network': '" + prefix("10.0.0.") + "', 'destination-ipv4-network': '"
            + prefix("10.0.1.") + "'}, '" + (random.nextInt(4) == 0 ? "udp" : "tcp") + "': {'source-port': " + ports()
            + ", 'destination-port': " + ports() + "}";
        return random.nextBoolean() ? Policies.accept("r" + number, matches) : Policies.drop("r" + number, matches);
    }

    private String prefix(String network) {
        return network + random.nextInt(4) + "/" + (30 + random.nextInt(5) / 2);
    }

    /** Port 3 stands for all from 3 up. */
    private String ports() {
        int low = random.nextInt(3);
        return switch (random.nextInt(8)) {
            case 0 -> "{'lower-port': " + low + ", 'upper-port': " + random.nextInt(low, 3) + "}";
            case 1, 2, 3 -> "{'operator': '" + List.of("eq", "neq", "lte", "gte").get(random.nextInt(4))
                + "', 'port': " + low + "}";
            default -> "{}";
        };
    }

    private static List<Flow> everyFlow() {
        List<Flow> flows = new ArrayList<>();
        for (int bits = 0; bits < 512; bits++) {
            flows.add(new Flow(bits < 256 ? Headers.TCP : Headers.UDP, IpAddress.v4(0x0a000000 + (bits & 3)),
                IpAddress.v4(0x0a000100 + (bits >> 2 & 3)), bits >> 4 & 3, bits >> 6 & 3));
        }
        return flows;
    }

    private static PacketBuilder packet(Flow flow, int flags) {
        return PacketBuilder.ip(flow.source(), flow.destination(), flow.protocol()).ports(flow.first(), flow.second())
            .flags(flags).seq(0);
    }
}
