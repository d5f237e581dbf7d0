package org.oko.dapper.core.live;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.stage.StageHandle;
import org.oko.dapper.core.program.Knocks;
import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageSpec;

/** Keeps the stages of {@link Knocks} on one switch, and reads what they find. Confined to one executor. */
final class Denials {
    private final StageHandle device;
    private final Set<String> installedOn;
    private @Nullable StageHandle arrived;
    private boolean inPipelines;
    /** The flows in the last dump, and whether each has been passed on. */
    private Map<Long, Boolean> known = Map.of();

    /** The set holds the switches that this process has given the stages, and outlives their connections. */
    Denials(StageHandle device, Set<String> installedOn) {
        this.device = device;
        this.installedOn = installedOn;
    }

    /** No SYN is noted unless it would be struck out. */
    CompletableFuture<?> install() {
        if (!Knocks.runOn(device.capabilities())) {
            // Another switch may put the stages in every pipeline, and this one must not seem to have refused them.
            return declareEmpty();
        }
        inPipelines = true;
        StageHandle before = device.beside(Knocks.ARRIVED);
        arrived = before;
        installedOn.add(device.id());
        return device.beside(Knocks.PASSED).declare(Knocks.passed())
            .thenCompose(done -> before.declare(Knocks.arrived()));
    }

    CompletableFuture<?> clear() {
        return inPipelines || !installedOn.isEmpty() ? declareEmpty() : CompletableFuture.completedFuture(null);
    }

    private CompletableFuture<?> declareEmpty() {
        inPipelines = true;
        arrived = null;
        StageHandle behind = device.beside(Knocks.PASSED);
        return device.beside(Knocks.ARRIVED).declare(StageSpec.EMPTY)
            .thenCompose(done -> behind.declare(StageSpec.EMPTY));
    }

    /** Takes the stages out of the pipelines, once every switch is clear. */
    void retire() {
        installedOn.remove(device.id());
        if (inPipelines) {
            inPipelines = false;
            List.of(Knocks.ARRIVED, Knocks.PASSED).forEach(stage -> device.beside(stage).retire());
        }
    }

    CompletableFuture<List<MapEntry>> dump() {
        return arrived == null ? CompletableFuture.completedFuture(List.of())
            : arrived.map(Knocks.INSTANCE, Knocks.MAP).dump();
    }

    /**
     * The records of what was denied. A dump may catch a SYN inside the firewall, so it takes two to tell. Clients that
     * asked again come first for the quota, because scanners do not.
     */
    List<byte[]> sift(List<MapEntry> dump) {
        Map<Long, Boolean> now = new HashMap<>();
        List<byte[]> denied = new ArrayList<>();
        int quota = Config.OPENINGS_PER_SECOND;
        for (byte[] record : dump.stream().map(Knocks::toRecord)
                .sorted(Comparator.comparingLong(one -> -Snapshot.of(one).get(Stat.CONNECTING))).toList()) {
            long id = Snapshot.of(record).identity("");
            Boolean passedOn = known.get(id);
            boolean passes = passedOn != null && (passedOn || quota-- > 0);
            now.put(id, passes);
            if (passes) {
                denied.add(record);
            }
        }
        known = now;
        return denied;
    }
}
