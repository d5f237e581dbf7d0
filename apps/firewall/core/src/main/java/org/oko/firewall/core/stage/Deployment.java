package org.oko.firewall.core.stage;

import java.util.List;
import java.util.Map;
import org.oko.firewall.core.policy.Ace;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.Zone;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;

/**
 * A policy compiled for one switch.
 *
 * <p>A connection remembers the stamp of the rules that classed it, and skips the rules while that stamp is in force.
 * So a change goes in two steps: {@link #unstamped}, under which every packet meets the rules, old or new, and then
 * {@link #stamped}. No connection can get the new stamp from the old rules.
 */
public final class Deployment {
    private final Policy policy;
    private final Profile profile;
    private final boolean needsAcknowledgement;
    private final Map<String, Integer> priorities;
    private final List<Instances> instances;
    private final List<Rule> rules;

    /** Rules keep the priorities given here where they can, so that an edit changes few OpenFlow rules. */
    public Deployment(Policy policy, Capabilities capabilities, Map<String, Integer> previousPriorities) {
        this.policy = policy;
        profile = Profile.of(capabilities);
        needsAcknowledgement = capabilities.staleVerdicts() && !policy.acceptsStaleVerdicts() && !policy.logOnly();
        boolean logOnly = policy.logOnly() || needsAcknowledgement;
        priorities = Map.copyOf(Priorities.assign(policy.aces().stream().map(Ace::name).toList(), previousPriorities));
        rules = Tables.of(policy, profile, logOnly, priorities);
        instances = policy.zones().stream().map(zone -> new Instances(policy, zone, profile, logOnly)).toList();
    }

    public StageSpec unstamped() {
        return spec(0, false);
    }

    public StageSpec stamped() {
        return spec(stamp(), false);
    }

    /** As {@link #stamped}, but the tracker records every verdict, without a rate limit. */
    public StageSpec traced() {
        return spec(stamp(), true);
    }

    public Policy policy() {
        return policy;
    }

    public Profile profile() {
        return profile;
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
        return profile == Profile.FULL ? policy.zones().stream().mapToLong(Zone::maxConnections).sum()
            : (long) Profile.COMPACT_CONNECTIONS * policy.zones().size();
    }

    private int stamp() {
        return (int) Long.parseUnsignedLong(policy.fingerprint(), 16) | 1;
    }

    private StageSpec spec(int stamp, boolean trace) {
        return new StageSpec(instances.stream().flatMap(zone -> zone.with(stamp, trace).stream()).toList(), rules);
    }
}
