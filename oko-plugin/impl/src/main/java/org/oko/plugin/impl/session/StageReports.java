package org.oko.plugin.impl.session;

import java.util.Optional;
import org.oko.pipeline.StageDefinition;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.StageReport.Effect;
import org.oko.plugin.api.StageReport.State;
import org.oko.plugin.api.SwitchStatus.Progress;
import org.oko.plugin.impl.reconcile.Observation;

/** Words what a stage does, from what its owner declared and what the switch showed. */
final class StageReports {
    private StageReports() {
    }

    static StageReport connected(StageDefinition stage, Optional<Observation> seen, Optional<Agenda.Outcome> outcome,
            boolean bypassed, String obstacle) {
        if (bypassed || seen.filter(Observation::bypassedLocally).isPresent()) {
            return new StageReport(stage, State.BYPASSED, Effect.PASSES,
                bypassed ? "the pipeline's settings bypass it" : "it is bypassed at the switch",
                seen.map(Observation::rules).orElse(0), seen.map(Observation::time));
        }
        Progress progress = outcome.map(Agenda.Outcome::progress).orElse(Progress.PENDING);
        String fault = seen.map(Observation::fault).orElse("");
        if (progress == Progress.FAILED) {
            return report(stage, State.REFUSED, outcome.orElseThrow().reason(), seen);
        } else if (!fault.isEmpty()) {
            return report(stage, State.REFUSED, fault, seen);
        } else if (progress == Progress.ACTIVE) {
            return seen.filter(known -> known.effect() == Effect.DROPS).isPresent()
                ? report(stage, State.PENDING, "it fails closed, and has no rules", seen)
                : report(stage, State.ENFORCING, "", seen);
        } else if (!obstacle.isEmpty()) {
            return report(stage, State.PENDING, obstacle, seen);
        }
        return report(stage, State.PENDING, outcome.isPresent() ? "the switch has not confirmed the last declaration"
            : "'" + stage.owner() + "' has not declared it since the switch connected", seen);
    }

    static StageReport notConnected(StageDefinition stage, Optional<Observation> seen) {
        return report(stage, State.NOT_CONNECTED, "the switch is not connected to this node as an Oko switch", seen);
    }

    private static StageReport report(StageDefinition stage, State state, String reason, Optional<Observation> seen) {
        return new StageReport(stage, state, seen.map(Observation::effect).orElse(Effect.UNKNOWN), reason,
            seen.map(Observation::rules).orElse(0), seen.map(Observation::time));
    }
}
