package org.oko.firewall.core.policy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Turns an RFC 8519 {@code acls} document into a policy's entry. It copies only what it knows and refuses the rest,
 * since a condition that was left out would widen its rule. Whether the values fit together is {@link AceReader}'s job.
 */
final class AclReader {
    private static final int MAX_ACLS = 1000;
    private static final String IPV4 = "ipv4";
    private static final String IPV6 = "ipv6";
    private static final String EITHER = "";

    private AclReader() {
    }

    /** The JSON has lost its module prefixes. */
    static boolean recognises(JsonNode json) {
        return json.has("acls") || json.has("acl") || json.path("data").has("acls");
    }

    static JsonNode read(JsonNode json) {
        JsonFields root = new JsonFields(json.has("data") ? json.get("data") : json, "");
        JsonFields container = root.has("acls") ? root.object("acls") : root;
        unsupported(container, "attachment-points");
        List<JsonFields> acls = container.entries("acl", "acl", MAX_ACLS);
        container.finish();
        root.finish();
        if (acls.isEmpty()) {
            throw container.refuse("there is no acl");
        }
        boolean pair = acls.size() == 2
            && acls.stream().map(AclReader::family).collect(Collectors.toSet()).equals(Set.of(IPV4, IPV6));
        if (acls.size() > 1 && !pair) {
            throw container.refuse("a policy is one acl, or one for IPv4 and one for IPv6, but there are " + acls.size()
                + ", among them '" + acls.get(0).name() + "' and '" + acls.get(1).name() + "'");
        }
        ObjectNode policy = JsonNodeFactory.instance.objectNode().put("name", acls.getFirst().name());
        ArrayNode rules = policy.putObject("aces").putArray("ace");
        acls.forEach(acl -> addRules(acl, pair, rules));
        return policy;
    }

    private static void addRules(JsonFields acl, boolean pair, ArrayNode rules) {
        String family = family(acl);
        JsonFields aces = acl.object("aces");
        for (JsonFields ace : aces.entries("ace", "acl '" + acl.name() + "', ace", Policy.MAX_RULES)) {
            ObjectNode rule = rules.addObject().put("name", (pair ? family + "/" : "") + ace.name());
            matches(ace.object("matches"), family, rule.putObject("matches"));
            actions(ace.object("actions"), rule.putObject("actions"));
            // A device's counters come along when its state is saved.
            ace.ignore("statistics");
            ace.finish();
        }
        aces.finish();
        acl.finish();
    }

    private static String family(JsonFields acl) {
        return switch (acl.choice("type", "mixed-eth-ipv4-ipv6-acl-type", "ipv4-acl-type", "ipv6-acl-type",
                "mixed-eth-ipv4-acl-type", "mixed-eth-ipv6-acl-type")) {
            case "ipv4-acl-type", "mixed-eth-ipv4-acl-type" -> IPV4;
            case "ipv6-acl-type", "mixed-eth-ipv6-acl-type" -> IPV6;
            default -> EITHER;
        };
    }

    private static void matches(JsonFields from, String family, ObjectNode to) {
        unsupported(from, "eth", "ingress-interface", "egress-interface");
        for (String version : List.of(IPV4, IPV6)) {
            if (from.has(version) && !family.equals(EITHER) && !family.equals(version)) {
                throw from.refuse("'" + version + "' contradicts the type of its acl", version);
            }
            // A list of one IP version says nothing about the other, even in an entry without addresses.
            if (from.has(version) || family.equals(version)) {
                ip(from.object(version), version, to.putObject(version));
            }
        }
        if (from.has("tcp")) {
            JsonFields tcp = from.object("tcp");
            unsupported(tcp, "sequence-number", "acknowledgement-number", "data-offset", "reserved", "window-size",
                "urgent-pointer", "options");
            ObjectNode copy = to.putObject("tcp");
            tcp.text("flags").ifPresent(flags -> copy.put("flags", flags.toLowerCase(Locale.ROOT)));
            ports(tcp, copy);
        }
        if (from.has("udp")) {
            JsonFields udp = from.object("udp");
            unsupported(udp, "length");
            ports(udp, to.putObject("udp"));
        }
        if (from.has("icmp")) {
            JsonFields icmp = from.object("icmp");
            unsupported(icmp, "rest-of-header");
            numbers(icmp, to.putObject("icmp"), 0xff, "type", "code");
            icmp.finish();
        }
        from.finish();
    }

    private static void ip(JsonFields from, String version, ObjectNode to) {
        unsupported(from, "ecn", "ihl", "flags", "offset", "identification", "flow-label");
        numbers(from, to, 0xff, "protocol", "ttl", "dscp");
        numbers(from, to, 0xffff, "length");
        for (String leaf : List.of("source-" + version + "-network", "destination-" + version + "-network")) {
            from.text(leaf).ifPresent(network -> to.put(leaf, network));
        }
        from.finish();
    }

    private static void ports(JsonFields from, ObjectNode to) {
        for (String end : List.of("source-port", "destination-port")) {
            if (from.has(end)) {
                JsonFields port = from.object(end);
                ObjectNode copy = to.putObject(end);
                numbers(port, copy, 0xffff, "lower-port", "upper-port", "port");
                if (port.has("operator")) {
                    copy.put("operator", port.choice("operator", "eq", "neq", "lte", "gte"));
                }
                port.finish();
            }
        }
        from.finish();
    }

    private static void actions(JsonFields from, ObjectNode to) {
        from.required("forwarding");
        to.put("forwarding", from.choice("forwarding", "accept", "drop", "reject"));
        String logging = from.choice("logging", "log-none", "log-syslog");
        if (!logging.equals("log-none")) {
            to.put("logging", logging);
        }
        from.finish();
    }

    private static void numbers(JsonFields from, ObjectNode to, int max, String... names) {
        for (String name : names) {
            from.number(name, 0, max).ifPresent(value -> to.put(name, value));
        }
    }

    private static void unsupported(JsonFields fields, String... names) {
        for (String name : names) {
            if (fields.mentions(name)) {
                throw fields.refuse("'" + name + "' of RFC 8519 is not supported", name);
            }
        }
    }
}
