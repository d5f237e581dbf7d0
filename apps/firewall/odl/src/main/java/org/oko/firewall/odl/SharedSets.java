package org.oko.firewall.odl;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetUse;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.firewall.core.policy.SetName;
import org.oko.firewall.core.policy.Warning;
import org.oko.plugin.host.App;

/** Gives policies the shared sets that they name. A set that is missing is never taken for an empty one. */
record SharedSets(App app) {
    /** Throws an {@link IllegalArgumentException} that says why, if a set is missing. */
    Policy fill(Policy policy) {
        SetContents contents = contents(policy);
        return policy.withShared(set -> contents.require(use(set)).prefixes());
    }

    /** Why the policy must wait, if one of its sets is still loading. */
    Optional<String> awaited(Policy policy) {
        SetContents contents = contents(policy);
        return contents.loading() ? Optional.of(String.join(", and ", reasons(contents))) : Optional.empty();
    }

    /** A reason for each of its sets that is not there. */
    List<String> missing(Policy policy) {
        return reasons(contents(policy));
    }

    /** What the author of a policy should hear. */
    List<String> warnings(Policy policy) {
        return Stream.concat(policy.warnings().stream().map(Warning::text),
            missing(policy).stream().map(why -> "No switch gets the policy yet: " + why)).toList();
    }

    void announce(Assignments config) {
        Map<String, String> users = new HashMap<>();
        for (PolicyDocument document : config.documents()) {
            Policy policy = document.policy();
            policy.sharedSets().forEach(set -> users.putIfAbsent(set.name(), "policy '" + policy.name() + "'"));
        }
        app.sets().use("firewall", users);
    }

    private SetContents contents(Policy policy) {
        return app.sets(policy.sharedSets().stream().map(SharedSets::use).toList());
    }

    private static List<String> reasons(SetContents contents) {
        return contents.missing().values().stream().distinct().sorted().toList();
    }

    private static SetUse use(SetName set) {
        return new SetUse(set.name(), set.kind() == SetName.Kind.SHARED_TO_BLOCK);
    }
}
