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
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.PacketIn;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.LoadedProgram;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.Subscription;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStatus.StageStatus;
import org.oko.plugin.impl.reconcile.Cookie;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.impl.reconcile.Tables;
import org.oko.plugin.impl.reconcile.Written;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.Reply;

/** One Oko switch for as long as this node is its master on one connection. */
final class Session implements OkoSwitch {
    private final SwitchId id;
    private final Channel channel;
    private final Profile profile;
    private final Surroundings surroundings;
    private final Directory directory;
    private final Subscriptions subscriptions;
    private final MapMessages maps;
    private final SwitchReader reader;
    private final Reconciler reconciler;
    private final Agenda agenda;

    Session(SwitchId id, Channel channel, Profile profile, Surroundings surroundings,
            Map<Stage, Map<Long, Written>> written, Supplier<Optional<PipelineSettings>> settings, Runnable onChange) {
        this.id = id;
        this.channel = channel;
        this.profile = profile;
        this.surroundings = surroundings;
        directory = new Directory(id);
        subscriptions = new Subscriptions(directory, surroundings);
        maps = new MapMessages(channel, profile);
        reader = new SwitchReader(channel, profile);
        reconciler = new Reconciler(channel, profile, directory, surroundings, written);
        agenda = new Agenda(id, channel, reconciler, surroundings, settings, onChange);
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
    public CompletableFuture<Changes> declare(Stage stage, StageSpec spec) {
        return stage == Stage.FORWARDING ? notAnAppStage() : agenda.declare(stage, spec);
    }

    @Override
    public CompletableFuture<Changes> plan(Stage stage, StageSpec spec) {
        return stage == Stage.FORWARDING ? notAnAppStage() : agenda.inTurn(() -> reconciler.dryRun(stage, spec));
    }

    @Override
    public Optional<StageSpec> inForce(Stage stage) {
        return directory.inForce(stage).map(view -> view.declaration().spec());
    }

    @Override
    public MapAccess map(Stage stage, String instance, String map) {
        Directory.MapName name = new Directory.MapName(stage, instance, map);
        return new SwitchMap(maps, () -> directory.resolve(name), surroundings.callbacks());
    }

    @Override
    public Subscription subscribe(Stage stage, String instance, String map, Duration pollInterval,
            Consumer<MapPush> listener) {
        return subscriptions.subscribe(new Directory.MapName(stage, instance, map), pollInterval, maps, listener);
    }

    @Override
    public Subscription onPush(Stage stage, Consumer<MapPush> listener) {
        return subscriptions.onPush(stage, listener);
    }

    @Override
    public Subscription onPacket(Stage stage, Consumer<PacketIn> listener) {
        return subscriptions.onPacket(stage, listener);
    }

    @Override
    public CompletableFuture<Map<String, RuleStats>> ruleStats(Stage stage) {
        return read(() -> {
            Map<String, RuleStats> stats = new HashMap<>();
            for (FlowEntry rule : reader.rules(stage)) {
                directory.ruleName(stage, rule.cookie()).ifPresent(name ->
                    stats.merge(name, new RuleStats(rule.packets(), rule.bytes()), RuleStats::plus));
            }
            return stats;
        });
    }

    @Override
    public CompletableFuture<List<LoadedProgram>> programs() {
        return read(() -> {
            List<Reply.Program> listed = reader.programs();
            return directory.programs(programId -> listed.stream().filter(program -> program.id() == programId)
                .mapToLong(Reply.Program::runs).findFirst());
        });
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
        return directory.programs(programId -> OptionalLong.empty());
    }

    Map<Stage, StageStatus> stages() {
        PipelineSettings settings = agenda.applied().orElse(PipelineSettings.DEFAULT);
        Tables tables = new Tables(settings.firstTable());
        Map<Stage, StageStatus> stages = new EnumMap<>(Stage.class);
        agenda.outcomes().forEach((stage, outcome) -> {
            Map<Long, String> rules = directory.inForce(stage).map(Directory.View::ruleNames).orElse(Map.of());
            Cookie.Kind bank = rules.keySet().stream().findAny().flatMap(Cookie::parse).map(Cookie::kind)
                .orElse(Cookie.Kind.BANK_A);
            stages.put(stage, new StageStatus(outcome.progress(), outcome.reason(), tables.bank(stage, bank),
                rules.size(), settings.bypassed().contains(stage)));
        });
        return stages;
    }

    /** Call once the channel is closed. */
    void close() {
        subscriptions.close();
        agenda.wake();
    }

    private <T> CompletableFuture<T> read(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, surroundings.workers())
            .whenCompleteAsync((result, failure) -> { }, surroundings.callbacks());
    }

    private static CompletableFuture<Changes> notAnAppStage() {
        return CompletableFuture.failedFuture(new SwitchException(SwitchException.Reason.REFUSED,
            "the forwarding stage follows the pipeline's settings, and takes no declaration"));
    }

    @Override
    public String toString() {
        return id + (channel.isClosed() ? " (gone)" : "");
    }
}
