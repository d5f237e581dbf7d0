package org.oko.plugin.impl.reconcile;

import java.time.Instant;
import java.util.Map;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.PipelineSettings;

/**
 * Everything but the declaration that a stage's plan depends on.
 *
 * @param written what is remembered of the stage's configured entries, by storage
 * @param earlier the last declaration that the switch confirmed on this connection, or an empty one
 * @param programRulesLeft how many more rules with a program the switch takes
 */
public record Situation(Placement place, Profile profile, PipelineSettings settings, Snapshot snapshot,
        Map<Long, Written> written, StageSpec earlier, int programRulesLeft, Instant now) {
}
