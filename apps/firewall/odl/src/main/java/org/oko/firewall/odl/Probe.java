package org.oko.firewall.odl;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.Evaluator;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.policy.Handling;
import org.oko.firewall.core.policy.Limit;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.Protocols;
import org.oko.firewall.core.policy.Traits;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.plugin.api.SwitchId;

/** The input of {@code get-verdict}: would a packet that opens this flow pass, and by which rule. */
record Probe(String policy, @JsonProperty("switch") String switchId, String protocol, IpAddress source,
        IpAddress destination, Integer sourcePort, Integer destinationPort, Integer icmpType, int icmpCode,
        Integer vlan, Long ingressPort, Integer length, Integer ttl, int dscp, String tcpFlags) {
    /** Stands for the port that a client picks by itself. */
    private static final int SOME_SOURCE_PORT = 49_152;

    record Verdict(String verdict, String rule, String zone, @JsonProperty("class") String packetClass,
            String action, String explanation) {
    }

    Verdict judge(Assignments config, SharedSets sets) {
        Policy chosen = sets.fill(choose(config));
        Flow flow = flow();
        long port = ingressPort == null ? -1 : ingressPort;
        String zone = chosen.zoneOf(vlan == null ? -1 : vlan, port).name();
        Evaluator evaluator = new Evaluator(chosen);
        Traits.Sample packet = sample();
        Evaluator.Decision decision = evaluator.decide(flow, zone, port, packet);
        Handling handling = decision.rule().equals(Evaluator.NEIGHBOUR_DISCOVERY)
            ? Handling.plain(Handling.Forwarding.ACCEPT) : chosen.handlingOf(decision.rule());
        Optional<Evaluator.Decision> answering =
            flow.reversed().map(question -> evaluator.atBest(question, zone)).filter(Evaluator.Decision::accepts);
        String explanation = flow + (chosen.matchesTraits() ? described(packet) : "") + " is " + outcome(handling)
            + " by " + named(decision) + limits(handling);
        if (!decision.accepts()) {
            explanation += answering.map(rule -> ", unless it answers a connection allowed by " + named(rule))
                .orElse("") + (chosen.logOnly() ? ". The policy is log-only, so it passes all the same" : "");
        }
        return new Verdict(decision.accepts() ? "allow" : "deny", decision.rule(), zone,
            handling.untracked() ? "untracked" : decision.accepts() ? "may-open"
                : answering.isPresent() ? "reply-only" : "denied", handling.forwarding().label(), explanation + ".");
    }

    private Traits.Sample sample() {
        Traits.Sample usual = Traits.Sample.usual(source.isV4());
        return new Traits.Sample(length == null ? usual.length() : length, ttl == null ? usual.ttl() : ttl, dscp,
            tcpFlags == null ? usual.flags() : Traits.parseFlags(tcpFlags));
    }

    private static String described(Traits.Sample packet) {
        return " with length " + packet.length() + ", TTL " + packet.ttl() + " and DSCP " + packet.dscp();
    }

    private static String outcome(Handling handling) {
        return switch (handling.forwarding()) {
            case ACCEPT -> handling.untracked() ? "allowed, untracked," : "allowed";
            case DROP -> "denied";
            case REJECT -> "rejected";
        };
    }

    private static String limits(Handling handling) {
        return (handling.limit().equals(Limit.NONE) ? "" : ", up to " + handling.limit().text())
            + (handling.perSource().equals(Limit.NONE) ? "" : ", up to " + handling.perSource().text() + " a source");
    }

    private static String named(Evaluator.Decision decision) {
        return decision.rule().equals(Policy.DEFAULT_RULE) ? "the default action" : "rule '" + decision.rule() + "'";
    }

    private Policy choose(Assignments config) {
        if (policy != null) {
            return config.named(policy.strip())
                .orElseThrow(() -> new NoSuchElementException("There is no policy '" + policy + "'")).policy();
        }
        if (switchId != null) {
            String id = SwitchId.parse(switchId).toString();
            return config.of(id).orElseThrow(() -> new NoSuchElementException("No policy applies to " + id));
        }
        if (config.documents().size() != 1) {
            throw new IllegalArgumentException(
                "Name a policy or a switch: there are " + config.documents().size() + " policies");
        }
        return config.documents().getFirst().policy();
    }

    private Flow flow() {
        boolean v4 = required(source, "source").isV4();
        if (v4 != required(destination, "destination").isV4()) {
            throw new IllegalArgumentException(source + " and " + destination + " are of different IP versions");
        }
        int number = Protocols.parse(required(protocol, "protocol").strip());
        if (Protocols.isIcmp(number)) {
            return new Flow(v4 ? Headers.ICMP : Headers.ICMPV6, source, destination,
                icmpType != null ? icmpType : v4 ? 8 : 128, icmpCode);
        }
        if (!Protocols.hasPorts(number)) {
            return new Flow(number, source, destination, 0, 0);
        }
        return new Flow(number, source, destination, sourcePort == null ? SOME_SOURCE_PORT : sourcePort,
            required(destinationPort, "destination-port"));
    }
}
