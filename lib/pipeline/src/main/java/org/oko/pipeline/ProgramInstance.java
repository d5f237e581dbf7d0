package org.oko.pipeline;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapType;
import org.oko.packet.PrefixSet;
import org.oko.packet.PrefixTable;

/**
 * One loaded copy of a program, with maps of its own. Rules that name it share those maps.
 *
 * @param name unique in its stage; a changed ELF under the same name is an upgrade
 * @param elf the object file, which must not be changed afterwards
 * @param entries configured entries by map name, in place before any rule uses the program
 * @param sharedMaps shared name by map name; instances of a stage that give one shared name use one map, and it
 *     keeps its contents over an upgrade
 * @param prefixes the whole contents of prefix maps, by map name; such a map is empty if no instance gives it any
 */
public record ProgramInstance(String name, byte[] elf, Map<String, List<MapEntry>> entries,
        Map<String, String> sharedMaps, Map<String, PrefixTable> prefixes) {
    /** A shared name with this start is one map in all the stages of one owner. It takes no configured entries. */
    public static final String ACROSS_STAGES = "*/";

    public ProgramInstance {
        Objects.requireNonNull(name);
        Objects.requireNonNull(elf);
        Map<String, List<MapEntry>> frozen = new HashMap<>();
        entries.forEach((map, list) -> frozen.put(map, List.copyOf(list)));
        entries = Map.copyOf(frozen);
        sharedMaps = Map.copyOf(sharedMaps);
        prefixes = Map.copyOf(prefixes);
    }

    public ProgramInstance(String name, byte[] elf, Map<String, List<MapEntry>> entries,
            Map<String, String> sharedMaps) {
        this(name, elf, entries, sharedMaps, Map.of());
    }

    public static ProgramInstance of(String name, byte[] elf) {
        return new ProgramInstance(name, elf, Map.of(), Map.of());
    }

    /** Returns a copy in which these are the configured entries of the map. */
    public ProgramInstance withEntries(String map, List<MapEntry> configured) {
        Map<String, List<MapEntry>> all = new HashMap<>(entries);
        all.put(map, configured);
        return new ProgramInstance(name, elf, all, sharedMaps, prefixes);
    }

    /** Returns a copy whose prefix map gives 1 for the members of the set. */
    public ProgramInstance withPrefixes(String map, PrefixSet members) {
        return withPrefixes(map, members.table(1));
    }

    /** Returns a copy in which these are the contents of the prefix map. */
    public ProgramInstance withPrefixes(String map, PrefixTable contents) {
        Map<String, PrefixTable> all = new HashMap<>(prefixes);
        all.put(map, contents);
        return new ProgramInstance(name, elf, entries, sharedMaps, all);
    }

    /** Throws a {@link BpfException} for entries in a prefix map, and for prefixes that their map cannot hold. */
    public void requirePrefixesFit(BpfObject object) {
        prefixes.forEach((map, table) -> PrefixContents.requireFit(object.map(map), table));
        entries.forEach((map, configured) -> {
            if (!configured.isEmpty() && object.map(map).type() == MapType.PREFIX) {
                throw new BpfException(PrefixContents.whyFixed(object.map(map)));
            }
        });
    }

    /** Returns a copy whose map is bound to a name that other instances of the stage may give too. */
    public ProgramInstance sharing(String map, String sharedName) {
        Map<String, String> all = new HashMap<>(sharedMaps);
        all.put(map, sharedName);
        return new ProgramInstance(name, elf, entries, all, prefixes);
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
            && entries.equals(that.entries) && sharedMaps.equals(that.sharedMaps) && prefixes.equals(that.prefixes);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, Arrays.hashCode(elf), entries, sharedMaps, prefixes);
    }

    @Override
    public String toString() {
        return name + " (" + elf.length + " bytes)";
    }
}
