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
    /** Each takes up to six more rules, and the largest policy must still fit a switch. */
    private static final int MAX_ZONE_MATCHES = 4096;

    private FragmentRules() {
    }

    static boolean apply(Policy policy, Capabilities capabilities) {
        return policy.tracking().fragments() && Profile.of(capabilities) == Profile.FULL
            && capabilities.has(Capabilities.Feature.HOLD_FRAGMENTS)
            && policy.zones().stream().mapToInt(zone -> Matches.of(zone).size()).sum() <= MAX_ZONE_MATCHES;
    }

    /** The rules to put before those that steer a zone's packets to the policy, which all have one match. */
    static List<Rule> before(List<Rule> steering, Zone zone, boolean logOnly) {
        List<Rule> rules = new ArrayList<>();
        Rule last = steering.getLast();
        for (Match ip : List.of(last.match().ipv4(), last.match().ipv6())) {
            Rule.Builder early = above(last, HELD, ip.laterFragment()).program(Part.EARLY.instance(zone.name()));
            rules.add(logOnly ? early.pass() : early.output(Action.Output.HOLD).drop());
            for (Rule rule : logOnly ? List.<Rule>of() : steering) {
                Rule.Builder first =
                    above(rule, rule.name(), ip.firstFragment()).program(rule.instance()).output(Action.Output.HOLD);
                rule.actions().forEach(first::action);
                rules.add(first.then(rule.next()));
            }
        }
        return rules;
    }

    private static Rule.Builder above(Rule steering, String name, Match match) {
        return Rule.named(name).table(steering.table()).priority(steering.priority() + ABOVE_STEERING).match(match);
    }
}
