package org.oko.antiddos.odl;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.oko.antiddos.core.engine.Device;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.OkoSwitch;

/** A switch of the plugin, as the engine wants it. */
record SwitchDevice(OkoSwitch device, EngineThread thread) implements Device {
    @Override
    public String id() {
        return device.id().toString();
    }

    @Override
    public Capabilities capabilities() {
        return device.capabilities();
    }

    @Override
    public CompletableFuture<?> declare(StageSpec spec) {
        return device.declare(Stage.ANTI_DDOS, spec);
    }

    @Override
    public Runnable subscribe(String instance, String map, Duration pollInterval, Consumer<List<MapEntry>> listener) {
        return device.subscribe(Stage.ANTI_DDOS, instance, map, pollInterval,
            push -> thread.offer(() -> listener.accept(push.entries())))::close;
    }
}
