package org.oko.plugin.testkit;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.oko.bpf.BpfObject;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.PacketIn;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.LoadedProgram;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.Subscription;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchPort;
import org.oko.plugin.api.SwitchStage;

/** A switch whose stages each run in a {@link StageRunner}, and that can be told to refuse declarations. */
public final class OfflineSwitch implements OkoSwitch {
    /** The time that programs see, in nanoseconds. */
    public final AtomicLong clock = new AtomicLong(TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()));
    /** Every declaration that succeeded, of any stage. */
    public final List<StageSpec> accepted = new CopyOnWriteArrayList<>();
    /** What it says of its ports. They have no effect on packets. */
    public final List<SwitchPort> ports = new CopyOnWriteArrayList<>();

    private final SwitchId id;
    private final Capabilities capabilities;
    private final Map<StageId, Hosted> stages = new ConcurrentHashMap<>();
    private volatile Predicate<StageSpec> refuses = spec -> false;

    public OfflineSwitch(long id, Capabilities capabilities) {
        this.id = new SwitchId(id);
        this.capabilities = capabilities;
    }

    /** Declarations that fit are refused as "out of memory". */
    public void refuse(Predicate<StageSpec> which) {
        refuses = which;
    }

    public boolean passes(PacketBuilder packet) {
        return passes(packet.build());
    }

    /** Whether every stage passes the frame. They run in no order. */
    public synchronized boolean passes(byte[] frame) {
        return stages.values().stream().allMatch(stage -> stage.runner.process(frame));
    }

    /** What a program sent back for the last frame that met its stage. */
    public synchronized Optional<byte[]> answer() {
        return stages.values().stream().flatMap(stage -> stage.runner.answer().stream()).findFirst();
    }

    public int subscriberCount() {
        return stages.values().stream().mapToInt(stage -> stage.subscribers.size()).sum();
    }

    StageReport report(StageDefinition definition, boolean bypassed) {
        Hosted stage = stages.computeIfAbsent(definition.id(), absent -> new Hosted());
        int rules = stage.inForce.map(spec -> spec.rules().size()).orElse(0);
        StageReport.State declared = stage.inForce.isEmpty() ? StageReport.State.PENDING : StageReport.State.ENFORCING;
        return new StageReport(definition, bypassed ? StageReport.State.BYPASSED : declared,
            bypassed || rules == 0 ? StageReport.Effect.PASSES : StageReport.Effect.RULES, "", rules, Optional.empty());
    }

    @Override
    public SwitchId id() {
        return id;
    }

    @Override
    public Capabilities capabilities() {
        return capabilities;
    }

    @Override
    public SwitchStage stage(StageId stage) {
        return stages.computeIfAbsent(stage, absent -> new Hosted());
    }

    @Override
    public CompletableFuture<List<LoadedProgram>> programs() {
        return CompletableFuture.completedFuture(List.of());
    }

    @Override
    public CompletableFuture<List<SwitchPort>> ports() {
        return CompletableFuture.completedFuture(List.copyOf(ports));
    }

    private record Listening(Runnable end, long missed) implements Subscription {
        @Override
        public void close() {
            end.run();
        }
    }

    private final class Hosted implements SwitchStage {
        private final StageRunner runner = new StageRunner(StageSpec.EMPTY, clock::get);
        private final List<Consumer<MapPush>> subscribers = new CopyOnWriteArrayList<>();
        private volatile Optional<StageSpec> inForce = Optional.empty();

        Hosted() {
            runner.onPush(push -> subscribers.forEach(subscriber -> subscriber.accept(push)));
        }

        @Override
        public CompletableFuture<Changes> declare(StageSpec spec) {
            return plan(spec).thenApply(changes -> {
                synchronized (OfflineSwitch.this) {
                    runner.declare(spec);
                    inForce = Optional.of(spec);
                    accepted.add(spec);
                }
                return changes;
            });
        }

        @Override
        public CompletableFuture<Changes> plan(StageSpec spec) {
            if (refuses.test(spec)) {
                return CompletableFuture.failedFuture(
                    new SwitchException(SwitchException.Reason.REFUSED, "out of memory"));
            }
            if (!capabilities.has(Capabilities.Feature.PREFIX_MAPS)
                    && spec.instances().stream().anyMatch(one -> !one.prefixes().isEmpty())) {
                return CompletableFuture.failedFuture(
                    new SwitchException(SwitchException.Reason.UNSUPPORTED, "this switch has no prefix maps"));
            }
            Optional<String> lack = capabilities.has(Capabilities.Feature.ANSWERS) ? Optional.empty() : spec.instances()
                .stream().flatMap(one -> capabilities.lacksHelperOf(BpfObject.parse(one.elf())).stream()).findFirst();
            if (lack.isPresent()) {
                return CompletableFuture.failedFuture(
                    new SwitchException(SwitchException.Reason.UNSUPPORTED, lack.orElseThrow()));
            }
            StageSpec old = inForce.orElse(StageSpec.EMPTY);
            return CompletableFuture.completedFuture(new Changes(
                spec.instances().stream().filter(one -> !old.instances().contains(one)).map(ProgramInstance::name)
                    .toList(), List.of(), 0, 0,
                spec.rules().stream().filter(rule -> !old.rules().contains(rule)).map(Rule::name).toList(), 0));
        }

        @Override
        public Optional<StageSpec> inForce() {
            return inForce;
        }

        @Override
        public MapAccess map(String instance, String map) {
            return runner.map(instance, map);
        }

        /** Reports pushes, and never polls. */
        @Override
        public Subscription subscribe(String instance, String map, Duration interval, Consumer<MapPush> listener) {
            return onPush(push -> {
                if (push.instance().equals(instance) && push.map().equals(map)) {
                    listener.accept(push);
                }
            });
        }

        @Override
        public Subscription onPush(Consumer<MapPush> listener) {
            subscribers.add(listener);
            return new Listening(() -> subscribers.remove(listener), 0);
        }

        @Override
        public Subscription onPacket(Consumer<PacketIn> listener) {
            runner.onPacketIn(listener);
            return new Listening(() -> runner.onPacketIn(unheard -> { }), 0);
        }

        @Override
        public CompletableFuture<Map<String, RuleStats>> ruleStats() {
            return CompletableFuture.completedFuture(runner.ruleStats());
        }

        @Override
        public CompletableFuture<List<LoadedProgram>> programs() {
            return OfflineSwitch.this.programs();
        }
    }
}
