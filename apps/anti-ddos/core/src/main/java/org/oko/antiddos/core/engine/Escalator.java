package org.oko.antiddos.core.engine;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.oko.antiddos.core.bgp.FlowSpec;
import org.oko.antiddos.core.bgp.Route;
import org.oko.antiddos.core.detect.Watches;
import org.oko.antiddos.core.model.Escalation;
import org.oko.antiddos.core.model.Escalation.Method;
import org.oko.antiddos.core.model.EscalationPolicy;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.packet.IpPrefix;

/** Decides which mitigations the upstream routers are asked to enforce, and for how long. */
final class Escalator {
    /** How long a FlowSpec rule has to take effect before a blackhole takes its place. */
    private static final long FLOWSPEC_TRIAL_MS = 10_000;
    /** A mitigation with less of the attack's bits is not what fills the uplink. */
    private static final double LEAST_SHARE = 0.05;

    private final Lifecycle lifecycle;
    private EscalationPolicy policy = EscalationPolicy.NONE;
    private boolean hasPeers;

    Escalator(Lifecycle lifecycle) {
        this.lifecycle = lifecycle;
    }

    void configure(EscalationPolicy changed) {
        policy = changed;
    }

    void hasPeers(boolean any) {
        hasPeers = any;
    }

    List<Route> routes() {
        return Route.of(lifecycle.mitigations().present(), policy);
    }

    /** Takes the bits a second of the mitigation's flood, and of the whole attack. */
    void review(Service service, Watches watches, Tracked tracked, long bits, long attackBits, long now) {
        Escalation present = tracked.mitigation().escalation();
        long load = tracked.mitigation().enforced() && !tracked.isLeftToOperator()
            && bits >= LEAST_SHARE * attackBits ? attackBits : 0;
        boolean flowspec = policy.flowspecAbove() > 0 && load >= policy.flowspecAbove();
        boolean blackhole = policy.blackholeAbove() > 0 && load >= policy.blackholeAbove();
        if (present != null && (now >= present.until() || !policy.allows(present))) {
            end(tracked, now, policy.allows(present) ? "its hold time is over" : "the config no longer allows it");
        } else if (present == null) {
            if (!(flowspec && attempt(service, watches, tracked, Method.FLOWSPEC, now)) && blackhole) {
                attempt(service, watches, tracked, Method.BLACKHOLE, now);
            }
        } else if (blackhole && present.method() == Method.FLOWSPEC && now - present.since() >= FLOWSPEC_TRIAL_MS) {
            attempt(service, watches, tracked, Method.BLACKHOLE, now);
        }
    }

    private boolean attempt(Service service, Watches watches, Tracked tracked, Method method, long now) {
        try {
            escalate(service, watches, tracked, method, false, now);
            return true;
        } catch (IllegalArgumentException refusal) {
            if (tracked.isFirstRefusal(method)) {
                announce(tracked, Event.Type.ESCALATION_REFUSED, now, refusal.getMessage());
            }
            return false;
        }
    }

    /** Throws an {@link IllegalArgumentException} with the reason against it. {@code force} accepts any collateral. */
    void escalate(Service service, Watches watches, Tracked tracked, Method method, boolean force, long now) {
        Remedy remedy = tracked.mitigation().remedy();
        Pattern expressed = FlowSpec.of(remedy, service);
        IpPrefix to = expressed.prefix(Key.TO).orElse(null);
        String refusal = tracked.id() + " is not announced as "
            + (method == Method.FLOWSPEC ? "FlowSpec: " : "a blackhole: ");
        if (remedy.isOutbound() || to == null || !policy.covers(to)) {
            throw new IllegalArgumentException(refusal + (remedy.isOutbound() ? "its flood is outbound"
                : to == null ? "a route has one prefix, and it covers several; add a mitigation with 'to=PREFIX'"
                : to + " is in no prefix under 'escalation'"));
        }
        Pattern rule = method == Method.FLOWSPEC ? expressed : Pattern.of(new Term.Prefix(Key.TO, to));
        double collateral = watches.of(false).collateral(packet -> FlowSpec.hits(rule, packet), true);
        Optional<String> obstacle = method == Method.BLACKHOLE ? againstBlackhole(rule, to)
            : force ? Optional.empty() : againstFlowSpec(rule, collateral, service);
        obstacle.or(() -> hasPeers ? Optional.empty()
            : Optional.of("no BGP speaker has a session with a router; see 'oko up --bgp'")).ifPresent(why -> {
                throw new IllegalArgumentException(refusal + why);
            });
        lifecycle.mitigations().put(tracked.mitigation().escalated(new Escalation(method, rule.toString(), collateral,
            now, now + policy.holdTime().toMillis())), now);
        announce(tracked, Event.Type.ESCALATED, now, "The routers are asked to " + (method == Method.FLOWSPEC
            ? "drop " + rule : "blackhole " + to) + " for " + policy.holdTime().toSeconds() + " seconds");
    }

    private static Optional<String> againstFlowSpec(Pattern rule, double collateral, Service service) {
        if (!FlowSpec.closesPort(rule) && collateral <= service.thresholds().maxCollateral()) {
            return Optional.empty();
        }
        String harm = collateral == 0 ? "shut out every client"
            : String.format(Locale.ROOT, "hit %.2f%% of the honest packets", 100 * collateral);
        return Optional.of("a router can match only '" + rule + "' and spares nobody, which would " + harm);
    }

    private Optional<String> againstBlackhole(Pattern rule, IpPrefix to) {
        long others = lifecycle.mitigations().present().stream().map(Mitigation::escalation)
            .filter(one -> one != null && one.method() == Method.BLACKHOLE).map(Escalation::signature)
            .filter(victim -> !victim.equals(rule.toString())).distinct().count();
        return Optional.ofNullable(policy.blackholes() == 0 ? "the config has no 'blackhole'"
            : !to.isHost() ? to + " is more than one host"
            : others >= policy.blackholes() ? others + " hosts are blackholed, which is the limit" : null);
    }

    /** The flood was out of sight, and the mitigation now waits for it to come back. */
    void end(Tracked tracked, long now, String why) {
        lifecycle.mitigations().put(tracked.mitigation().escalated(null), now);
        tracked.watchFrom(now);
        announce(tracked, Event.Type.ESCALATION_ENDED, now, "The route of " + tracked.id() + " is withdrawn: " + why);
    }

    private void announce(Tracked tracked, Event.Type type, long now, String message) {
        lifecycle.observer().announce(Event.about(tracked.mitigation(), type, now, message));
    }
}
