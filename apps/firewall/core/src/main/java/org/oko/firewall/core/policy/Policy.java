package org.oko.firewall.core.policy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.oko.packet.PrefixSet;

/**
 * A checked policy.
 *
 * @param switches node ids, or {@link #EVERY_SWITCH}
 * @param zones by name, with the default zone first
 * @param aces as a switch with prefix maps gets them: a rule that still names sets looks them up in maps
 * @param sharedSets those that the rules name, in their order
 * @param sets the contents of the policy's own sets, and after {@link #withShared} of the shared ones
 * @param fingerprint a hash of the document that it was read from
 */
public record Policy(String name, Set<String> switches, boolean logOnly, Handling byDefault,
        boolean acceptsStaleVerdicts, List<Zone> zones, List<Ace> aces, List<SetName> sharedSets,
        Map<SetName, PrefixSet> sets, Link link, Tracking tracking, String fingerprint, List<Warning> warnings) {
    public static final String EVERY_SWITCH = "*";
    /** Stands for the default action wherever a rule is named. */
    public static final String DEFAULT_RULE = "(default)";
    public static final int MAX_RULES = 10_000;
    /** The most rules with limits or logging. */
    public static final int MAX_METERED_RULES = 256;
    public static final int MAX_ZONES = 16;
    /** The most OpenFlow matches that the rules may expand to, in one direction. */
    public static final int MAX_MATCHES = 100_000;

    /** What passes before any rule is consulted. */
    public record Link(boolean arp, boolean neighbourDiscovery, Set<Integer> etherTypes) {
    }

    public Policy {
        switches = Set.copyOf(switches);
        zones = List.copyOf(zones);
        aces = List.copyOf(aces);
        sharedSets = List.copyOf(sharedSets);
        sets = Map.copyOf(sets);
        warnings = List.copyOf(warnings);
    }

    /** What the rule of that name does, or the default action. */
    public Handling handlingOf(String rule) {
        return aces.stream().filter(ace -> ace.name().equals(rule)).map(Ace::handling).findFirst().orElse(byDefault);
    }

    public boolean matchesTraits() {
        return aces.stream().anyMatch(ace -> !ace.traits().isAny());
    }

    public boolean has(Predicate<Handling> kind) {
        return kind.test(byDefault) || aces.stream().map(Ace::handling).anyMatch(kind);
    }

    /** With the contents of its shared sets. The function throws for one that it does not have. */
    public Policy withShared(Function<SetName, PrefixSet> contents) {
        Map<SetName, PrefixSet> all = new HashMap<>(sets);
        sharedSets.forEach(set -> all.put(set, contents.apply(set)));
        return with(aces, all);
    }

    /** For a switch without prefix maps. Throws a {@link PolicyException} if the sets are too large for that. */
    public Policy withSetsAsRules() {
        sharedSets.forEach(this::set);
        return with(SetPlacement.inRules(aces, sets), sets);
    }

    public PrefixSet set(SetName set) {
        PrefixSet contents = sets.get(set);
        if (contents == null) {
            throw new IllegalStateException("Policy '" + name + "' was not given the contents of " + set);
        }
        return contents;
    }

    /** The zone of a packet; -1 stands for no VLAN tag or an unknown port. */
    public Zone zoneOf(int vlan, long ingressPort) {
        return zones.stream().skip(1).filter(zone -> zone.holds(vlan, ingressPort)).findFirst()
            .orElse(zones.getFirst());
    }

    private Policy with(List<Ace> otherAces, Map<SetName, PrefixSet> otherSets) {
        return new Policy(name, switches, logOnly, byDefault, acceptsStaleVerdicts, zones, otherAces, sharedSets,
            otherSets, link, tracking, fingerprint, warnings);
    }
}
