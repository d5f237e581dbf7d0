package org.oko.sets.model;

import java.util.List;
import org.oko.packet.PrefixSet;

/** What an upload or a fetch did, in prefixes. */
public record Change(int prefixes, int added, int removed, List<String> warning) {
    public static Change between(PrefixSet before, PrefixSet after, List<String> warnings) {
        return new Change(after.size(), after.without(before).size(), before.without(after).size(), warnings);
    }
}
