package org.oko.plugin.host;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.FluentFuture;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.app.Page;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetUse;
import org.oko.app.stage.StageKeeper;
import org.oko.app.stage.StageKeepers;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.AccessControlState;
import org.oko.plugin.api.AddressSets;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.BulkStore;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.Rpcs;
import org.oko.plugin.api.Stages;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.host.store.ConfigStorage;
import org.opendaylight.mdsal.dom.api.DOMNotification;
import org.opendaylight.mdsal.dom.api.DOMNotificationPublishService;
import org.opendaylight.mdsal.dom.api.DOMRpcIdentifier;
import org.opendaylight.mdsal.dom.spi.DefaultDOMRpcResult;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;
import org.opendaylight.yangtools.yang.model.api.RpcDefinition;
import org.opendaylight.yangtools.yang.model.api.stmt.SchemaNodeIdentifier.Absolute;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One app on this node. It declares what it has, and {@link #close} takes all of that back in reverse order, but for
 * the rules on the switches. Config and switches are reported on {@link #thread}, which must not wait for the datastore
 * or other nodes. RPCs and queries run on threads of their own, and may block.
 */
public final class App implements AutoCloseable {
    /** How often keepers tick. */
    private static final Duration TICK = Duration.ofSeconds(1);

    private final AppHost host;
    private final String name;
    private final YangModel model;
    private final Deque<Registration> registrations = new ConcurrentLinkedDeque<>();
    private final Map<String, Function<@Nullable ContainerNode, ?>> rpcs = new ConcurrentHashMap<>();
    private final Map<StageId, Registration> registered = new ConcurrentHashMap<>();
    private final ExecutorService workers;
    private final AppThread thread;

    private record Notification(Absolute getType, ContainerNode getBody) implements DOMNotification {
    }

    App(AppHost host, String name, YangModel model) {
        this.host = host;
        this.name = name;
        this.model = model;
        workers = Executors.newCachedThreadPool(Thread.ofPlatform().name("oko-" + name + "-", 0).daemon().factory());
        // Not interrupted, which would close a history's file under a write.
        onClose(workers::shutdown);
        own(model);
        thread = newThread("main");
        host.apps.put(name, this);
        onClose(() -> host.apps.remove(name, this));
    }

    public AppThread thread() {
        return thread;
    }

    /** A further thread, for work that must be done in order and may block. */
    public AppThread newThread(String job) {
        AppThread made = new AppThread("oko-" + name + "-" + job);
        onClose(made::close);
        return made;
    }

    /** For work that may block, in no order. */
    public Executor workers() {
        return workers;
    }

    /** The app's folder on this node, which backups hold. It may not exist yet. */
    public Path folder() {
        return host.dataFolder.resolve(name);
    }

    public Logger log() {
        return LoggerFactory.getLogger("org.oko.app." + name);
    }

    public Audit audit() {
        return host.audit;
    }

    /** As it is now. While the controller starts, access control may come on after the app. */
    public AccessControlState accessControl() {
        return host.accessControl();
    }

    /** Declares the app's kinds of event. When it closes, its alarms stand until some node says more of them. */
    public Events events(Event.Kind... kinds) {
        List.of(kinds).forEach(kind -> own(host.events.declare(kind)));
        return host.events;
    }

    /** The app of that name, if it runs on this node. */
    public Optional<OtherApp> other(String otherName) {
        return Optional.ofNullable(host.apps.get(otherName)).map(OtherApp::new);
    }

    public Members members() {
        return host.members;
    }

    public OkoService oko() {
        return host.oko;
    }

    public AddressSets sets() {
        return host.sets();
    }

    /** What these sets hold now. */
    public SetContents sets(Collection<SetUse> uses) {
        return host.sets().contents(uses);
    }

    public Stages stages() {
        return host.stages;
    }

    /** Why the keeper of any app's stage on a switch of this node cannot reach its goal, if so. */
    public Optional<String> stageFailure(SwitchId device, StageId stage) {
        return Optional.ofNullable(host.stageFailures.get(new HostedStage.Place(device, stage)));
    }

    Map<HostedStage.Place, String> stageFailures() {
        return host.stageFailures;
    }

    /** A top-level container of the config, as a record. With names of children, the others are not read. */
    public <T> ConfigTree<T> config(String container, Class<T> type, String... only) {
        return new ConfigTree<>(this, List.of(container), Set.of(only), json -> Json.YANG.read(json, type));
    }

    /**
     * Commits edits of several parts of the config together, durably, or none of them. The function runs again if
     * another writer came first, and its result is returned.
     */
    public <R> R change(Function<ConfigChange, R> change) {
        return host.storage.change(transaction -> change.apply(new ConfigChange(transaction)));
    }

    /** For content that the config names, rather than holds. */
    public BulkStore bulk() {
        return host.storage.bulk();
    }

    public WholeConfig wholeConfig() {
        return host.wholeConfig();
    }

    /** The models of all that is installed now. */
    public EffectiveModelContext models() {
        return mdsal().schemas().getGlobalContext();
    }

    /** Says how a top-level container of the config is written in a folder, if not as it is stored. */
    public void folderForm(String container, FolderForm form) {
        host.folderForms.put(model.name(container), form);
        onClose(() -> host.folderForms.remove(model.name(container), form));
    }

    /** The form that any app has given to this container. */
    public Optional<FolderForm> folderFormOf(QName container) {
        return Optional.ofNullable(host.folderForms.get(container));
    }

    /** A top-level container of the operational state. It exists from now on. */
    public StateTree state(String container) {
        return new StateTree(this, container);
    }

    /** Series without a label of their own, summed over the rows that they are given. */
    public <T> Meters<T> meters(String prefix, Function<T, String> key) {
        return own(new Meters<>(host.metrics, prefix, Optional.empty(), key));
    }

    /** A series for each row, labelled with its key. */
    public <T> Meters<T> meters(String prefix, String label, Function<T, String> key) {
        return own(new Meters<>(host.metrics, prefix, Optional.of(label), key));
    }

    /** For series that come and go, which the app must close itself. */
    public Metrics metrics() {
        return host.metrics;
    }

    public void gauge(String metric, String help, Map<String, String> labels, DoubleSupplier value) {
        own(host.metrics.gauge(metric, help, labels, value));
    }

    public Metrics.Counter counter(String metric, String help, Map<String, String> labels) {
        return own(host.metrics.counter(metric, help, labels));
    }

    /** Answers an RPC with a record or {@link Leaves}. {@link Rpcs} says which status each exception gets. */
    public <I> void rpc(String rpc, Class<I> input, Function<I, ?> answer) {
        rpcs.put(rpc, body -> answer.apply(
            Json.YANG.read(model.toJson(body, model.rpc(rpc).getInput(), Set.of()), input)));
        own(mdsal().rpcs().registerRpcImplementation((id, body) -> FluentFuture.from(Rpcs.answer(() ->
                CompletableFuture.supplyAsync(() -> invoke(rpc, body), workers)))
            .transform(result -> new DefaultDOMRpcResult(result.getResult(), result.getErrors()), Runnable::run),
            DOMRpcIdentifier.create(model.name(rpc))));
    }

    /** Answers an RPC that has no input. */
    public void rpc(String rpc, Supplier<?> answer) {
        rpc(rpc, JsonNode.class, none -> answer.get());
    }

    /** Answers an RPC that has no output. */
    public <I> void action(String rpc, Class<I> input, Consumer<I> action) {
        rpc(rpc, input, given -> {
            action.accept(given);
            return new Leaves();
        });
    }

    private ContainerNode invoke(String rpc, @Nullable ContainerNode body) {
        RpcDefinition schema = model.rpc(rpc);
        Object output = rpcs.get(rpc).apply(body);
        try {
            return YangWriter.REPORTS.container(schema.getOutput().getQName(), schema.getOutput(), output);
        } catch (IllegalArgumentException e) {
            throw new IllegalStateException("the output of " + rpc + " does not fit its model: " + e.getMessage(), e);
        }
    }

    Leaves call(String rpc, Leaves given) {
        var schema = model.rpc(rpc).getInput();
        ObjectNode input = Json.YANG.tree(given).deepCopy();
        input.properties().removeIf(leaf -> schema.dataChildByName(model.name(leaf.getKey())) == null);
        return Leaves.of(rpcs.get(rpc).apply(YangWriter.CONFIG.container(schema.getQName(), schema, input)));
    }

    /** Begins a command of the console, such as {@code ddos:status}. */
    public ConsoleCommand command(String command, String description) {
        return new ConsoleCommand(this, command, description);
    }

    void addToConsole(ConsoleCommand command) {
        host.console.register(command);
        onClose(() -> host.console.unregister(command));
    }

    /** Publishes a notification on this node. Returns false if MD-SAL had no room for it. */
    public boolean publish(String notification, Object body) {
        QName type = model.name(notification);
        ContainerNode node = YangWriter.REPORTS.container(type, model.module().findNotification(type).orElseThrow(),
            body);
        return mdsal().notifications().offerNotification(new Notification(Absolute.of(type), node))
            != DOMNotificationPublishService.REJECTED;
    }

    /** Gives this node's part of the answer to a question, and returns the way to ask any node. */
    public <Q, A> ClusterQuery<Q, A> query(String id, Json form, Class<Q> question, Class<A> answer,
            Function<Q, A> here) {
        return new ClusterQuery<>(this, id, form, question, bytes -> ClusterQuery.decode(form, bytes, answer), here);
    }

    /** As {@link #query}, for an answer in rows. */
    public <Q, R> PagedQuery<Q, R> pagedQuery(String id, Class<Q> question, Class<R> row, Comparator<? super R> order,
            Function<Q, Page<R>> here) {
        return new PagedQuery<>(
            new ClusterQuery<>(this, id, Json.YANG, question, bytes -> Json.YANG.readPage(bytes, row), here), order);
    }

    /**
     * Gives each switch of this node a keeper of the stage.
     *
     * @param changed hears of all keepers when any may have moved on, and once a second
     */
    public <K extends StageKeeper<?>> StageKeepers<K> keep(StageDefinition stage, Function<HostedStage, K> keeper,
            Consumer<List<K>> changed) {
        AtomicReference<StageKeepers<K>> made = new AtomicReference<>();
        Runnable report = thread.paced(() -> changed.accept(made.get().all()));
        StageKeepers<K> keepers = new StageKeepers<>(System::currentTimeMillis, thread, report);
        made.set(keepers);
        follow(stage, hosted -> keepers.attach(keeper.apply(hosted)), keepers::detach);
        own(host.oko.watchStatus(status -> report.run()));
        thread.every(TICK, keepers::tick);
        return keepers;
    }

    /** The whole of an app whose stage depends only on its config. Without config the stage is cleared. */
    public <C> StageKeepers<PlannedStage> keep(StageDefinition stage, ConfigTree<C> config,
            BiFunction<C, Capabilities, StageSpec> plan) {
        AtomicReference<Function<Capabilities, StageSpec>> planner = new AtomicReference<>();
        StageKeepers<PlannedStage> keepers = keep(stage, hosted -> new PlannedStage(hosted, planner::get), all -> { });
        config.follow(present -> {
            planner.set(can -> present.map(wanted -> plan.apply(wanted, can)).orElse(StageSpec.EMPTY));
            keepers.replan();
        });
        return keepers;
    }

    /** For an app whose core runs its own {@link StageKeepers}. When the app closes, each switch is detached. */
    public void follow(StageDefinition stage, Consumer<HostedStage> attach, Consumer<String> detach) {
        require(stage);
        own(host.oko.watch(own(new StageFollower(this, stage.id(), attach, detach))));
    }

    /** A stage that a {@link org.oko.plugin.api.StageSource} defines. The app itself ends what it subscribes to. */
    public HostedStage stageOn(OkoSwitch device, StageId stage) {
        return new HostedStage(this, device, stage);
    }

    /** Registers a stage, unless it is built in or this app has done so. It stays until the app closes. */
    public void require(StageDefinition stage) {
        if (stage.id().builtIn().isEmpty()) {
            registered.computeIfAbsent(stage.id(), absent -> own(host.stages.register(stage)));
        }
    }

    void retire(StageId stage) {
        Registration registration = registered.remove(stage);
        if (registration != null && registrations.remove(registration)) {
            registration.close();
        }
    }

    /** Has this closed before whatever was declared earlier. */
    public <R extends Registration> R own(R registration) {
        registrations.push(registration);
        return registration;
    }

    /** Runs a task when the app closes, on the closing thread, before whatever was declared earlier is closed. */
    public void onClose(Runnable task) {
        registrations.push(task::run);
    }

    String name() {
        return name;
    }

    YangModel model() {
        return model;
    }

    ConfigStorage storage() {
        return host.storage;
    }

    AppHost.Mdsal mdsal() {
        return host.mdsal;
    }

    @Override
    public void close() {
        for (Registration next = registrations.poll(); next != null; next = registrations.poll()) {
            try {
                next.close();
            } catch (RuntimeException e) {
                log().warn("A part of {} did not stop cleanly", name, e);
            }
        }
    }
}
