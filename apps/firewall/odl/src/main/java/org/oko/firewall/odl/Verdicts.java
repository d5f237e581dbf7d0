package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.Evaluator;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.policy.JsonFields;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.Protocols;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;

/** Answers "would this packet pass, and by which rule" from the stored policy. */
final class Verdicts {
    /** Stands for the port that a client picks by itself. */
    private static final int SOME_SOURCE_PORT = 49_152;

    private Verdicts() {
    }

    static JsonNode of(JsonNode input, Assignments config) {
        JsonFields fields = new JsonFields(input, "");
        Policy policy = policy(fields, config);
        Flow flow = flow(fields);
        long port = fields.number("ingress-port", 1, 0xffffffffL).orElse(-1L);
        String zone = policy.zoneOf(fields.integer("vlan", 0, 4095, -1), port).name();
        Evaluator evaluator = new Evaluator(policy);
        Evaluator.Decision decision = evaluator.decide(flow, zone, port);
        Optional<Evaluator.Decision> answering =
            flow.reversed().map(question -> evaluator.atBest(question, zone)).filter(Evaluator.Decision::accepts);

        String explanation = flow + " is " + (decision.accepts() ? "allowed" : "denied") + " by " + named(decision);
        if (!decision.accepts()) {
            explanation += answering.map(rule -> ", unless it answers a connection allowed by " + named(rule))
                .orElse("") + (policy.logOnly() ? ". The policy is log-only, so it passes all the same" : "");
        }
        return Json.object().put("verdict", decision.accepts() ? "allow" : "deny").put("rule", decision.rule())
            .put("zone", zone).put("explanation", explanation + ".")
            .put("class", decision.accepts() ? "may-open" : answering.isPresent() ? "reply-only" : "denied");
    }

    private static String named(Evaluator.Decision decision) {
        return decision.rule().equals(Policy.DEFAULT_RULE) ? "the default action" : "rule '" + decision.rule() + "'";
    }

    private static Policy policy(JsonFields fields, Assignments config) {
        if (fields.has("policy")) {
            String name = fields.required("policy");
            return config.named(name)
                .orElseThrow(() -> new NoSuchElementException("There is no policy '" + name + "'")).policy();
        }
        if (fields.has("switch")) {
            String id = LocalQueries.switchId(fields).orElseThrow();
            return config.of(id).orElseThrow(() -> new NoSuchElementException("No policy applies to " + id));
        }
        if (config.documents().size() != 1) {
            throw fields.refuse("Name a policy or a switch: there are " + config.documents().size() + " policies");
        }
        return config.documents().getFirst().policy();
    }

    private static Flow flow(JsonFields fields) {
        IpAddress source = IpAddress.parse(fields.required("source"));
        IpAddress destination = IpAddress.parse(fields.required("destination"));
        if (source.isV4() != destination.isV4()) {
            throw fields.refuse(source + " and " + destination + " are of different IP versions");
        }
        int protocol = Protocols.parse(fields.required("protocol"));
        if (Protocols.isIcmp(protocol)) {
            return new Flow(source.isV4() ? Headers.ICMP : Headers.ICMPV6, source, destination,
                fields.integer("icmp-type", 0, 255, source.isV4() ? 8 : 128), fields.integer("icmp-code", 0, 255, 0));
        }
        if (!Protocols.hasPorts(protocol)) {
            return new Flow(protocol, source, destination, 0, 0);
        }
        fields.required("destination-port");
        return new Flow(protocol, source, destination, fields.integer("source-port", 0, 0xffff, SOME_SOURCE_PORT),
            fields.integer("destination-port", 0, 0xffff, 0));
    }
}
