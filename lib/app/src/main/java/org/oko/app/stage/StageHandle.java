package org.oko.app.stage;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageSpec;

/** An app's stage on one connected switch. Futures complete on any thread. */
public interface StageHandle {
    /** The switch, such as {@code openflow:1}. */
    String id();

    Capabilities capabilities();

    /** Completes once the switch holds the spec. */
    CompletableFuture<?> declare(StageSpec spec);

    MapAccess map(String instance, String map);

    /**
     * Reports a map on the app's thread, as the switch pushes it or else at the interval. Reports are dropped while
     * that thread is far behind.
     *
     * @return what ends the subscription
     */
    Runnable subscribe(String instance, String map, Duration pollInterval, Consumer<List<MapEntry>> listener);

    /** The counters by rule name, or none if nobody can say. */
    default CompletableFuture<Map<String, RuleStats>> ruleStats() {
        return CompletableFuture.completedFuture(Map.of());
    }

    /** Another stage of the app on the same switch. It joins the pipelines at the first call. */
    default StageHandle beside(StageDefinition other) {
        throw new UnsupportedOperationException("this switch runs a single stage");
    }

    /** Takes a stage from {@link #beside} out of the pipelines again. Clear it on every switch first. */
    default void retire() {
    }

    /** What the switch does with the stage now, or empty if nobody can say. */
    default Optional<Standing> standing() {
        return Optional.empty();
    }

    /** Hears why the app cannot bring the switch to its goal, which the plugin may never learn, or that it has. */
    default void failing(Optional<String> why) {
    }

    /**
     * What the plugin knows of a stage, which may have changed since a declaration was confirmed.
     *
     * @param refusal why the switch does not hold the last declaration
     * @param effect what happens to the stage's traffic, in the operator's words
     */
    record Standing(Optional<String> refusal, boolean bypassed, String effect) {
    }
}
