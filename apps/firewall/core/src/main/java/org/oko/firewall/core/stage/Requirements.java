package org.oko.firewall.core.stage;

import java.util.List;
import java.util.function.Predicate;
import org.oko.firewall.core.policy.Ace;
import org.oko.firewall.core.policy.Policy;
import org.oko.pipeline.Capabilities;

/** Refuses, by name, what a policy asks for and a switch cannot do. Leaving it out would change the verdicts. */
final class Requirements {
    private record Need(String what, Predicate<Ace> asked) {
    }

    private static final List<Need> NEEDS = List.of(
        new Need("match on length, TTL, DSCP or TCP flags", ace -> !ace.traits().isAny()),
        new Need("reject", ace -> ace.handling().rejects()),
        new Need("pass packets untracked", ace -> ace.handling().untracked()),
        new Need("limit or log a rule", ace -> ace.handling().isMetered()));
    private static final String CURE = "; that takes our own switch, later than release 1.0";

    private Requirements() {
    }

    static void check(Policy policy, Capabilities capabilities) {
        if (Variant.informs(capabilities)) {
            return;
        }
        for (Need need : NEEDS) {
            policy.aces().stream().filter(need.asked).findFirst().ifPresent(ace -> {
                throw new IllegalArgumentException("rule '" + ace.name() + "': this switch cannot " + need.what + CURE);
            });
        }
        if (policy.byDefault().rejects()) {
            throw new IllegalArgumentException("default-action: this switch cannot reject" + CURE);
        }
    }
}
