package org.oko.plugin.impl.reconcile;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.PipelineSettings;

/**
 * What one switch's pipeline is to be, apart from what its stages hold.
 *
 * @param stages in order
 * @param undecided why further stages may yet turn out to fail closed, or empty
 * @param mayLeaveTables false while a node of the cluster could not drive a switch that holds stages of its own
 */
public record Pipeline(PipelineSettings settings, List<StageDefinition> stages, String undecided,
        boolean mayLeaveTables) {
    public Optional<StageDefinition> stage(StageId id) {
        return stages.stream().filter(stage -> stage.id().equals(id)).findAny();
    }

    public Set<StageId> ids() {
        return stages.stream().map(StageDefinition::id).collect(Collectors.toSet());
    }

    /** The same stages from another table on, with no other application's table behind them. */
    Pipeline at(int firstTable) {
        return new Pipeline(new PipelineSettings(firstTable, OptionalInt.empty(), Set.of(), Set.of()), stages,
            undecided, mayLeaveTables);
    }

    Tables tables() {
        return new Tables(settings.firstTable());
    }
}
