package org.oko.tenants.stage;

import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.oko.pipeline.StageId;
import org.oko.pipeline.Tenancy;
import org.oko.pipeline.TenantUsage;
import org.oko.plugin.api.OkoSwitch;

/** Reads what the tenants of one switch have used. Every method is for the app's thread. */
final class UsageWatch {
    /** A switch that has not answered for this long has no figures. */
    private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private record Reading(Map<StageId, TenantUsage> tenants, long nanos) { }

    private final OkoSwitch device;
    private final Executor thread;
    private Optional<Reading> earlier = Optional.empty();
    private Optional<Reading> last = Optional.empty();
    private boolean asking;

    UsageWatch(OkoSwitch device, Executor thread) {
        this.device = device;
        this.thread = thread;
    }

    /** Whether the switch is known to hold no tenant's stage. */
    boolean isIdle() {
        return last.filter(reading -> reading.tenants().isEmpty()).isPresent();
    }

    /** The listener hears of the stages that the switch holds. */
    void read(Consumer<Set<StageId>> listener) {
        if (!asking) {
            asking = true;
            device.tenants().thenApply(tenants -> new Reading(tenants, System.nanoTime()))
                .whenCompleteAsync((reading, failure) -> {
                    asking = false;
                    if (reading != null) {
                        earlier = last;
                        last = Optional.of(reading);
                        listener.accept(reading.tenants().keySet());
                    }
                }, thread);
        }
    }

    Optional<TenantUsage> usage(StageId stage) {
        return last.filter(reading -> System.nanoTime() - reading.nanos() < STALE_NANOS)
            .map(reading -> reading.tenants().get(stage));
    }

    Optional<BigDecimal> cpuPercent(StageId stage) {
        return usage(stage).flatMap(now -> earlier.map(reading -> reading.tenants().get(stage)).map(before ->
            BigDecimal.valueOf(Math.max(0, now.cpuNanos() - before.cpuNanos()) * Tenancy.WHOLE_CORE
                / Math.max(1, last.orElseThrow().nanos() - earlier.orElseThrow().nanos()), 2)));
    }
}
