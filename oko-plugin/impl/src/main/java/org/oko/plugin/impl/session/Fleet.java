package org.oko.plugin.impl.session;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.Stages;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchListener;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.api.SwitchStatus.State;
import org.oko.plugin.impl.cluster.Quorum;
import org.oko.plugin.impl.reconcile.Observation;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.openflow.Southbound;
import org.oko.plugin.openflow.SwitchConnection;
import org.opendaylight.yangtools.concepts.Registration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The switches that this node owns. Nothing blocks under its lock, and no listener runs there. */
final class Fleet implements OkoService, Stages, Southbound.Listener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);
    /** How long a new switch's pipeline waits for the apps to return from {@code attached}. */
    private static final long APPS_PATIENCE_SECONDS = 5;
    private static final int PLAIN_PORT = 6653;
    private static final int REMEMBERED_SWITCHES = 10_000;
    /** Longer than a switch waits between two attempts to connect. */
    private static final Duration DUPLICATE_MEMORY = Duration.ofSeconds(30);

    private final int okoPort;
    private final SessionContext context;
    private final Listeners<SwitchListener> apps;
    private final Listeners<Consumer<SwitchStatus>> watchers;
    private final List<Registration> gauges = new ArrayList<>();
    private final Map<SwitchId, OwnedSwitch> present = new TreeMap<>();
    private final Cache<SwitchId, SwitchMemory> memories =
        CacheBuilder.newBuilder().maximumSize(REMEMBERED_SWITCHES).build();
    private final PipelineCatalog catalog = new PipelineCatalog(() -> sessions().forEach(each -> each.agenda().wake()));

    Fleet(int okoPort, Metrics metrics, Quorum quorum, Timing timing) {
        this.okoPort = okoPort;
        context = SessionContext.of(metrics, quorum, timing);
        apps = new Listeners<>(context.callbacks());
        watchers = new Listeners<>(context.callbacks());
        for (State state : List.of(State.PROBING, State.READY, State.PLAIN, State.WRONG_PORT)) {
            gauges.add(metrics.gauge("oko_switches", "Switches that this node owns",
                Map.of("state", state.name().toLowerCase(Locale.ROOT).replace('_', '-')), () -> count(state)));
        }
        gauges.add(metrics.gauge("oko_cluster_majority", "1 while this node reaches a majority of the cluster",
            () -> quorum.hasMajority() ? 1 : 0));
        gauges.add(metrics.gauge("oko_stages_failed", "Stages whose last declaration is not in force",
            () -> sessions().stream().mapToLong(session -> session.agenda().failedStages()).sum()));
        gauges.add(metrics.gauge("oko_stages_shut", "Stages that fail closed and drop their traffic now",
            () -> sessions().stream().flatMap(session -> status(session.id()).stream())
                .filter(stage -> stage.effect() == StageReport.Effect.DROPS).count()));
        gauges.add(metrics.gauge("oko_switches_duplicated", "Switches whose datapath id another switch claims too",
            this::countDuplicates));
        gauges.add(metrics.gauge("oko_switches_unsaved", "Switches that cannot write their state directory",
            () -> sessions().stream().filter(session -> session.agenda().health().stateUnsaved()).count()));
        gauges.add(metrics.gauge("oko_saved_programs_refused", "Saved programs that a switch's kernel refused",
            () -> sessions().stream().mapToLong(session -> session.agenda().health().programsRefused()).sum()));
    }

    PipelineCatalog catalog() {
        return catalog;
    }

    @Override
    public Registration register(StageDefinition stage) {
        return catalog.register(stage);
    }

    @Override
    public List<StageDefinition> definitions(SwitchId id) {
        return catalog.pipeline(id).stages();
    }

    @Override
    public List<StageReport> status(SwitchId id) {
        return definitions(id).stream().map(reporter(id)).toList();
    }

    @Override
    public Optional<StageReport> status(SwitchId id, StageId stage) {
        return catalog.stage(id, stage).map(reporter(id));
    }

    @Override
    public synchronized Registration watch(SwitchListener listener) {
        Listeners<SwitchListener>.Entry entry = apps.add(listener);
        switches().forEach(device -> entry.tell(app -> app.attached(device)));
        return entry;
    }

    @Override
    public synchronized Optional<OkoSwitch> find(SwitchId id) {
        return Optional.ofNullable(present.get(id)).map(owned -> owned.session);
    }

    @Override
    public List<OkoSwitch> switches() {
        return List.copyOf(sessions());
    }

    @Override
    public synchronized List<SwitchStatus> statuses() {
        return present.values().stream().map(owned -> owned.status(context.quorum().self())).toList();
    }

    @Override
    public synchronized Registration watchStatus(Consumer<SwitchStatus> listener) {
        Listeners<Consumer<SwitchStatus>>.Entry entry = watchers.add(listener);
        statuses().forEach(status -> entry.tell(watcher -> watcher.accept(status)));
        return entry;
    }

    @Override
    public void configure(Function<SwitchId, PipelineSettings> value) {
        catalog.configure(value);
    }

    @Override
    public synchronized void ownedOnOkoPort(long datapathId, SwitchConnection connection) {
        OwnedSwitch owned = arrive(datapathId, connection.address());
        Channel channel = new Channel(owned.id, connection, reply -> {
            Session session = owned.session;
            if (session != null) {
                session.dispatch(reply);
            }
        });
        owned.channel = channel;
        connection.setReceiver(channel);
        context.workers().execute(() -> {
            try {
                Handshake.identify(channel).ifPresentOrElse(profile -> attach(owned, channel, profile),
                    () -> misplaced(owned, "is no Oko switch, but came to the Oko port " + okoPort, PLAIN_PORT));
            } catch (SwitchException e) {
                LOG.debug("{} left before it was identified", owned.id, e);
            }
        });
    }

    @Override
    public synchronized void ownedOnPlainPort(long datapathId, CompletableFuture<Boolean> isOko) {
        OwnedSwitch owned = arrive(datapathId, "");
        isOko.exceptionally(failure -> false).thenAcceptAsync(oko -> {
            if (oko) {
                misplaced(owned, "is an Oko switch, but came to an ordinary OpenFlow port", okoPort);
            } else {
                become(owned, State.PLAIN, "an ordinary OpenFlow switch, not an Oko: it cannot run programs");
            }
        }, context.workers());
    }

    @Override
    public synchronized void lost(long datapathId) {
        OwnedSwitch owned = present.get(new SwitchId(datapathId));
        if (owned == null) {
            return;
        }
        Channel channel = owned.channel;
        if (channel != null) {
            channel.close("it disconnected or passed to another node");
        }
        become(owned, State.GONE, "disconnected, or passed to another node");
        present.remove(owned.id);
        Session session = owned.session;
        if (session != null) {
            LOG.info("{} is detached", owned.id);
            session.close();
            apps.tellAll(app -> app.detached(session));
        }
    }

    @Override
    public synchronized void duplicateRefused(long datapathId, String address) {
        OwnedSwitch owned = present.get(new SwitchId(datapathId));
        if (owned == null) {
            return;
        }
        Instant now = context.clock().instant();
        owned.duplicateSeen = now;
        // The port differs at each attempt.
        noteDuplicate(owned, address.substring(0, Math.max(0, address.lastIndexOf(':'))), now);
        context.later(DUPLICATE_MEMORY, () -> noteDuplicate(owned, "", now));
    }

    /** Leaves every switch as it is. */
    @Override
    public synchronized void close() {
        List.copyOf(present.keySet()).forEach(id -> lost(id.datapathId()));
        gauges.forEach(Registration::close);
    }

    private OwnedSwitch arrive(long datapathId, String address) {
        lost(datapathId);
        OwnedSwitch owned = new OwnedSwitch(new SwitchId(datapathId), address, context.clock().instant());
        present.put(owned.id, owned);
        publish(owned);
        return owned;
    }

    private synchronized void attach(OwnedSwitch owned, Channel channel, Profile profile) {
        if (present.get(owned.id) != owned) {
            return;
        }
        SwitchMemory memory = memory(owned.id).recalled(profile);
        memories.put(owned.id, memory);
        Session session = new Session(owned.id, channel, profile, context, memory, catalog,
            () -> publish(owned));
        owned.session = session;
        String kind = profile.capabilities().features().isEmpty() ? "without extensions" : "with extensions";
        become(owned, State.READY, "an Oko switch " + kind);
        LOG.info("{} at {} is attached: an Oko switch {}", owned.id, owned.address, kind);
        context.meters().attachments().increment();
        apps.tellAll(app -> app.attached(session)).orTimeout(APPS_PATIENCE_SECONDS, TimeUnit.SECONDS)
            .whenComplete((done, late) -> session.agenda().start());
    }

    private synchronized List<Session> sessions() {
        return present.values().stream().map(owned -> owned.session).filter(Objects::nonNull).toList();
    }

    private SwitchMemory memory(SwitchId id) {
        return Objects.requireNonNullElseGet(memories.getIfPresent(id), SwitchMemory::new);
    }

    private Function<StageDefinition, StageReport> reporter(SwitchId id) {
        if (find(id).orElse(null) instanceof Session session) {
            return session::report;
        }
        Map<StageId, Observation> last = memory(id).observed();
        return stage -> StageReports.notConnected(stage, Optional.ofNullable(last.get(stage.id())));
    }

    private synchronized void noteDuplicate(OwnedSwitch owned, String host, Instant attempt) {
        if (owned.duplicateSeen.equals(attempt) && !owned.duplicate.equals(host)) {
            owned.duplicate = host;
            publish(owned);
        }
    }

    private synchronized long countDuplicates() {
        return present.values().stream().filter(owned -> !owned.duplicate.isEmpty()).count();
    }

    private void misplaced(OwnedSwitch owned, String problem, int rightPort) {
        String detail = owned.id + " " + problem + "; connect it to port " + rightPort;
        LOG.warn("{}", detail);
        become(owned, State.WRONG_PORT, detail);
    }

    private synchronized void become(OwnedSwitch owned, State state, String detail) {
        owned.become(state, detail, context.clock().instant());
        publish(owned);
    }

    private synchronized void publish(OwnedSwitch owned) {
        if (present.get(owned.id) == owned) {
            SwitchStatus status = owned.status(context.quorum().self());
            watchers.tellAll(watcher -> watcher.accept(status));
        }
    }

    private synchronized long count(State state) {
        return present.values().stream().filter(owned -> owned.state() == state).count();
    }
}
