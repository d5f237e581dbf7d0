package org.oko.plugin.api;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.PacketIn;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.StageSpec;

/** One stage on one switch. It lives as long as its {@link OkoSwitch}, and keeps the same promises. */
public interface SwitchStage {
    /**
     * Says what the stage must hold; an empty spec clears it. A stage that fails closed drops its traffic while it has
     * no rules. Only the difference is sent, and each packet meets either the old stage or the new one. The result
     * comes once the switch has confirmed everything. After a failure the earlier rules are still in force. A
     * declaration that a later one overtakes before it starts shares the result of the later one. On a switch without
     * SEND_MAPS that action is left out, and {@link #subscribe} polls instead.
     */
    CompletableFuture<Changes> declare(StageSpec spec);

    /** What {@link #declare} would change, or why it would be refused. Changes nothing. */
    CompletableFuture<Changes> plan(StageSpec spec);

    /** The declaration that is in force, if one has succeeded since the switch was attached. */
    Optional<StageSpec> inForce();

    /**
     * A map of an instance that is in force. Each call on the result goes to the instance that has the name at that
     * time, so a handle outlives upgrades. Where a switch cannot look up keys, they are picked from a dump.
     */
    MapAccess map(String instance, String map);

    /**
     * Reports the entries of a map. They come by SEND_MAPS while a rule in force pushes the map; otherwise the map is
     * polled at the interval, which drains a queue. The instance need not be declared yet.
     */
    Subscription subscribe(String instance, String map, Duration pollInterval, Consumer<MapPush> listener);

    /** Reports every push of the stage's maps, and each poll made for a subscriber. Starts no polling itself. */
    Subscription onPush(Consumer<MapPush> listener);

    /** Reports the packets that the stage's rules send to the controller. */
    Subscription onPacket(Consumer<PacketIn> listener);

    /** The counters of the rules in force, by name. A rule that is replaced starts again from zero. */
    CompletableFuture<Map<String, RuleStats>> ruleStats();

    /** The stage's instances in force, with fresh run counts where the switch has them. */
    CompletableFuture<List<LoadedProgram>> programs();
}
