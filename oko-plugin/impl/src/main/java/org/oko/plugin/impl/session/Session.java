package org.oko.plugin.impl.session;

import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.PacketIn;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.pipeline.TenantUsage;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.LoadedProgram;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.Subscription;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchPort;
import org.oko.plugin.api.SwitchStage;
import org.oko.plugin.api.SwitchStatus.StageStatus;
import org.oko.plugin.impl.reconcile.Observation;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.Reply;

/** One Oko switch for as long as this node is its master on one connection. */
final class Session implements OkoSwitch {
    private static final List<StageId> BUILT_IN = Stream.of(Stage.values()).map(Stage::id).toList();

    private final SwitchId id;
    private final Channel channel;
    private final Profile profile;
    private final SessionContext context;
    private final SwitchMemory memory;
    private final PipelineCatalog catalog;
    private final Directory directory;
    private final Subscriptions subscriptions;
    private final MapMessages maps;
    private final SwitchReader reader;
    private final Reconciler reconciler;
    private final Agenda agenda;

    Session(SwitchId id, Channel channel, Profile profile, SessionContext context,
            SwitchMemory memory, PipelineCatalog catalog, Runnable onChange) {
        this.id = id;
        this.channel = channel;
        this.profile = profile;
        this.context = context;
        this.memory = memory;
        this.catalog = catalog;
        directory = new Directory(id);
        subscriptions = new Subscriptions(directory, context);
        maps = new MapMessages(channel, profile);
        reader = new SwitchReader(channel, profile);
        reconciler = new Reconciler(id, channel, profile, directory, context, memory);
        agenda = new Agenda(id, channel, reconciler, context, catalog, onChange);
    }

    @Override
    public SwitchId id() {
        return id;
    }

    @Override
    public Capabilities capabilities() {
        return profile.capabilities().withRuleBudget(reconciler.programRulesLeft());
    }

    @Override
    public SwitchStage stage(StageId name) {
        return new Handle(name);
    }

    @Override
    public CompletableFuture<List<LoadedProgram>> programs() {
        return programsOf(BUILT_IN);
    }

    @Override
    public CompletableFuture<List<SwitchPort>> ports() {
        return read(reader::ports);
    }

    @Override
    public CompletableFuture<Map<StageId, TenantUsage>> tenants() {
        return read(reader::tenants);
    }

    Agenda agenda() {
        return agenda;
    }

    void dispatch(Reply reply) {
        subscriptions.dispatch(reply);
    }

    OptionalInt programRulesLeft() {
        return profile.hasRuleBudget() ? OptionalInt.of(reconciler.programRulesLeft()) : OptionalInt.empty();
    }

    List<LoadedProgram> programsInForce() {
        return directory.programs(BUILT_IN, programId -> OptionalLong.empty());
    }

    /** The built-in stages that were declared. */
    Map<Stage, StageStatus> stages() {
        Map<Stage, StageStatus> stages = new EnumMap<>(Stage.class);
        for (Stage stage : Stage.values()) {
            Optional<Observation> seen = Optional.ofNullable(memory.observed().get(stage.id()));
            agenda.outcome(stage.id()).ifPresent(outcome -> stages.put(stage, new StageStatus(outcome.progress(),
                outcome.reason(), seen.map(Observation::firstTable).orElse(0),
                directory.inForce(stage.id()).map(view -> view.ruleNames().size()).orElse(0),
                isBypassed(stage.id()) || seen.filter(Observation::bypassedLocally).isPresent())));
        }
        return stages;
    }

    StageReport report(StageDefinition stage) {
        return StageReports.connected(stage, Optional.ofNullable(memory.observed().get(stage.id())),
            agenda.outcome(stage.id()), stage.skippable() && isBypassed(stage.id()), agenda.obstacle());
    }

    /** Call once the channel is closed. */
    void close() {
        subscriptions.close();
        agenda.wake();
    }

    private boolean isBypassed(StageId stage) {
        return agenda.applied().filter(settings -> settings.isBypassed(stage)).isPresent();
    }

    private CompletableFuture<List<LoadedProgram>> programsOf(List<StageId> stages) {
        return read(() -> {
            List<Reply.Program> listed = reader.programs();
            return directory.programs(stages, programId -> listed.stream().filter(program -> program.id() == programId)
                .mapToLong(Reply.Program::runs).findFirst());
        });
    }

    private <T> CompletableFuture<T> read(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, context.workers())
            .whenCompleteAsync((result, failure) -> { }, context.callbacks());
    }

    private static CompletableFuture<Changes> notAnAppStage() {
        return CompletableFuture.failedFuture(new SwitchException(SwitchException.Reason.REFUSED,
            "the forwarding stage follows the pipeline's settings, and takes no declaration"));
    }

    @Override
    public String toString() {
        return id + (channel.isClosed() ? " (gone)" : "");
    }

    /** One of this switch's stages. */
    private final class Handle implements SwitchStage {
        private final StageId stage;

        Handle(StageId stage) {
            this.stage = stage;
        }

        @Override
        public CompletableFuture<Changes> declare(StageSpec spec) {
            return stage.equals(Stage.FORWARDING.id()) ? notAnAppStage() : agenda.declare(stage, spec);
        }

        @Override
        public CompletableFuture<Changes> plan(StageSpec spec) {
            return stage.equals(Stage.FORWARDING.id()) ? notAnAppStage()
                : agenda.inTurn(() -> reconciler.dryRun(catalog.pipeline(id), stage, spec));
        }

        @Override
        public Optional<StageSpec> inForce() {
            return directory.inForce(stage).map(view -> view.declaration().spec());
        }

        @Override
        public MapAccess map(String instance, String map) {
            Directory.MapName name = new Directory.MapName(stage, instance, map);
            return new SwitchMap(maps, () -> directory.resolve(name), context.callbacks());
        }

        @Override
        public Subscription subscribe(String instance, String map, Duration pollInterval, Consumer<MapPush> listener) {
            return subscriptions.subscribe(new Directory.MapName(stage, instance, map), pollInterval, maps, listener);
        }

        @Override
        public Subscription onPush(Consumer<MapPush> listener) {
            return subscriptions.onPush(stage, listener);
        }

        @Override
        public Subscription onPacket(Consumer<PacketIn> listener) {
            return subscriptions.onPacket(stage, listener);
        }

        @Override
        public CompletableFuture<Map<String, RuleStats>> ruleStats() {
            return read(() -> {
                Directory.View before = directory.inForce(stage).orElse(Directory.View.NOWHERE);
                List<FlowEntry> rules = before.place().map(reader::rules).orElse(List.of());
                Map<Long, String> names = new HashMap<>(before.ruleNames());
                directory.inForce(stage).ifPresent(now -> names.putAll(now.ruleNames()));
                return rules.stream().filter(rule -> names.containsKey(rule.cookie()))
                    .collect(Collectors.toMap(rule -> names.get(rule.cookie()),
                        rule -> new RuleStats(rule.packets(), rule.bytes()), RuleStats::plus));
            });
        }

        @Override
        public CompletableFuture<List<LoadedProgram>> programs() {
            return programsOf(List.of(stage));
        }
    }
}
