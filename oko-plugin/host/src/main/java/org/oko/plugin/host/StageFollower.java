package org.oko.plugin.host;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchListener;
import org.opendaylight.yangtools.concepts.Registration;

/** Tells an app of its stage on each switch that comes and goes, on the app's thread. */
final class StageFollower implements SwitchListener, Registration {
    private final App app;
    private final StageId stage;
    private final Consumer<HostedStage> attach;
    private final Consumer<String> detach;
    private final Map<SwitchId, HostedStage> hosted = new HashMap<>();
    private boolean closed;

    StageFollower(App app, StageId stage, Consumer<HostedStage> attach, Consumer<String> detach) {
        this.app = app;
        this.stage = stage;
        this.attach = attach;
        this.detach = detach;
    }

    @Override
    public void attached(OkoSwitch device) {
        app.thread().execute(() -> {
            drop(device.id());
            if (!closed) {
                HostedStage fresh = new HostedStage(app, device, stage);
                hosted.put(device.id(), fresh);
                attach.accept(fresh);
            }
        });
    }

    @Override
    public void detached(OkoSwitch device) {
        app.thread().execute(() -> Optional.ofNullable(hosted.get(device.id()))
            .filter(known -> known.device() == device).ifPresent(known -> drop(device.id())));
    }

    private void drop(SwitchId id) {
        HostedStage old = hosted.remove(id);
        if (old != null) {
            old.close();
            detach.accept(old.id());
        }
    }

    @Override
    public void close() {
        app.thread().run(() -> {
            closed = true;
            List.copyOf(hosted.keySet()).forEach(this::drop);
        });
    }
}
