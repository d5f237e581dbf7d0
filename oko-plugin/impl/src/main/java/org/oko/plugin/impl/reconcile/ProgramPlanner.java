package org.oko.plugin.impl.reconcile;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.openflow.wire.FlowEntry;

/** Plans a stage's programs: which stay, which are loaded and with whose map contents, and which go. */
final class ProgramPlanner {
    private final Situation situation;
    private final Plan plan;
    private final EntryPlanner entries;
    private final PrefixPlanner prefixes;
    private final Set<Integer> inUse;
    /** Those that packets meet come first. */
    private final List<InstalledProgram> installed;
    private final Map<Long, List<MapEntry>> configured = new LinkedHashMap<>();
    private final Map<Long, MapRef> maps = new HashMap<>();
    private final Set<Long> filled = new HashSet<>();

    ProgramPlanner(Situation situation, Plan plan) {
        this.situation = situation;
        this.plan = plan;
        entries = new EntryPlanner(situation, plan);
        inUse = situation.snapshot().activeRules(situation.place()).stream().map(FlowEntry::program)
            .collect(Collectors.toSet());
        installed = InstalledProgram.in(situation.place(), situation.snapshot(), situation.profile()).stream()
            .sorted(Comparator.comparing(program -> !inUse.contains(program.id()))).toList();
        prefixes = new PrefixPlanner(situation, plan, installed);
    }

    void plan(StageSpec spec, List<Instance> instances, IntSupplier freeIds) {
        instances.forEach(instance -> place(spec, instance, freeIds));
        Set<Long> existing = installed.stream()
            .flatMap(program -> IntStream.range(0, program.maps().size()).mapToObj(program::storage))
            .collect(Collectors.toSet());
        configured.forEach((storage, wanted) ->
            entries.plan(storage, maps.get(storage), wanted, !existing.contains(storage)));
        entries.forgetAllBut(configured.keySet());
        Set<Integer> kept = plan.running.values().stream().map(Running::id).collect(Collectors.toSet());
        installed.stream().filter(program -> !kept.contains(program.id())).forEach(this::retire);
    }

    /** Takes out those of these programs that no packet meets. */
    void retireUnused(Set<Integer> ids) {
        installed.stream().filter(program -> ids.contains(program.id()) && !inUse.contains(program.id()))
            .forEach(this::retire);
    }

    private void place(StageSpec spec, Instance instance, IntSupplier freeIds) {
        Optional<InstalledProgram> same =
            installed.stream().filter(program -> program.fingerprint() == instance.fingerprint()).findFirst();
        boolean stays = same.isPresent() && canStay(same.get().id(), instance);
        Running running = new Running(stays ? same.get().id() : freeIds.getAsInt(), instance);
        InstalledProgram program = InstalledProgram.of(running.id(), instance, situation.profile());
        plan.running.put(instance.name(), running);
        if (!stays) {
            plan.loads.add(running);
            if (!situation.profile().has(Feature.UNLOAD)) {
                plan.staging.add(program.note(situation.place()));
            }
        }
        for (int map = 0; map < instance.maps().size(); map++) {
            long storage = program.storage(map);
            MapDef def = instance.maps().get(map);
            if (def.type() == MapType.PREFIX) {
                prefixes.plan(storage, running.map(map), spec.prefixes(instance.declared(), def.name()));
                continue;
            }
            configured.computeIfAbsent(storage, key -> new ArrayList<>()).addAll(instance.entries(map));
            maps.putIfAbsent(storage, running.map(map));
            if (!stays && same.isPresent() && program.maps().get(map).binding().isEmpty()) {
                keepContents(same.get(), running, map);
            } else if (!inUse.contains(running.id()) && filled.add(storage)) {
                carryOver(program, running, map);
            }
        }
    }

    /** A program is loaded again if that is the only way to take a key out of one of its own maps. */
    private boolean canStay(int id, Instance instance) {
        InstalledProgram program = InstalledProgram.of(id, instance, situation.profile());
        return IntStream.range(0, instance.maps().size()).allMatch(map -> !program.maps().get(map).binding().isEmpty()
            || entries.canConverge(program.storage(map), instance.maps().get(map), instance.entries(map)));
    }

    private void keepContents(InstalledProgram old, Running running, int map) {
        if (situation.profile().whyNoDump(running.map(map).def()).isEmpty()) {
            copy(old, map, running, map);
        }
    }

    /** Copies from the map's predecessor, unless the switch lets both programs use one map. */
    private void carryOver(InstalledProgram program, Running running, int map) {
        long lineage = program.maps().get(map).lineage();
        for (InstalledProgram old : installed) {
            for (int oldMap = 0; lineage != 0 && oldMap < old.maps().size(); oldMap++) {
                if (old.maps().get(oldMap).lineage() == lineage) {
                    if (old.storage(oldMap) != program.storage(map)) {
                        requireDump(running, map);
                        copy(old, oldMap, running, map);
                    }
                    return;
                }
            }
        }
    }

    private void requireDump(Running running, int map) {
        MapDef def = running.map(map).def();
        String why = situation.profile().whyNoDump(def);
        if (!why.isEmpty()) {
            throw new SwitchException(SwitchException.Reason.UNSUPPORTED, "program '" + running.instance().name()
                + "': map '" + def.name() + "' cannot be carried over, because " + why
                + "; upgrade without carrying it over");
        }
    }

    /** If nobody knows which keys were configured, nothing is copied, so that a removed one cannot live on. */
    private void copy(InstalledProgram old, int oldMap, Running running, int map) {
        MapRef to = running.map(map);
        if (to.def().type() != MapType.QUEUE) {
            entries.obsoleteKeys(old.storage(oldMap), running.instance().entries(map)).ifPresent(obsolete ->
                plan.copies.add(new Plan.Copy(new MapRef(old.id(), oldMap, to.def()), to, obsolete)));
        }
    }

    private void retire(InstalledProgram program) {
        if (situation.profile().has(Feature.UNLOAD)) {
            // Somebody else's rule may name it, and then it has to stay.
            if (situation.snapshot().foreign().stream().anyMatch(rule -> rule.program() == program.id())) {
                return;
            }
            plan.unloads.add(program.id());
        } else {
            plan.closing.add(Change.undo(program.note(situation.place())));
        }
        plan.retired.add(program.name());
    }
}
