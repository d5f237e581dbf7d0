package org.oko.vswitch.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.Target;
import org.oko.bpf.Verdict;
import org.oko.bpf.Verifier;
import org.oko.packet.PrefixTable;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The loaded programs and their maps. A map lives as long as a program uses it. A saved program that the datapath
 * refuses is kept with its maps while rules name it, since a later start may be able to load it.
 */
public final class Programs {
    private static final Logger LOG = LoggerFactory.getLogger(Programs.class);

    private final Datapath datapath;
    private final Compiling compiling;
    private final Map<Integer, String> refusals = new TreeMap<>();
    private final boolean upstreamLimits;
    private final boolean persistent;
    private final Map<Integer, LoadedProgram> programs = new TreeMap<>();
    private final Map<Long, SwitchMap> maps = new HashMap<>();
    private long nextMapId = 1;

    Programs(Datapath datapath, Compiling compiling, boolean upstreamLimits, boolean persistent) {
        this.compiling = compiling;
        this.datapath = datapath;
        this.upstreamLimits = upstreamLimits;
        this.persistent = persistent;
    }

    /** The bindings give shared names by map id. */
    void load(int id, String label, Map<Integer, String> bindings, byte[] elf) throws Refusal {
        if (id == 0 || programs.containsKey(id)) {
            throw ErrorCode.PROGRAM_ID_TAKEN.because("Program id " + id + (id == 0 ? " means none" : " is taken"));
        }
        if (programs.size() >= Limits.PROGRAMS) {
            throw ErrorCode.LIMIT.because("The switch holds its limit of " + Limits.PROGRAMS + " programs");
        }
        requireShort(label);
        BpfObject object = parse(elf);
        for (Map.Entry<Integer, String> binding : bindings.entrySet()) {
            requireShort(binding.getValue());
            if (binding.getKey() >= object.maps().size()) {
                throw ErrorCode.UNKNOWN_MAP.because("The program has no map " + binding.getKey() + " to bind");
            }
        }
        requireRoom(object.maps(), bindings, 0);
        try {
            List<SwitchMap> bound = new ArrayList<>();
            for (MapDef def : object.maps()) {
                bound.add(bind(bindings.getOrDefault(bound.size(), ""), def));
            }
            install(new LoadedProgram(id, label, object, List.copyOf(bound)));
        } catch (DatapathException e) {
            throw ErrorCode.PROGRAM_REFUSED.because(e.getMessage());
        } finally {
            deleteUnusedMaps();
        }
    }

    /** Refuses maps and prefixes that would not fit. The bindings give shared names by the place in the list. */
    public void requireRoom(List<MapDef> defs, Map<Integer, String> bindings, long prefixBytes) throws Refusal {
        Set<String> names = new HashSet<>();
        try {
            datapath.requireRoom(IntStream.range(0, defs.size()).filter(index -> {
                String name = bindings.getOrDefault(index, "");
                return name.isEmpty() || shared(name).isEmpty() && names.add(name);
            }).mapToObj(defs::get).toList(), prefixBytes);
        } catch (DatapathException e) {
            throw ErrorCode.LIMIT.because(e.getMessage());
        }
    }

    private Optional<SwitchMap> shared(String name) {
        return maps.values().stream().filter(map -> !name.isEmpty() && map.sharedName().equals(name) && !map.standsIn())
            .findAny();
    }

    private static void requireShort(String name) throws Refusal {
        if (name.length() > Limits.NAME_LENGTH) {
            throw ErrorCode.LIMIT.because("A label or shared name has at most " + Limits.NAME_LENGTH + " characters");
        }
    }

    private BpfObject parse(byte[] elf) throws Refusal {
        if (upstreamLimits) {
            Verdict verdict = Verifier.verify(elf, Target.UPSTREAM);
            if (!verdict.accepted()) {
                throw ErrorCode.PROGRAM_REFUSED.because(verdict.text());
            }
        }
        try {
            return BpfObject.parse(elf);
        } catch (BpfException e) {
            throw ErrorCode.PROGRAM_REFUSED.because(e.getMessage());
        }
    }

    private SwitchMap bind(String sharedName, MapDef def) throws Refusal, DatapathException {
        Optional<SwitchMap> map = shared(sharedName);
        if (map.isPresent() && !map.get().def().sameShape(def)) {
            throw ErrorCode.WRONG_SIZE.because("Shared map '" + sharedName + "' is " + shape(map.get().def())
                + ", but the program's map '" + def.name() + "' is " + shape(def));
        }
        return map.isPresent() ? map.get() : open(nextMapId, sharedName, def);
    }

