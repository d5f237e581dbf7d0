package org.oko.antiddos.core.stage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetMembers;
import org.oko.app.stage.SetRules;
import org.oko.app.stage.SetUse;
import org.oko.packet.PrefixSet;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;

/**
 * The rules for the sets that services block and allow, in one plan of one switch. A set must never hold up a
 * mitigation, so one that is missing or too large is a problem to report, and goes on with what the switch had of it.
 */
public final class ListRules {
    private final SetRules rules;
    private final SetContents wanted;
    private final Map<SetUse, PrefixSet> earlier;
    private final Map<SetUse, PrefixSet> used = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    public ListRules(boolean prefixMaps, SetContents wanted, Map<SetUse, PrefixSet> earlier) {
        rules = new SetRules(prefixMaps, "set/");
        this.wanted = wanted;
        this.earlier = earlier;
    }

    /** What the rules so far hold. */
    public Map<SetUse, PrefixSet> used() {
        return Map.copyOf(used);
    }

    /** Narrows a rule to the packets from a set's members, or else to them. */
    List<Rule> narrow(Rule rule, SetUse use, boolean from) {
        try {
            return narrow(rule, wanted.require(use), from);
        } catch (IllegalArgumentException e) {
            List<Rule> kept = fromEarlier(use, rule, from);
            problems.add(e.getMessage() + (kept.isEmpty() ? "" : "; its earlier contents stay in force"));
            return kept;
        }
    }

    List<ProgramInstance> instances() {
        return rules.instances();
    }

    List<String> problems() {
        return problems.stream().distinct().toList();
    }

    private List<Rule> fromEarlier(SetUse use, Rule rule, boolean from) {
        try {
            return earlier.containsKey(use) ? narrow(rule, new SetMembers(use, earlier.get(use)), from) : List.of();
        } catch (IllegalArgumentException e) {
            return List.of();
        }
    }

    private List<Rule> narrow(Rule rule, SetMembers members, boolean from) {
        List<Rule> narrowed = from ? rules.narrow(rule, members, null) : rules.narrow(rule, null, members);
        used.put(members.use(), members.prefixes());
        return narrowed;
    }
}
