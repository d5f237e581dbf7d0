package org.oko.plugin.testkit;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.Stages;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchListener;
import org.oko.plugin.api.SwitchStatus;
import org.opendaylight.yangtools.concepts.Registration;

/** The plugin of one {@link TestNode}, over switches that run in this process. */
public final class TestSwitches implements OkoService, Stages {
    private final String member;
    private final Map<SwitchId, OfflineSwitch> devices = new ConcurrentSkipListMap<>();
    private final Map<SwitchId, SwitchStatus> statuses = new ConcurrentSkipListMap<>();
    private final List<SwitchListener> listeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<SwitchStatus>> watchers = new CopyOnWriteArrayList<>();
    private final List<StageDefinition> stages = new CopyOnWriteArrayList<>(
        Stream.of(Stage.values()).filter(stage -> stage != Stage.FORWARDING).map(Stage::definition).toList());
    private volatile Function<SwitchId, PipelineSettings> settings = id -> PipelineSettings.DEFAULT;

    TestSwitches(String member) {
        this.member = member;
    }

    public OfflineSwitch attach(long id) {
        return attach(new OfflineSwitch(id, Capabilities.EXTENDED));
    }

    public OfflineSwitch attach(OfflineSwitch device) {
        devices.put(device.id(), device);
        listeners.forEach(listener -> listener.attached(device));
        report(device.id(), SwitchStatus.State.READY, device.capabilities());
        return device;
    }

    public void detach(OfflineSwitch device) {
        devices.remove(device.id());
        listeners.forEach(listener -> listener.detached(device));
        report(device.id(), SwitchStatus.State.GONE, null);
    }

    /** Gives a switch a state, such as that of a plain one. */
    public void report(SwitchId id, SwitchStatus.State state, @Nullable Capabilities capabilities) {
        SwitchStatus status = new SwitchStatus(id, state, "", "", member, Instant.EPOCH, capabilities,
            OptionalInt.empty(), Map.of(), List.of());
        statuses.compute(id, (key, old) -> state == SwitchStatus.State.GONE ? null : status);
        watchers.forEach(watcher -> watcher.accept(status));
    }

    public PipelineSettings settings(long id) {
        return settings.apply(new SwitchId(id));
    }

    @Override
    public Registration watch(SwitchListener listener) {
        listeners.add(listener);
        devices.values().forEach(listener::attached);
        return () -> listeners.remove(listener);
    }

    @Override
    public Optional<OkoSwitch> find(SwitchId id) {
        return Optional.ofNullable(devices.get(id));
    }

    @Override
    public List<OkoSwitch> switches() {
        return List.copyOf(devices.values());
    }

    @Override
    public List<SwitchStatus> statuses() {
        return List.copyOf(statuses.values());
    }

    @Override
    public Registration watchStatus(Consumer<SwitchStatus> watcher) {
        watchers.add(watcher);
        statuses.values().forEach(watcher);
        return () -> watchers.remove(watcher);
    }

    @Override
    public void configure(Function<SwitchId, PipelineSettings> given) {
        settings = given;
    }

    @Override
    public Registration register(StageDefinition stage) {
        stages.add(stage);
        return () -> stages.remove(stage);
    }

    @Override
    public List<StageDefinition> definitions(SwitchId id) {
        return stages.stream().sorted(StageDefinition.IN_ORDER).toList();
    }

    @Override
    public List<StageReport> status(SwitchId id) {
        return Stream.ofNullable(devices.get(id)).flatMap(device -> definitions(id).stream()
            .map(stage -> device.report(stage, settings.apply(id).isBypassed(stage.id())))).toList();
    }

    @Override
    public Optional<StageReport> status(SwitchId id, StageId stage) {
        return status(id).stream().filter(report -> report.stage().id().equals(stage)).findAny();
    }
}
