package org.oko.firewall.core.stage;

import java.util.ArrayList;
import java.util.List;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.Zone;
import org.oko.pipeline.Action;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Match;
import org.oko.pipeline.Rule;

/**
 * Has the switch hold the fragments that come before their first. Each first fragment releases them, whatever its
 * verdict, and the tracker then judges them as if they had come after it.
 */
public final class FragmentRules {
    public static final String HELD = "(held)";

    private static final int ABOVE_STEERING = 50;
    /** Each takes four more rules, and the largest policy must still fit a switch. */
    private static final int MAX_ZONE_MATCHES = 4096;

    private FragmentRules() {
    }

    static boolean apply(Policy policy, Capabilities capabilities) {
        return policy.tracking().fragments() && Profile.of(capabilities) == Profile.FULL
            && capabilities.has(Capabilities.Feature.HOLD_FRAGMENTS)
            && policy.zones().stream().mapToInt(zone -> Matches.of(zone).size()).sum() <= MAX_ZONE_MATCHES;
    }

    static String instance(Zone zone) {
        return zone.name() + ".early";
    }

    /** The rules to put before the one that steers a zone's packets to the policy. */
    static List<Rule> before(Rule steering, Zone zone, boolean logOnly) {
        List<Rule> rules = new ArrayList<>();
        for (Match ip : List.of(steering.match().ipv4(), steering.match().ipv6())) {
            Rule.Builder early = above(steering, HELD, ip.laterFragment()).program(instance(zone));
            if (logOnly) {
                rules.add(early.pass());
            } else {
                rules.add(early.output(Action.Output.HOLD).drop());
                Rule.Builder first = above(steering, steering.name(), ip.firstFragment()).output(Action.Output.HOLD);
                steering.actions().forEach(first::action);
                rules.add(first.then(steering.next()));
            }
        }
        return rules;
    }

    private static Rule.Builder above(Rule steering, String name, Match match) {
        return Rule.named(name).table(steering.table()).priority(steering.priority() + ABOVE_STEERING).match(match);
    }
}
