package org.oko.pipeline;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One loaded copy of a program, with maps of its own. Rules that name it share those maps.
 *
 * @param name unique in its stage; a changed ELF under the same name is an upgrade
 * @param elf the object file, which must not be changed afterwards
 * @param entries configured entries by map name, in place before any rule uses the program
 * @param sharedMaps shared name by map name; instances of a stage that give one shared name use one map, and it
 *     keeps its contents over an upgrade
 */
public record ProgramInstance(String name, byte[] elf, Map<String, List<MapEntry>> entries,
        Map<String, String> sharedMaps) {
    public ProgramInstance {
        Objects.requireNonNull(name);
        Objects.requireNonNull(elf);
        Map<String, List<MapEntry>> frozen = new HashMap<>();
        entries.forEach((map, list) -> frozen.put(map, List.copyOf(list)));
        entries = Map.copyOf(frozen);
        sharedMaps = Map.copyOf(sharedMaps);
    }

    public static ProgramInstance of(String name, byte[] elf) {
        return new ProgramInstance(name, elf, Map.of(), Map.of());
    }

    /** Returns a copy in which these are the configured entries of the map. */
    public ProgramInstance withEntries(String map, List<MapEntry> configured) {
        Map<String, List<MapEntry>> all = new HashMap<>(entries);
        all.put(map, configured);
        return new ProgramInstance(name, elf, all, sharedMaps);
    }

    /** Returns a copy whose map is bound to a name that other instances of the stage may give too. */
    public ProgramInstance sharing(String map, String sharedName) {
        Map<String, String> all = new HashMap<>(sharedMaps);
        all.put(map, sharedName);
        return new ProgramInstance(name, elf, entries, all);
    }

    /** Returns a copy whose maps keep their contents when this instance is upgraded. */
    public ProgramInstance carryingOver(String... maps) {
        ProgramInstance result = this;
        for (String map : maps) {
            result = result.sharing(map, name + "/" + map);
        }
        return result;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ProgramInstance that && name.equals(that.name) && Arrays.equals(elf, that.elf)
            && entries.equals(that.entries) && sharedMaps.equals(that.sharedMaps);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, Arrays.hashCode(elf), entries, sharedMaps);
    }

    @Override
    public String toString() {
        return name + " (" + elf.length + " bytes)";
    }
}
