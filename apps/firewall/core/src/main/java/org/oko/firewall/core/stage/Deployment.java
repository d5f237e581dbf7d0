package org.oko.firewall.core.stage;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.firewall.core.policy.Ace;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.RuleIds;
import org.oko.firewall.core.policy.SetName;
import org.oko.firewall.core.policy.Zone;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;

/**
 * A policy compiled for one switch.
 *
 * <p>A connection remembers the stamp of the rules that classed it, and skips the rules while that stamp is in force.
 * So a change goes in two steps: one without a stamp, under which every packet meets the rules, old or new, and then
 * {@link #stamped}. No connection can get the new stamp from the old rules.
 *
 * <p>A switch changes the contents of maps before it swaps the rules. So where both change, the first step shows the
 * new contents to the new rules alone, and the second changes nothing that those see.
 */
public final class Deployment {
    private final Policy policy;
    private final Variant variant;
    private final RuleIds ruleIds;
    private final boolean needsAcknowledgement;
    private final Map<String, Integer> priorities;
    private final List<Instances> instances;
    private final SetMaps maps;
    private final List<Rule> rules;

    /**
     * Rules keep the priorities given here where they can, so that an edit changes few OpenFlow rules.
     *
     * @param policy with the contents of its shared sets
     * @throws IllegalArgumentException if the switch has no prefix maps, and the sets are too large to be rules
     */
    public Deployment(Policy policy, Capabilities capabilities, Map<String, Integer> previousPriorities) {
        this.policy = policy;
        Profile profile = Profile.of(capabilities);
        Requirements.check(policy, capabilities);
        needsAcknowledgement = capabilities.staleVerdicts() && !policy.acceptsStaleVerdicts() && !policy.logOnly();
        variant = new Variant(profile, policy.logOnly() || needsAcknowledgement,
            FragmentRules.apply(policy, capabilities), Variant.informs(capabilities));
        ruleIds = new RuleIds(policy);
        priorities = Map.copyOf(Priorities.assign(policy.aces().stream().map(Ace::name).toList(), previousPriorities));
        Policy placed = profile == Profile.FULL && capabilities.has(Capabilities.Feature.PREFIX_MAPS) ? policy
            : policy.withSetsAsRules();
        maps = new SetMaps(placed);
        instances = policy.zones().stream().map(zone -> new Instances(policy, zone, variant, ruleIds)).toList();
        rules = Tables.of(placed, variant, instances, priorities, ruleIds);
    }

    /** What to declare, in turn, to a switch on which no rules but these look into the maps. */
    public List<StageSpec> steps() {
        return List.of(spec(0, false, maps.settled()), stamped());
    }

    /** The same for a switch that has the other deployment. */
    public List<StageSpec> stepsFrom(Deployment old) {
        if (!rules.equals(old.rules)) {
            return List.of(spec(0, false, maps.comingFrom(old.maps)), stamped());
        }
        // The change of the maps is itself the swap, and the switch writes the stamp after it.
        return policy.fingerprint().equals(old.policy.fingerprint()) ? List.of(stamped()) : steps();
    }

    /** The same for a switch whose maps hold what nobody knows. The sets are sent whole. */
    public List<StageSpec> stepsFromUnknown() {
        return List.of(spec(0, false, maps.apart()), stamped());
    }

    public boolean hasMaps() {
        return !maps.instanceNames().isEmpty();
    }

    /** Whether a switch has maps of sets, given the instances that it would load and unload to get {@link #stamped}. */
    public boolean findsMaps(List<String> loaded, List<String> unloaded) {
        return !loaded.containsAll(maps.instanceNames()) || unloaded.stream().anyMatch(SetMaps::isInstance);
    }

    public StageSpec stamped() {
        return spec(stamp(), false, maps.settled());
    }

    /** As {@link #stamped}, but the tracker records every verdict, without a rate limit. */
    public StageSpec traced() {
        return spec(stamp(), true, maps.settled());
    }

    public Policy policy() {
        return policy;
    }

    public Profile profile() {
        return variant.profile();
    }

    public RuleIds ruleIds() {
        return ruleIds;
    }

    /** Whether killed connections can be kept from coming back, and be reset. */
    public boolean marksKilled() {
        return variant.informs();
    }

    /** The zones whose connections this switch shares. */
    public List<Zone> sharedZones() {
        return instances.stream().filter(Instances::shares).map(Instances::zone).toList();
    }

    /** What the switch leaves out. It passes nothing more for that. */
    public List<String> switchedOff() {
        boolean unshared = !variant.informs()
            && policy.zones().stream().anyMatch(zone -> zone.shareGroup().isPresent());
        return Stream.concat(profile().switchedOff().stream(),
            Stream.of("sharing connections with other switches").filter(what -> unshared)).toList();
    }

    /** Whether the policy asks to enforce, but runs log-only because the switch has stale verdicts. */
    public boolean needsAcknowledgement() {
        return needsAcknowledgement;
    }

    public boolean enforces() {
        return !policy.logOnly() && !needsAcknowledgement;
    }

    public Map<String, Integer> priorities() {
        return priorities;
    }

    public int flows() {
        return rules.size();
    }

    public long maxConnections() {
        return profile() == Profile.FULL ? policy.zones().stream().mapToLong(Zone::maxConnections).sum()
            : (long) Profile.COMPACT_CONNECTIONS * policy.zones().size();
    }

    /** The fingerprint covers the policy's own sets, but not the shared ones. */
    private int stamp() {
        long hash = Long.parseUnsignedLong(policy.fingerprint(), 16);
        for (SetName set : policy.sharedSets()) {
            hash = (hash ^ policy.set(set).digest()) * 0x9e3779b97f4a7c15L;
            hash ^= hash >>> 32;
        }
        return (int) hash | 1;
    }

    private StageSpec spec(int stamp, boolean trace, List<ProgramInstance> lookups) {
        return new StageSpec(Stream.concat(instances.stream().flatMap(zone -> zone.with(stamp, trace).stream()),
            lookups.stream()).toList(), rules);
    }
}
