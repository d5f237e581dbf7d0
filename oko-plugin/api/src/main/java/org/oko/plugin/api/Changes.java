package org.oko.plugin.api;

import java.util.List;

/**
 * The difference between a stage on a switch and its declaration.
 *
 * @param programsLoaded names of the instances that are loaded anew
 * @param programsUnloaded names of the instances that are taken out of use
 * @param entriesWritten how many configured map entries and prefixes are written
 * @param entriesDeleted how many map entries and prefixes that are no longer configured are deleted
 * @param rulesAdded names of the rules that are added or replaced
 * @param rulesRemoved how many rules are removed or replaced
 */
public record Changes(List<String> programsLoaded, List<String> programsUnloaded, int entriesWritten,
        int entriesDeleted, List<String> rulesAdded, int rulesRemoved) {
    public static final Changes NONE = new Changes(List.of(), List.of(), 0, 0, List.of(), 0);

    public Changes {
        programsLoaded = List.copyOf(programsLoaded);
        programsUnloaded = List.copyOf(programsUnloaded);
        rulesAdded = List.copyOf(rulesAdded);
    }

    public boolean isEmpty() {
        return equals(NONE);
    }
}
