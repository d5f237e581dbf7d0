package org.oko.antiddos.core.stage;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Mitigation;

/**
 * Keeps each mitigation of one switch in its place while others come and go. The place is a matcher's slot or a rule's
 * priority, and moving either would disturb a mitigation that works.
 */
public final class Slots {
    private static final long MARGIN_MS = 500;

    private final Map<String, @Nullable String[]> byService = new HashMap<>();
    private final Map<String, Long> ages = new HashMap<>();
    private long now;

    /** The ids in their places, with null where a place is free. Ids that find no room are left out. */
    List<@Nullable String> arrange(String service, String sort, List<String> ids) {
        List<@Nullable String> places = Arrays.asList(byService.computeIfAbsent(service + " " + sort,
            absent -> new String[Matcher.SLOTS]));
        places.replaceAll(id -> id != null && ids.contains(id) ? id : null);
        for (String id : ids) {
            if (!places.contains(id) && places.contains(null)) {
                places.set(places.indexOf(null), id);
            }
        }
        return places;
    }

    /** How long before its slot was first filled a flood began, with a margin. A new value would rewrite the slot. */
    long age(Mitigation mitigation) {
        long began = mitigation.remedy().tactic().began();
        return ages.computeIfAbsent(mitigation.id(), absent -> MARGIN_MS + (began == 0 ? 0 : Math.max(0, now - began)));
    }

    /** Starts on the next plan. */
    public void at(long time) {
        now = time;
    }

    void retain(Set<String> services, Collection<Mitigation> mitigations) {
        byService.keySet().removeIf(table -> !services.contains(table.split(" ")[0]));
        ages.keySet().retainAll(mitigations.stream().map(Mitigation::id).collect(Collectors.toSet()));
    }
}
