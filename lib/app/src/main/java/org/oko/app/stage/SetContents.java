package org.oko.app.stage;

import java.util.Map;
import java.util.Optional;
import org.oko.packet.PrefixSet;

/**
 * What some named sets held at one moment.
 *
 * @param missing why each of the others was not found
 * @param loading whether it was too early to say of some
 */
public record SetContents(Map<SetUse, PrefixSet> found, Map<SetUse, String> missing, boolean loading) {
    public static final SetContents NONE = new SetContents(Map.of(), Map.of(), false);

    public SetContents {
        found = Map.copyOf(found);
        missing = Map.copyOf(missing);
    }

    /** Refuses a set that was not found by an {@link IllegalArgumentException}. */
    public SetMembers require(SetUse use) {
        return new SetMembers(use, Optional.ofNullable(found.get(use)).orElseThrow(() ->
            new IllegalArgumentException(missing.getOrDefault(use, "there is no set '" + use.name() + "'"))));
    }
}
