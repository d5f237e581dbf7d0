package org.oko.vswitch.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.Target;
import org.oko.bpf.Verdict;
import org.oko.bpf.Verifier;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.Refusal;

/** The loaded programs and their maps. A map lives as long as a program uses it. */
public final class Programs {
    private final Datapath datapath;
    private final boolean upstreamLimits;
    private final boolean persistent;
    private final Map<Integer, LoadedProgram> programs = new TreeMap<>();
    private final Map<Long, SwitchMap> maps = new HashMap<>();
    private long nextMapId = 1;

    Programs(Datapath datapath, boolean upstreamLimits, boolean persistent) {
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
        for (SwitchMap map : maps.values()) {
            if (!sharedName.isEmpty() && map.sharedName().equals(sharedName)) {
                if (!map.def().sameShape(def)) {
                    throw ErrorCode.WRONG_SIZE.because("Shared map '" + sharedName + "' is " + shape(map.def())
                        + ", but the program's map '" + def.name() + "' is " + shape(def));
                }
                return map;
            }
        }
        return open(nextMapId, sharedName, def);
    }

    private static String shape(MapDef def) {
        return "%s with %d keys of %d bytes and values of %d".formatted(def.type().label(), def.maxEntries(),
            def.keySize(), def.valueSize());
    }

    /** Returns the map with this id, which the datapath opens the first time. */
    SwitchMap open(long mapId, String sharedName, MapDef def) throws DatapathException {
        nextMapId = Math.max(nextMapId, mapId + 1);
        if (!maps.containsKey(mapId)) {
            maps.put(mapId, new SwitchMap(mapId, sharedName, datapath.openMap(mapId, def), persistent));
        }
        return maps.get(mapId);
    }

    void install(LoadedProgram program) throws DatapathException {
        datapath.load(program.id(), program.object(), program.maps().stream().map(SwitchMap::id).toList());
        programs.put(program.id(), program);
    }

    void unload(int id) throws Refusal {
        datapath.unload(get(id).id());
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
        if (program == null) {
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
