package org.oko.firewall.core.stage;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.oko.firewall.core.policy.Ace;
import org.oko.firewall.core.policy.Ends;
import org.oko.firewall.core.policy.Evaluator;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.Protocols;
import org.oko.firewall.core.policy.Zone;
import org.oko.pipeline.Match;
import org.oko.pipeline.Rule;

/**
 * The rules of the stage.
 *
 * <pre>
 * 0 ENTRY     finds the zone; a packet that these very rules have classed before passes here, and a
 *             fragment waits for its first
 * 1 OPENING   may the packet open a connection?
 * 2 REPLYING  may its destination open the connection that it would answer?
 * 3 TRACKING  runs the tracker's instance for the two answers, once
 * 4 REFUSAL   counts what the tracker did not pass against the rule that denied it, and drops it
 * </pre>
 *
 * <p>In tables 1 and 2, a rule with address sets has a program that looks the addresses up.
 */
public final class Tables {
    public static final int OPENING = 1;
    public static final String NOT_IP = "(not-ip)";

    private static final String ESTABLISHED = "(established)";
    private static final String INVALID = "(invalid)";
    private static final String ARP = "(arp)";
    private static final String ETHERTYPE = "(ethertype)";
    private static final int ENTRY = 0;
    private static final int REPLYING = 2;
    private static final int TRACKING = 3;
    private static final int REFUSAL = 4;
    /** A rule that only steers. A policy's rule cannot have such a name, so the counters do not mix. */
    private static final String STEER = "(steer)";
    private static final int DEFAULT_PRIORITY = 2;

    // The metadata holds the priority of the rule that denies, the class, and the zone.
    private static final long DENIER = 0x7fff;
    private static final long OPENS = 1L << 16;
    private static final long REPLIES = 1L << 17;
    private static final int ZONE_SHIFT = 18;
    private static final long ZONE = (Policy.MAX_ZONES - 1L) << ZONE_SHIFT;
    private static final long OURS = DENIER | OPENS | REPLIES | ZONE;
    private static final List<Match> IP = List.of(Match.ANY.ipv4(), Match.ANY.ipv6());

    private final Policy policy;
    private final boolean logOnly;
    private final List<Rule> rules = new ArrayList<>();

    private Tables(Policy policy, boolean logOnly) {
        this.policy = policy;
        this.logOnly = logOnly;
    }

    static List<Rule> of(Policy policy, Profile profile, boolean logOnly, boolean holds,
            Map<String, Integer> priorities) {
        Tables tables = new Tables(policy, logOnly);
        for (Zone zone : policy.zones()) {
            tables.entry(zone, profile, holds);
            if (profile == Profile.FULL) {
                tables.tracking(zone);
            } else {
                tables.compactTracking(zone);
            }
        }
        tables.link();
        policy.aces().forEach(ace -> tables.ace(ace, priorities.get(ace.name())));
        tables.defaults();
        return List.copyOf(tables.rules);
    }

    /** The names under which a policy's packets are counted, in the order to show, and whether each accepts. */
    public static Map<String, Boolean> countedRules(Policy policy) {
        Map<String, Boolean> names = new LinkedHashMap<>();
        policy.aces().forEach(ace -> names.put(ace.name(), ace.accepts()));
        names.put(Policy.DEFAULT_RULE, policy.acceptsByDefault());
        List.of(ESTABLISHED, ARP, Evaluator.NEIGHBOUR_DISCOVERY, ETHERTYPE).forEach(name -> names.put(name, true));
        List.of(INVALID, NOT_IP).forEach(name -> names.put(name, false));
        return names;
    }

    private void entry(Zone zone, Profile profile, boolean holds) {
        int priority = zone.name().equals(Zone.DEFAULT) ? 100 : 300;
        for (Match match : Matches.of(zone)) {
            if (profile == Profile.FULL) {
                rules.add(rule(ESTABLISHED, ENTRY, priority + 100, match).program(Instances.resumer(zone)).pass());
            }
            rules.add(rule(STEER, ENTRY, priority, match).writeMetadata(bits(zone.name()), OURS).goTo(OPENING));
            if (holds) {
                rules.addAll(FragmentRules.before(rules.getLast(), zone, logOnly));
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
        decide(ace.name(), ace.accepts(), priority, ace.ends(), Matches.opening(ace, base),
            Matches.replying(ace, base));
    }

    private void defaults() {
        decide(Policy.DEFAULT_RULE, policy.acceptsByDefault(), DEFAULT_PRIORITY, Ends.ANY, IP, List.of(Match.ANY));
        deny(rule(NOT_IP, OPENING, 1, Match.ANY));
        rules.add(rule(STEER, TRACKING, 1, Match.ANY).goTo(REFUSAL));
        deny(rule(INVALID, REFUSAL, 1, Match.ANY));
    }

    /** A rule that drops still steers: its packet may be an answer. So it is counted only in the last table. */
    private void decide(String name, boolean accepts, int priority, Ends ends, Iterable<Match> opening,
            Iterable<Match> replying) {
        for (Match match : opening) {
            rules.add(rule(accepts ? name : STEER, OPENING, priority, match).program(SetMaps.instance(ends))
                .writeMetadata(accepts ? OPENS : priority, OPENS | DENIER).goTo(REPLYING));
        }
        for (Match match : replying) {
            rules.add(rule(STEER, REPLYING, priority, match).program(SetMaps.instance(ends.mirrored()))
                .writeMetadata(accepts ? REPLIES : 0, REPLIES).goTo(TRACKING));
        }
        if (!accepts) {
            deny(rule(name, REFUSAL, 100, Match.ANY.metadata(priority, DENIER)));
        }
    }

    private void tracking(Zone zone) {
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
        rules.add(rule.writeMetadata(0, OURS).pass());
    }

    private void deny(Rule.Builder rule) {
        if (logOnly) {
            pass(rule);
        } else {
            rules.add(rule.drop());
        }
    }
}
