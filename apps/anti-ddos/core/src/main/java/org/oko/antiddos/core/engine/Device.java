package org.oko.antiddos.core.engine;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageSpec;

/** The anti-DDoS stage of one switch. */
public interface Device {
    String id();

    Capabilities capabilities();

    /** Completes, on any thread, once the switch holds the spec. */
    CompletableFuture<?> declare(StageSpec spec);

    /**
     * Reports a map on the engine's thread, as the switch pushes it or else at the interval.
     *
     * @return what ends the subscription
     */
    Runnable subscribe(String instance, String map, Duration pollInterval, Consumer<List<MapEntry>> listener);
}
