package org.oko.firewall.core.stage;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.oko.firewall.core.policy.Ace;
import org.oko.firewall.core.policy.Ends;
import org.oko.firewall.core.policy.Evaluator;
import org.oko.firewall.core.policy.Handling;
import org.oko.firewall.core.policy.Handling.Forwarding;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.Protocols;
import org.oko.firewall.core.policy.RuleIds;
import org.oko.firewall.core.policy.Zone;
import org.oko.packet.Headers;
import org.oko.pipeline.Match;
import org.oko.pipeline.Rule;

/**
 * The rules of the stage.
 *
 * <pre>
 * 0 ENTRY     finds the zone; a packet that these very rules have classed before passes here, and a
 *             fragment waits for its first; one that follows its connection's opening is marked as known
 * 1 OPENING   may the packet open a connection?
 * 2 REPLYING  may its destination open the connection that it would answer?
 * 3 TRACKING  drops what is over its rule's limits, and runs the tracker's instance for the two answers, once
 * 4 REFUSAL   counts what the tracker did not pass against the rule that denied it, and drops or rejects it
 * </pre>
 *
 * <p>In tables 1 and 2, a rule with address sets has a program that looks the addresses up.
 */
public final class Tables {
    public static final int OPENING = 1;
    public static final String NOT_IP = "(not-ip)";

    private static final String ESTABLISHED = "(established)";
    private static final String INVALID = "(invalid)";
    private static final String OVER_LIMIT = "(over-limit)";
    private static final String ARP = "(arp)";
    private static final String ETHERTYPE = "(ethertype)";
    private static final int ENTRY = 0;
    private static final int REPLYING = 2;
    private static final int TRACKING = 3;
    private static final int REFUSAL = 4;
    /** A rule that only steers. A policy's rule cannot have such a name, so the counters do not mix. */
    private static final String STEER = "(steer)";
    private static final int DEFAULT_PRIORITY = 2;

    // The metadata holds the priority of the rule that denies, the class, the zone, and what decision.h reads.
    private static final long DENIER = 0x7fff;
    private static final long KNOWN = 1L << 15;
    private static final long OPENS = 1L << 16;
    private static final long REPLIES = 1L << 17;
    private static final int ZONE_SHIFT = 18;
    private static final long ZONE = (Policy.MAX_ZONES - 1L) << ZONE_SHIFT;
    private static final long UNTRACKED = 1L << 22;
    private static final long LOGGED = 1L << 23;
    private static final int RULE_SHIFT = 32;
    private static final List<Match> IP = List.of(Match.ANY.ipv4(), Match.ANY.ipv6());

    private final Policy policy;
    private final Variant variant;
    private final List<Instances> zones;
    private final RuleIds ids;
    /** The bits that the rule which decides writes, and all that the stage uses. */
    private final long decision;
    private final long ours;
    private final List<Rule> rules = new ArrayList<>();

    private Tables(Policy policy, Variant variant, List<Instances> zones, RuleIds ids) {
        this.policy = policy;
        this.variant = variant;
        this.zones = zones;
        this.ids = ids;
        decision = DENIER | OPENS | (variant.informs() ? UNTRACKED | LOGGED | -1L << RULE_SHIFT : 0);
        ours = decision | REPLIES | ZONE | (variant.informs() ? KNOWN : 0);
    }

    static List<Rule> of(Policy policy, Variant variant, List<Instances> zones, Map<String, Integer> priorities,
            RuleIds ids) {
        Tables tables = new Tables(policy, variant, zones, ids);
        for (Instances zone : zones) {
            tables.entry(zone);
            if (variant.profile() == Profile.FULL) {
                tables.tracking(zone);
            } else {
                tables.compactTracking(zone.zone());
            }
        }
        tables.link();
        policy.aces().forEach(ace -> tables.ace(ace, priorities.get(ace.name())));
        tables.defaults();
        return List.copyOf(tables.rules);
    }

