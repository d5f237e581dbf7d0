package org.oko.firewall.core.policy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.packet.Headers;
import org.oko.packet.PrefixSet;

/** Checks a policy's JSON, for the controller and the offline command alike. */
final class PolicyReader {
    private static final int MAX_SETS = 10_000;
    private static final int MIN_TABLE = 16;
    private static final int MAX_TABLE = 4_000_000;
    private static final int DEFAULT_TABLE = 262_144;
    private static final int MAX_ZONE_MATCHES = 4096;
    /** Passing these would let IP go round the rules. */
    private static final Set<Integer> CARRY_IP =
        Set.of(Headers.ETH_IPV4, Headers.ETH_IPV6, Headers.ETH_VLAN, Headers.ETH_QINQ);

    private PolicyReader() {
    }

    static Policy read(JsonNode json, String fingerprint) {
        String name = new JsonFields(json, "policy").name();
        try {
            return read(new JsonFields(json, ""), fingerprint);
        } catch (PolicyException e) {
            throw new PolicyException(e.path(), "Policy '" + name + "': " + e.getMessage());
        }
    }

    private static Policy read(JsonFields fields, String fingerprint) {
        fields.text("description");
        JsonFields tracking = fields.object("tracking");
        List<Zone> zones = zones(fields, tracking.integer("max-connections", MIN_TABLE, MAX_TABLE, DEFAULT_TABLE),
            shareGroup(tracking));
        Map<SetName, PrefixSet> sets = sets(fields);
        AceReader reader =
            new AceReader(sets, new PortReader(fields), zones.stream().map(Zone::name).collect(Collectors.toSet()));
        JsonFields aces = fields.object("aces");
        List<Ace> rules = aces.entries("ace", "rule", Policy.MAX_RULES).stream().map(reader::read).toList();
        List<SetName> shared =
            rules.stream().flatMap(ace -> ace.ends().sets()).filter(SetName::isShared).distinct().toList();
        Policy policy = new Policy(fields.name(), Set.copyOf(fields.values("switch", PolicyReader::switchName)),
            fields.choice("mode", "enforce", "log-only").equals("log-only"),
            Handling.plain(Handling.Forwarding.read(fields, "default-action")), fields.flag("accept-stale-verdicts"),
            zones, SetPlacement.inMaps(rules, sets), shared, sets, link(fields.object("link")), tracking(tracking),
            fingerprint, fields.warnings());
        aces.finish();
        fields.finish();
        return policy;
    }

    private static String switchName(String text) {
        if (text.equals(Policy.EVERY_SWITCH)) {
            return text;
        }
        try {
            String number = text.toLowerCase(Locale.ROOT).replaceFirst("^openflow:", "");
            return "openflow:" + Long.toUnsignedString(Long.parseUnsignedLong(number));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("expected * or a name such as openflow:1, not '" + text + "'", e);
        }
    }

    private static Map<SetName, PrefixSet> sets(JsonFields policy) {
        Map<SetName, PrefixSet> sets = new HashMap<>();
        for (JsonFields set : policy.entries("address-set", "address-set", MAX_SETS)) {
            sets.put(new SetName(SetName.Kind.OWN, set.name()), PrefixSet.of(set.prefixes("prefix")));
            set.finish();
        }
        return sets;
    }

    private static List<Zone> zones(JsonFields policy, int tableSize, Optional<String> group) {
        List<Zone> zones = new ArrayList<>();
        for (JsonFields fields : policy.entries("zone", "zone", Policy.MAX_ZONES - 1)) {
            Zone zone = new Zone(fields.name(), fields.numbers("vlan", 1, 4094),
                fields.numbers("ingress-port", 1, AceReader.MAX_PORT_NUMBER),
                fields.integer("max-connections", MIN_TABLE, MAX_TABLE, tableSize), shareGroup(fields).or(() -> group));
            fields.finish();
            if (zone.name().equals(Zone.DEFAULT)) {
                throw fields.refuse("that name is for the packets that are in no other zone");
            }
            if (zone.vlans().isEmpty() && zone.ingressPorts().isEmpty()) {
                throw fields.refuse("a zone needs a vlan or an ingress-port");
            }
            if ((long) Math.max(1, zone.vlans().size()) * Math.max(1, zone.ingressPorts().size()) > MAX_ZONE_MATCHES) {
                throw fields.refuse("its VLANs times its ports are more than the limit of " + MAX_ZONE_MATCHES);
            }
            zones.stream().filter(zone::overlaps).findFirst().ifPresent(other -> {
                throw fields.refuse("a packet could be in this zone and in '" + other.name() + "'");
            });
            zones.add(zone);
        }
        zones.sort(Comparator.comparing(Zone::name));
        zones.addFirst(new Zone(Zone.DEFAULT, Set.of(), Set.of(), tableSize, group));
        return zones;
    }

    private static Optional<String> shareGroup(JsonFields fields) {
        return fields.has("share-group") ? Optional.of(fields.name("share-group")) : Optional.empty();
    }

    private static Policy.Link link(JsonFields fields) {
        Set<Integer> types = fields.numbers("ethertype", 0x5ff, 0xffff).stream().map(Long::intValue)
            .collect(Collectors.toUnmodifiableSet());
        types.stream().filter(CARRY_IP::contains).findFirst().ifPresent(type -> {
            throw fields.refuse("ethertype " + type + " carries IP, and would let it pass unchecked", "ethertype");
        });
        Policy.Link link = new Policy.Link(accepts(fields, "arp"), accepts(fields, "neighbour-discovery"), types);
        fields.finish();
        return link;
    }

    private static Tracking tracking(JsonFields fields) {
        JsonFields seconds = fields.object("timeouts");
        Map<Timeout, Integer> timeouts = new EnumMap<>(Timeout.class);
        for (Timeout timeout : Timeout.values()) {
            timeouts.put(timeout, seconds.integer(timeout.leaf(), 1, Timeout.MAX_SECONDS, timeout.defaultSeconds()));
        }
        seconds.finish();
        Tracking tracking = new Tracking(fields.flag("loose"), fields.integer("pick-up-seconds", 0, 86_400, 300),
            fields.integer("max-percent-per-address", 1, 100, 50), accepts(fields, "fragments"),
            accepts(fields, "extension-headers"), fields.integer("denials-logged-per-second", 0, 10_000, 100),
            fields.integer("rejects-per-second", 1, 1_000_000, 1000),
            fields.integer("shared-per-second", 100, 100_000, 10_000), timeouts);
        fields.finish();
        return tracking;
    }

    private static boolean accepts(JsonFields fields, String name) {
        return fields.choice(name, "accept", "drop").equals("accept");
    }
}
