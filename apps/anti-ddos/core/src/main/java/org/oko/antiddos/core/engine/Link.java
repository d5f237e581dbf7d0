package org.oko.antiddos.core.engine;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.core.model.Status.Progress;
import org.oko.antiddos.core.stage.Blueprint;
import org.oko.antiddos.core.stage.Blueprint.Counter;
import org.oko.antiddos.core.stage.Profile;
import org.oko.antiddos.core.stage.SampleReader;
import org.oko.antiddos.core.stage.Slots;
import org.oko.antiddos.core.stage.StageBuilder;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageSpec;

/** Keeps one switch's stage as the settings and mitigations say, and reads its maps. */
final class Link {
    private static final Duration SAMPLE_POLL = Duration.ofMillis(100);
    private static final Duration COUNTER_POLL = Duration.ofMillis(250);

    /** Where what the switch reports goes. */
    interface Sink {
        void samples(String service, SampleReader reader, List<MapEntry> entries);

        void drops(String id, String source, long count);

        void confirmed(Mitigation mitigation);
    }

    private final Device device;
    private final Executor thread;
    private final Sink sink;
    private final Slots slots = new Slots();
    private final Map<String, Runnable> subscriptions = new HashMap<>();
    private final Map<String, Counter> counters = new HashMap<>();
    private Profile profile;
    private @Nullable StageSpec declared;
    private Progress progress = Progress.PENDING;
    private @Nullable String error;
    private List<String> problems = List.of();
    private boolean outdated;
    private boolean closed;

    Link(Device device, Executor thread, Sink sink) {
        this.device = device;
        this.thread = thread;
        this.sink = sink;
        this.profile = Profile.of(device.capabilities(), Settings.Method.AUTO);
    }

    void outdate() {
        outdated = true;
    }

    boolean isOutdated() {
        return outdated;
    }

    Blueprint plan(Settings settings, List<Mitigation> mitigations, Filters filters) {
        profile = Profile.of(device.capabilities(), settings.method());
        return StageBuilder.build(profile, settings.services(), mitigations, slots,
            remedy -> filters.get(remedy, profile.target()));
    }

    void apply(Blueprint blueprint) {
        outdated = false;
        problems = blueprint.problems();
        StageSpec spec = blueprint.spec();
        if (spec.equals(declared) && progress != Progress.FAILED) {
            return;
        }
        declared = spec;
        if (progress != Progress.FAILED) {
            progress = Progress.PENDING;
        }
        listen(blueprint);
        CompletableFuture.completedFuture(spec).thenCompose(device::declare).whenCompleteAsync((done, failure) -> {
            if (closed) {
                return;
            }
            if (failure == null) {
                blueprint.enforced().forEach(sink::confirmed);
            }
            if (spec.equals(declared)) {
                progress = failure == null ? Progress.ACTIVE : Progress.FAILED;
                error = failure == null ? null
                    : (failure instanceof CompletionException ? failure.getCause() : failure).getMessage();
                if (failure == null) {
                    stopListening(blueprint);
                }
            }
        }, thread);
    }

    /** Only once the switch has confirmed, because until then the old programs still count drops. */
    private void stopListening(Blueprint blueprint) {
        counters.keySet().retainAll(blueprint.counters().stream().map(Counter::instance).toList());
        subscriptions.entrySet().removeIf(entry -> {
            boolean stale = !counters.containsKey(entry.getKey()) && !blueprint.samplers().containsKey(entry.getKey());
            if (stale) {
                entry.getValue().run();
            }
            return stale;
        });
    }

    private void listen(Blueprint blueprint) {
        blueprint.counters().forEach(counter -> counters.put(counter.instance(), counter));
        blueprint.samplers().forEach((instance, service) -> subscriptions.computeIfAbsent(instance, absent -> {
            var reader = new SampleReader(device.id(), !profile.followsHandshakes());
            return device.subscribe(instance, SampleReader.MAP, SAMPLE_POLL,
                entries -> sink.samples(service, reader, entries));
        }));
        counters.forEach((instance, counter) -> subscriptions.computeIfAbsent(instance,
            absent -> device.subscribe(instance, counter.map(), COUNTER_POLL, entries -> count(instance, entries))));
    }

    private void count(String instance, List<MapEntry> entries) {
        Counter counter = counters.get(instance);
        if (counter != null) {
            counter.read().apply(entries).forEach((id, count) -> sink.drops(id, device.id() + " " + instance, count));
        }
    }

    boolean hasFailed() {
        return progress == Progress.FAILED;
    }

    Status.OfSwitch status() {
        String why = error != null ? error : problems.isEmpty() ? null : String.join("; ", problems);
        return new Status.OfSwitch(device.id(), progress, why, profile.method(), profile.switchedOff());
    }

    /** Leaves the rules in force. */
    void close() {
        closed = true;
        subscriptions.values().forEach(Runnable::run);
        subscriptions.clear();
    }
}
