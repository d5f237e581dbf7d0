package org.oko.plugin.impl.reconcile;

import java.util.List;
import java.util.Optional;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.SwitchException;

/** How a pipeline lies on one switch. It is made from a snapshot of the whole switch, and plans the stages' frame. */
public sealed interface Layout permits TableLayout, StageLayout {
    /** Empty if the switch has no room for the stage. */
    Optional<Placement> place(StageDefinition stage);

    /** Why the stage can take no rules here, or empty if it can. */
    String whyUnfit(StageDefinition stage);

    /** A stage's placement, or the {@link SwitchException} that says why it cannot take this spec. */
    default Placement placeFor(StageDefinition stage, StageSpec spec) {
        String why = whyUnfit(stage);
        return place(stage).filter(place -> why.isEmpty() || spec.isEmpty())
            .orElseThrow(() -> new SwitchException(SwitchException.Reason.UNSUPPORTED, why));
    }

    /** What comes before any declaration. It shuts the stages that fail closed and have no rules. */
    List<Step> prepare(Snapshot snapshot);

    /** What comes after the declarations that were waiting. It lets packets into a new pipeline. */
    List<Step> open(Snapshot snapshot);
}
