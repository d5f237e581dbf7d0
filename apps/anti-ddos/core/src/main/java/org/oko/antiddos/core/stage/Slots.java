package org.oko.antiddos.core.stage;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.jdt.annotation.Nullable;

/**
 * Keeps each mitigation of one switch in its place while others come and go. The place is a matcher's slot or a rule's
 * priority, and moving either would disturb a mitigation that works.
 */
public final class Slots {
    private final Map<String, @Nullable String[]> byService = new HashMap<>();

    /** The ids in their places, with null where a place is free. Ids that find no room are left out. */
    List<@Nullable String> arrange(String service, List<String> ids) {
        List<@Nullable String> places = Arrays.asList(byService.computeIfAbsent(service,
            absent -> new String[Matcher.SLOTS]));
        places.replaceAll(id -> id != null && ids.contains(id) ? id : null);
        for (String id : ids) {
            if (!places.contains(id) && places.contains(null)) {
                places.set(places.indexOf(null), id);
            }
        }
        return places;
    }

    void retain(Set<String> services) {
        byService.keySet().retainAll(services);
    }
}