    private static String shape(MapDef def) {
        return "%s with %d keys of %d bytes and values of %d".formatted(def.type().label(), def.maxEntries(),
            def.keySize(), def.valueSize());
    }

    /** Returns the map with this id, which the datapath opens the first time. */
    private SwitchMap open(long mapId, String sharedName, MapDef def) throws DatapathException {
        nextMapId = Math.max(nextMapId, mapId + 1);
        if (!maps.containsKey(mapId)) {
            maps.put(mapId, new SwitchMap(mapId, sharedName, datapath.openMap(mapId, def), persistent));
        }
        return maps.get(mapId);
    }

    private void install(LoadedProgram program) throws DatapathException {
        List<Long> mapIds = program.maps().stream().map(SwitchMap::id).toList();
        compiling.run(() -> datapath.load(program.id(), program.object(), mapIds));
        programs.put(program.id(), program);
    }

    /** Opens a saved map. */
    SwitchMap restoreMap(int program, long mapId, String sharedName, MapDef def) {
        try {
            if (maps.containsKey(mapId) && maps.get(mapId).standsIn()) {
                refusals.putIfAbsent(program, "There is no room for its " + maps.get(mapId));
            }
            return open(mapId, sharedName, def);
        } catch (DatapathException e) {
            refusals.putIfAbsent(program, e.getMessage());
            return maps.computeIfAbsent(mapId, id -> SwitchMap.standIn(id, sharedName, def));
        }
    }

    /** Hands the datapath what these prefix maps hold. */
    void publishPrefixes(Collection<SwitchMap> changed) throws DatapathException {
        Map<Long, PrefixTable> contents =
            changed.stream().collect(Collectors.toMap(SwitchMap::id, SwitchMap::prefixes));
        compiling.run(() -> datapath.setPrefixes(contents));
    }

    /** Fills the saved prefix maps: as one if it can, since the last agent may have stopped within such a change. */
    void restorePrefixes(List<LoadedProgram> saved) {
        List<SwitchMap> all = maps.values().stream().filter(map -> map.holdsPrefixes() && !map.standsIn()).toList();
        try {
            publishPrefixes(all);
        } catch (DatapathException e) {
            all.forEach(map -> restorePrefixes(map, saved));
        }
    }

    private void restorePrefixes(SwitchMap map, List<LoadedProgram> saved) {
        try {
            publishPrefixes(List.of(map));
        } catch (DatapathException e) {
            map.leaveUnfilled();
            saved.stream().filter(program -> program.maps().contains(map))
                .forEach(program -> refusals.putIfAbsent(program.id(), e.getMessage()));
        }
    }

    /** Loads a saved program, once its maps have been restored. */
    void restore(LoadedProgram program) {
        try {
            if (!refusals.containsKey(program.id())) {
                install(program);
                return;
            }
        } catch (DatapathException e) {
            refusals.put(program.id(), e.getMessage());
        }
        programs.put(program.id(), program);
        LOG.error("The saved program {} cannot be loaded, so its stage does not run: {}", program.id(),
            refusals.get(program.id()));
    }

    /** Why the datapath does not have some saved programs, by their ids. */
    public Map<Integer, String> refusals() {
        return Collections.unmodifiableMap(refusals);
    }

    void unload(int id) throws Refusal {
        if (refusals.remove(id) == null) {
            datapath.unload(get(id).id());
        }
        programs.remove(id);
        deleteUnusedMaps();
    }

    private void deleteUnusedMaps() {
        Set<Long> used = programs.values().stream().flatMap(program -> program.maps().stream()).map(SwitchMap::id)
            .collect(Collectors.toSet());
        maps.keySet().stream().filter(id -> !used.contains(id)).forEach(datapath::deleteMap);
        maps.keySet().retainAll(used);
    }

    public LoadedProgram get(int id) throws Refusal {
        LoadedProgram program = programs.get(id);
        if (program == null || refusals.containsKey(id)) {
            throw ErrorCode.UNKNOWN_PROGRAM.because("Program " + id + " is not loaded");
        }
        return program;
    }

    public SwitchMap map(int program, int mapId) throws Refusal {
        List<SwitchMap> own = get(program).maps();
        if (mapId >= own.size()) {
            throw ErrorCode.UNKNOWN_MAP.because("Program " + program + " has no map " + mapId + ", only " + own.size());
        }
        return own.get(mapId);
    }

    public Collection<LoadedProgram> all() {
        return programs.values();
    }

    Collection<SwitchMap> maps() {
        return maps.values();
    }
}
