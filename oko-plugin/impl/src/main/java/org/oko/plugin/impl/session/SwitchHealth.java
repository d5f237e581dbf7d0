package org.oko.plugin.impl.session;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a switch says is wrong with itself. */
record SwitchHealth(boolean stateUnsaved, long programsRefused) {
    static final SwitchHealth SOUND = new SwitchHealth(false, 0);

    static SwitchHealth of(Map<String, Long> counters) {
        return new SwitchHealth(counters.getOrDefault("state_unsaved", 0L) != 0,
            counters.getOrDefault("programs_refused", 0L));
    }

    /** For the operator, or empty. */
    String warning() {
        List<String> faults = new ArrayList<>();
        if (stateUnsaved) {
            faults.add("it cannot write its state directory, so a restart would bring back older rules");
        }
        if (programsRefused > 0) {
            faults.add("its kernel refused " + programsRefused + " of its saved programs");
        }
        return String.join("; ", faults);
    }
}
