package org.oko.plugin.impl.session;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.impl.reconcile.Pipeline;
import org.opendaylight.yangtools.concepts.AbstractRegistration;
import org.opendaylight.yangtools.concepts.Registration;

/** What each switch's pipeline is to be: the operator's settings, and the stages from all who define any. */
final class PipelineCatalog {
    private static final List<StageDefinition> BUILT_IN = Stream.of(Stage.values())
        .filter(stage -> stage != Stage.FORWARDING).map(Stage::definition).toList();

    private final Runnable onChange;
    private final Map<StageId, StageDefinition> registered = new ConcurrentHashMap<>();
    /** By the names of the sources, which also settle whose definition counts if two give one stage. */
    private final Map<String, Source> sources = new ConcurrentSkipListMap<>();
    private volatile @Nullable Function<SwitchId, PipelineSettings> settings;
    private volatile BooleanSupplier mayLeaveTables = () -> true;

    /** A source has either given stages, or a reason why it has not yet. */
    private record Source(Function<SwitchId, List<StageDefinition>> stages, String awaited) { }

    PipelineCatalog(Runnable onChange) {
        this.onChange = onChange;
    }

    void configure(Function<SwitchId, PipelineSettings> value) {
        settings = value;
        onChange.run();
    }

    boolean hasSettings() {
        return settings != null;
    }

    /** Call again whenever the answer may have changed. */
    void leaveTablesIf(BooleanSupplier allowed) {
        mayLeaveTables = allowed;
        onChange.run();
    }

    Registration register(StageDefinition stage) {
        StageDefinition other = registered.putIfAbsent(stage.id(), stage);
        if (other != null) {
            throw new IllegalArgumentException("Stage '" + stage.id() + "' belongs to '" + other.owner() + "' already");
        }
        onChange.run();
        return new AbstractRegistration() {
            @Override
            protected void removeRegistration() {
                registered.remove(stage.id());
                onChange.run();
            }
        };
    }

    /** A source will give stages, and has not yet. What it gave earlier still counts. */
    void await(String source, String why) {
        sources.compute(source, (name, known) -> known == null || !known.awaited().isEmpty()
            ? new Source(id -> List.of(), why) : known);
        onChange.run();
    }

    void define(String source, Function<SwitchId, List<StageDefinition>> stages) {
        sources.put(source, new Source(stages, ""));
        onChange.run();
    }

    void forget(String source) {
        sources.remove(source);
        onChange.run();
    }

    /** One stage of {@link #pipeline}, without putting a thousand others in order. */
    Optional<StageDefinition> stage(SwitchId id, StageId name) {
        return Stream.of(sources.values().stream().flatMap(source -> source.stages().apply(id).stream()),
                Stream.ofNullable(registered.get(name)), BUILT_IN.stream())
            .flatMap(Function.identity()).filter(stage -> stage.id().equals(name)).findFirst();
    }

    /** With the default settings while there are none. */
    Pipeline pipeline(SwitchId id) {
        Map<StageId, StageDefinition> stages = new HashMap<>();
        String undecided = "";
        for (Source source : sources.values()) {
            source.stages().apply(id).forEach(stage -> stages.putIfAbsent(stage.id(), stage));
            undecided = undecided.isEmpty() ? source.awaited() : undecided;
        }
        registered.forEach(stages::putIfAbsent);
        BUILT_IN.forEach(stage -> stages.putIfAbsent(stage.id(), stage));
        Function<SwitchId, PipelineSettings> given = settings;
        return new Pipeline(given == null ? PipelineSettings.DEFAULT : given.apply(id),
            stages.values().stream().sorted(StageDefinition.IN_ORDER).toList(), undecided,
            mayLeaveTables.getAsBoolean());
    }
}
