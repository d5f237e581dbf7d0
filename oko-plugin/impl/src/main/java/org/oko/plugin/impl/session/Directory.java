package org.oko.plugin.impl.session;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.bpf.MapDef;
import org.oko.pipeline.Action;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.LoadedProgram;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchException.Reason;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.impl.reconcile.Declaration;
import org.oko.plugin.impl.reconcile.MapRef;
import org.oko.plugin.impl.reconcile.Plan;
import org.oko.plugin.impl.reconcile.Running;

/** Translates between the names that apps use and the ids on one switch. The reconciler writes, and anybody reads. */
final class Directory {
    private final SwitchId id;
    private final Map<Stage, View> inForce = new ConcurrentHashMap<>();
    /** While a plan runs, pushes and packets come from both the old stage and the new. */
    private final Map<Stage, View> upcoming = new ConcurrentHashMap<>();

    /** A map by the names that apps use. */
    record MapName(Stage stage, String instance, String map) { }

    /** A declaration with the ids that it got. */
    record View(Declaration declaration, Map<String, Running> running, Map<Long, String> ruleNames,
            Set<MapName> pushed) {
        static View of(Stage stage, Declaration declaration, Plan plan) {
            return new View(declaration, plan.running, plan.ruleNames, declaration.spec().rules().stream()
                .flatMap(rule -> rule.actions().stream().filter(Action.SendMaps.class::isInstance)
                    .flatMap(action -> ((Action.SendMaps) action).maps().stream())
                    .map(map -> new MapName(stage, rule.instance(), map)))
                .collect(Collectors.toSet()));
        }
    }

    Directory(SwitchId id) {
        this.id = id;
    }

    void expect(Stage stage, View view) {
        upcoming.put(stage, view);
    }

    void confirm(Stage stage, View view) {
        inForce.put(stage, view);
        upcoming.remove(stage);
    }

    Optional<View> inForce(Stage stage) {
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
        return Stream.concat(upcoming.values().stream(), inForce.values().stream())
            .flatMap(view -> view.running().values().stream()).filter(running -> running.id() == programId).findFirst();
    }

    Optional<String> ruleName(Stage stage, long cookie) {
        return Optional.ofNullable(upcoming.get(stage)).map(view -> view.ruleNames().get(cookie))
            .or(() -> inForce(stage).map(view -> view.ruleNames().get(cookie)));
    }

    List<LoadedProgram> programs(IntFunction<OptionalLong> runs) {
        return inForce.values().stream().flatMap(view -> view.running().values().stream())
            .map(running -> new LoadedProgram(running.instance().stage(), running.instance().name(), running.id(),
                running.instance().sha256(), mapNames(running), runs.apply(running.id())))
            .sorted(Comparator.comparing(LoadedProgram::stage).thenComparing(LoadedProgram::instance)).toList();
    }

    private static List<String> mapNames(Running running) {
        return running.instance().maps().stream().map(MapDef::name).toList();
    }
}
