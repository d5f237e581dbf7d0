package org.oko.antiddos.core.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.oko.antiddos.core.stage.ListRules;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetUse;
import org.oko.packet.PrefixSet;

/**
 * Remembers which contents of the sets one switch has taken and refused. A stage is refused whole, so a set that the
 * switch has no memory for would otherwise keep every mitigation off it.
 */
final class SetFallback {
    /** One refusal may be chance. */
    private static final int REFUSALS = 2;

    private Map<SetUse, PrefixSet> confirmed = Map.of();
    private Map<SetUse, PrefixSet> suspected = Map.of();
    private String why = "";
    private int refusals;

    /** Leaves out the contents that the switch refuses, until they change or it connects again. */
    ListRules rules(boolean prefixMaps, SetContents wanted) {
        Map<SetUse, PrefixSet> found = new HashMap<>(wanted.found());
        Map<SetUse, String> missing = new HashMap<>(wanted.missing());
        if (refusals >= REFUSALS) {
            suspected.forEach((use, prefixes) -> {
                if (found.remove(use, prefixes)) {
                    missing.put(use, "the switch refuses the set '" + use.name() + "': " + why);
                }
            });
        }
        return new ListRules(prefixMaps, new SetContents(found, missing, false), confirmed);
    }

    void taken(Map<SetUse, PrefixSet> sets) {
        confirmed = sets;
        if (sets.entrySet().containsAll(suspected.entrySet())) {
            refusals = 0;
        }
    }

    void refused(Map<SetUse, PrefixSet> sets, Throwable cause) {
        Map<SetUse, PrefixSet> changed = new HashMap<>(sets);
        confirmed.forEach(changed::remove);
        // Refused without them too: they were not the cause.
        refusals = changed.isEmpty() ? 0 : changed.equals(suspected) ? refusals + 1 : 1;
        suspected = changed;
        why = Optional.ofNullable(cause.getMessage()).orElse(cause.toString());
    }
}