    /** The names under which a policy's packets are counted, in the order to show, and what each does. */
    public static Map<String, Forwarding> countedRules(Policy policy) {
        Map<String, Forwarding> names = new LinkedHashMap<>();
        policy.aces().forEach(ace -> names.put(ace.name(), ace.handling().forwarding()));
        names.put(Policy.DEFAULT_RULE, policy.byDefault().forwarding());
        List.of(ESTABLISHED, ARP, Evaluator.NEIGHBOUR_DISCOVERY, ETHERTYPE)
            .forEach(name -> names.put(name, Forwarding.ACCEPT));
        List.of(INVALID, NOT_IP).forEach(name -> names.put(name, Forwarding.DROP));
        if (policy.has(Handling::isLimited)) {
            names.put(OVER_LIMIT, Forwarding.DROP);
        }
        return names;
    }

    private void entry(Instances programs) {
        Zone zone = programs.zone();
        int priority = zone.name().equals(Zone.DEFAULT) ? 100 : 300;
        for (Match match : Matches.of(zone)) {
            if (programs.has(Part.RESUME)) {
                rules.add(rule(ESTABLISHED, ENTRY, priority + 100, match).program(Part.RESUME.instance(zone.name()))
                    .pass());
            }
            List<Rule> steering = new ArrayList<>();
            if (programs.has(Part.RECALL)) {
                steering.add(rule(STEER, ENTRY, priority + 1, match).program(Part.RECALL.instance(zone.name()))
                    .writeMetadata(bits(zone.name()) | KNOWN, ours).goTo(OPENING));
            }
            steering.add(rule(STEER, ENTRY, priority, match).writeMetadata(bits(zone.name()), ours).goTo(OPENING));
            rules.addAll(steering);
            if (programs.has(Part.EARLY)) {
                rules.addAll(FragmentRules.before(steering, zone, variant.logOnly()));
            }
        }
    }

    private void link() {
        Policy.Link link = policy.link();
        if (link.arp()) {
            pass(rule(ARP, OPENING, Rule.MAX_PRIORITY, Match.ANY.arp()));
        }
        for (int type : new TreeSet<>(link.etherTypes())) {
            pass(rule(ETHERTYPE, OPENING, Rule.MAX_PRIORITY - 1, Match.ANY.ethType(type)));
        }
        if (link.neighbourDiscovery()) {
            for (int type = Evaluator.NEIGHBOUR_TYPES.low(); type <= Evaluator.NEIGHBOUR_TYPES.high(); type++) {
                pass(rule(Evaluator.NEIGHBOUR_DISCOVERY, OPENING, Rule.MAX_PRIORITY, Match.ANY.ipv6().icmpType(type)));
            }
        }
    }

    private void ace(Ace ace, int priority) {
        String zone = ace.zone();
        Match base = zone == null ? Match.ANY : Match.ANY.metadata(bits(zone), ZONE);
        Collection<Match> opening = Matches.opening(ace, base);
        if (!ace.traits().isAny()) {
            // A known packet is not its connection's opening one. As for answers, only a rule that opens counts then.
            opening = opening.stream().flatMap(match -> Stream.concat(
                ace.askedTraits().stream().flatMap(traits -> Matches.having(traits, match.metadata(0, KNOWN)).stream()),
                Stream.of(match.metadata(KNOWN, KNOWN)).filter(known -> ace.handling().opens()))).toList();
        }
        decide(ace.name(), ace.handling(), priority, ace.ends(), opening, Matches.replying(ace, base));
    }

    private void defaults() {
        decide(Policy.DEFAULT_RULE, policy.byDefault(), DEFAULT_PRIORITY, Ends.ANY, IP, List.of(Match.ANY));
        deny(rule(NOT_IP, OPENING, 1, Match.ANY));
        rules.add(rule(STEER, TRACKING, 1, Match.ANY).goTo(REFUSAL));
        deny(rule(INVALID, REFUSAL, 1, Match.ANY));
    }

