package org.oko.pipeline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.Program;

/** A program instance that is loaded in this process. */
record LocalInstance(ProgramInstance spec, BpfObject object, Program program) {
    /** Keeps the previous program and its maps if only the configured entries differ. */
    static LocalInstance load(ProgramInstance spec, @Nullable LocalInstance previous, Map<String, BpfMap> shared,
            LongSupplier clock) {
        if (previous != null && Arrays.equals(previous.spec.elf(), spec.elf())
                && previous.spec.sharedMaps().equals(spec.sharedMaps())) {
            return new LocalInstance(spec, previous.object, previous.program);
        }
        BpfObject object = BpfObject.parse(spec.elf());
        spec.sharedMaps().keySet().forEach(object::map);
        List<BpfMap> maps = new ArrayList<>();
        for (MapDef def : object.maps()) {
            String sharedName = spec.sharedMaps().get(def.name());
            BpfMap map = sharedName == null ? BpfMap.create(def, clock)
                : shared.computeIfAbsent(sharedName, name -> BpfMap.create(def, clock));
            if (!map.def().sameShape(def)) {
                throw new BpfException(
                    "Map '" + def.name() + "' differs in shape from shared map '" + sharedName + "'");
            }
            maps.add(map);
        }
        return new LocalInstance(spec, object, Program.compile(object, maps, clock));
    }

    /** What its prefix maps are to hold. It throws if they cannot, and changes nothing. */
    Map<BpfMap, PrefixContents> prefixesIn(StageSpec stage) {
        spec.requirePrefixesFit(object);
        return object.maps().stream().filter(def -> def.type() == MapType.PREFIX).collect(Collectors.toMap(
            def -> program.map(def.name()), def -> new PrefixContents(def, stage.prefixes(spec, def.name())),
            (first, same) -> first));
    }

    LocalMap map(String name) {
        return new LocalMap(program.maps().get(object.mapId(name)), object.map(name));
    }

    /** Takes out the entries that were configured before and are not now, and writes those that are. */
    void configure(@Nullable LocalInstance previous) {
        if (previous != null) {
            previous.spec.entries().forEach((name, entries) -> {
                Set<MapEntry> kept = new HashSet<>(spec.entries().getOrDefault(name, List.of()));
                entries.stream().filter(entry -> !kept.contains(entry))
                    .forEach(entry -> previous.map(name).map().delete(entry.key()));
            });
        }
        spec.entries().forEach((name, entries) -> entries.forEach(map(name)::put));
    }
}
