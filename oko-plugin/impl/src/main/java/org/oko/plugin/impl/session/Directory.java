package org.oko.plugin.impl.session;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.MapDef;
import org.oko.pipeline.Action;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.LoadedProgram;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchException.Reason;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.impl.reconcile.Declaration;
import org.oko.plugin.impl.reconcile.MapRef;
import org.oko.plugin.impl.reconcile.Placement;
import org.oko.plugin.impl.reconcile.Plan;
import org.oko.plugin.impl.reconcile.Running;

/** Translates between the names that apps use and the ids on one switch. The reconciler writes, and anybody reads. */
final class Directory {
    private final SwitchId id;
    private final Map<StageId, View> inForce = new ConcurrentHashMap<>();
    /** While a plan runs, pushes and packets come from both the old stage and the new. */
    private final Map<StageId, View> upcoming = new HashMap<>();
    private final Map<Integer, Running> programs = new ConcurrentHashMap<>();
    private final Map<Long, RuleName> samplers = new ConcurrentHashMap<>();

    record RuleName(StageId stage, String rule) { }

    /** A map by the names that apps use. */
    record MapName(StageId stage, String instance, String map) { }

    /** A declaration with the ids that it got. */
    record View(Optional<Placement> place, Declaration declaration, Map<String, Running> running,
            Map<Long, String> ruleNames, Set<MapName> pushed) {
        /** Of an empty stage that has no place on the switch. */
        static final View NOWHERE =
            new View(Optional.empty(), new Declaration(StageSpec.EMPTY, List.of()), Map.of(), Map.of(), Set.of());

        static View of(Placement place, Declaration declaration, Plan plan) {
            Set<MapName> pushed = declaration.spec().rules().stream()
                .flatMap(rule -> rule.actions().stream().filter(Action.SendMaps.class::isInstance)
                    .flatMap(action -> ((Action.SendMaps) action).maps().stream())
                    .map(map -> new MapName(place.id(), rule.instance(), map)))
                .collect(Collectors.toSet());
            return new View(Optional.of(place), declaration, plan.running, plan.ruleNames, pushed);
        }

        /** The cookies of the rules that send packets to the controller. */
        private Stream<Long> sampling() {
            Set<String> names = declaration.spec().rules().stream()
                .filter(rule -> rule.actions().stream().anyMatch(Action.Controller.class::isInstance))
                .map(Rule::name).collect(Collectors.toSet());
            return ruleNames.keySet().stream().filter(cookie -> names.contains(ruleNames.get(cookie)));
        }
    }

    Directory(SwitchId id) {
        this.id = id;
    }

    void expect(StageId stage, View view) {
        view.running().values().forEach(running -> programs.put(running.id(), running));
        view.sampling().forEach(cookie -> samplers.put(cookie, new RuleName(stage, view.ruleNames().get(cookie))));
        unlist(upcoming.put(stage, view), List.of(view, inForce.getOrDefault(stage, View.NOWHERE)));
    }

    void confirm(StageId stage, View view) {
        unlist(inForce.put(stage, view), List.of(view));
        unlist(upcoming.remove(stage), List.of(view));
    }

    Optional<View> inForce(StageId stage) {
        return Optional.ofNullable(inForce.get(stage));
    }

    /** Throws a {@link SwitchException} that names what is missing. */
    MapRef resolve(MapName name) {
        Running running = inForce(name.stage()).map(view -> view.running().get(name.instance()))
            .orElseThrow(() -> new SwitchException(Reason.NOT_FOUND,
                id + " has no program instance '" + name.instance() + "' in force"));
        List<String> maps = mapNames(running);
        if (!maps.contains(name.map())) {
            throw new SwitchException(Reason.NOT_FOUND,
                "'" + name.instance() + "' has no map '" + name.map() + "'; its maps are " + maps);
        }
        return running.map(maps.indexOf(name.map()));
    }

    Optional<Running> program(int programId) {
        return Optional.ofNullable(programs.get(programId));
    }

    /** The rule behind a packet that was sent to the controller. */
    Optional<RuleName> sampler(long cookie) {
        return Optional.ofNullable(samplers.get(cookie));
    }

    List<LoadedProgram> programs(List<StageId> stages, IntFunction<OptionalLong> runs) {
        return stages.stream().flatMap(stage -> inForce(stage).stream()
            .flatMap(view -> view.running().values().stream())
            .map(running -> new LoadedProgram(stage.builtIn().orElse(null), running.instance().name(), running.id(),
                running.instance().sha256(), mapNames(running), runs.apply(running.id())))
            .sorted(Comparator.comparing(LoadedProgram::instance))).toList();
    }

    private void unlist(@Nullable View old, List<View> staying) {
        if (old != null) {
            old.running().values().stream().filter(running -> staying.stream().noneMatch(view ->
                view.running().values().stream().anyMatch(other -> other.id() == running.id())))
                .forEach(running -> programs.remove(running.id(), running));
            old.sampling().filter(cookie -> staying.stream().noneMatch(view -> view.ruleNames().containsKey(cookie)))
                .forEach(samplers::remove);
        }
    }

    private static List<String> mapNames(Running running) {
        return running.instance().maps().stream().map(MapDef::name).toList();
    }
}