    /** A rule that drops still steers: its packet may be an answer. So it is counted only in the last table. */
    private void decide(String name, Handling handling, int priority, Ends ends, Iterable<Match> opening,
            Iterable<Match> replying) {
        boolean accepts = handling.accepts();
        long verdict = (handling.untracked() ? UNTRACKED : accepts ? OPENS : priority)
            | (handling.logged() ? LOGGED : 0) | (long) ids.of(name) << RULE_SHIFT;
        for (Match match : opening) {
            rules.add(rule(accepts ? name : STEER, OPENING, priority, match).program(SetMaps.instance(ends))
                .writeMetadata(verdict & decision, decision).goTo(REPLYING));
        }
        for (Match match : replying) {
            rules.add(rule(STEER, REPLYING, priority, match).program(SetMaps.instance(ends.mirrored()))
                .writeMetadata(handling.opens() ? REPLIES : 0, REPLIES).goTo(TRACKING));
        }
        if (!accepts) {
            deny(rule(name, REFUSAL, 100, Match.ANY.metadata(priority, DENIER)));
        }
        zones.stream().filter(zone -> handling.rejects() && zone.has(Part.REJECT)).map(zone -> zone.zone().name())
            .forEach(zone -> deny(rule(name, REFUSAL, 200, Match.ANY.metadata(priority | bits(zone), DENIER | ZONE))
                .program(Part.REJECT.instance(zone))));
    }

    private void tracking(Instances programs) {
        Zone zone = programs.zone();
        if (programs.has(Part.METER)) {
            deny(rule(OVER_LIMIT, TRACKING, 200, Match.ANY.metadata(bits(zone.name()), ZONE | DENIER))
                .program(Part.METER.instance(zone.name())));
        }
        for (Match ip : programs.has(Part.RESET) ? IP : List.<Match>of()) {
            // What passes is the reset that the program has made of the segment.
            pass(rule(INVALID, REFUSAL, 300, ip.metadata(bits(zone.name()), ZONE).tcpFlags(Headers.ACK,
                Headers.SYN | Headers.RST | Headers.ACK)).program(Part.RESET.instance(zone.name())));
        }
        for (PacketClass packets : PacketClass.values()) {
            long bits = bits(zone.name()) | (packets.mayOpen() ? OPENS : 0) | (packets.mayReply() ? REPLIES : 0);
            pass(rule(STEER, TRACKING, 100, Match.ANY.metadata(bits, ZONE | OPENS | REPLIES))
                .program(packets.instance(zone.name())));
        }
    }

    /** The compact tracker opens for any SYN and passes all that is not TCP, so it must see only what may. */
    private void compactTracking(Zone zone) {
        long bits = bits(zone.name());
        String tracker = Instances.compactTracker(zone);
        for (int header : Protocols.IPV6_EXTENSIONS) {
            rules.add(rule(STEER, TRACKING, 700, Match.ANY.metadata(bits, ZONE).ipv6().protocol(header)).goTo(REFUSAL));
        }
        for (Match ip : IP) {
            Match opens = ip.metadata(bits | OPENS, ZONE | OPENS);
            for (Match match : List.of(opens.tcp(), opens.udp(), opens.icmp())) {
                pass(rule(STEER, TRACKING, 600, match).program(tracker));
                rules.add(rule(STEER, TRACKING, 500, match).goTo(REFUSAL));
            }
            pass(rule(STEER, TRACKING, 400, opens));
            Match replies = ip.metadata(bits | REPLIES, ZONE | OPENS | REPLIES).tcp();
            rules.add(rule(STEER, TRACKING, 300, replies.syn()).goTo(REFUSAL));
            pass(rule(STEER, TRACKING, 200, replies).program(tracker));
        }
    }

    private long bits(String zone) {
        return (long) policy.zones().stream().map(Zone::name).toList().indexOf(zone) << ZONE_SHIFT;
    }

    private static Rule.Builder rule(String name, int table, int priority, Match match) {
        return Rule.named(name).table(table).priority(priority).match(match);
    }

    /** Later stages expect the metadata to be clear. */
    private void pass(Rule.Builder rule) {
        rules.add(rule.writeMetadata(0, ours).pass());
    }

    private void deny(Rule.Builder rule) {
        if (variant.logOnly()) {
            pass(rule);
        } else {
            rules.add(rule.drop());
        }
    }
}
