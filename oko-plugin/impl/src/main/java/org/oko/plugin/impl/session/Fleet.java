package org.oko.plugin.impl.session;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchListener;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.api.SwitchStatus.State;
import org.oko.plugin.impl.cluster.Quorum;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.impl.reconcile.Written;
import org.oko.plugin.openflow.Link;
import org.oko.plugin.openflow.Southbound;
import org.opendaylight.yangtools.concepts.Registration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The switches that this node owns. Nothing blocks under its lock, and no listener runs there. */
final class Fleet implements OkoService, Southbound.Listener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);
    /** How long a new switch's pipeline waits for the apps to return from {@code attached}. */
    private static final long APPS_PATIENCE_SECONDS = 5;
    private static final int PLAIN_PORT = 6653;
    private static final int REMEMBERED_SWITCHES = 10_000;

    private final int okoPort;
    private final Surroundings surroundings;
    private final Listeners<SwitchListener> apps;
    private final Listeners<Consumer<SwitchStatus>> watchers;
    private final List<Registration> gauges = new ArrayList<>();
    private final Map<SwitchId, Presence> present = new TreeMap<>();
    private final Cache<SwitchId, Map<Stage, Map<Long, Written>>> written =
        CacheBuilder.newBuilder().maximumSize(REMEMBERED_SWITCHES).build();
    private volatile @Nullable Function<SwitchId, PipelineSettings> settings;

    Fleet(int okoPort, Metrics metrics, Quorum quorum, Timing timing) {
        this.okoPort = okoPort;
        surroundings = Surroundings.of(metrics, quorum, timing);
        apps = new Listeners<>(surroundings.callbacks());
        watchers = new Listeners<>(surroundings.callbacks());
        for (State state : List.of(State.PROBING, State.READY, State.PLAIN, State.WRONG_PORT)) {
            gauges.add(metrics.gauge("oko_switches", "Switches that this node owns",
                Map.of("state", state.name().toLowerCase(Locale.ROOT).replace('_', '-')), () -> count(state)));
        }
        gauges.add(metrics.gauge("oko_cluster_majority", "1 while this node reaches a majority of the cluster",
            () -> quorum.hasMajority() ? 1 : 0));
        gauges.add(metrics.gauge("oko_stages_failed", "Stages whose last declaration is not in force",
            () -> statuses().stream().flatMap(status -> status.stages().values().stream())
                .filter(stage -> stage.progress() == SwitchStatus.Progress.FAILED).count()));
    }

    @Override
    public synchronized Registration watch(SwitchListener listener) {
        Listeners<SwitchListener>.Entry entry = apps.add(listener);
        switches().forEach(device -> entry.tell(app -> app.attached(device)));
        return entry;
    }

    @Override
    public synchronized Optional<OkoSwitch> find(SwitchId id) {
        return Optional.ofNullable(present.get(id)).map(presence -> presence.session);
    }

    @Override
    public synchronized List<OkoSwitch> switches() {
        return present.values().stream().<OkoSwitch>map(presence -> presence.session).filter(Objects::nonNull).toList();
    }

    @Override
    public synchronized List<SwitchStatus> statuses() {
        return present.values().stream().map(presence -> presence.status(surroundings.quorum().self())).toList();
    }

    @Override
    public synchronized Registration watchStatus(Consumer<SwitchStatus> listener) {
        Listeners<Consumer<SwitchStatus>>.Entry entry = watchers.add(listener);
        statuses().forEach(status -> entry.tell(watcher -> watcher.accept(status)));
        return entry;
    }

    @Override
    public void configure(Function<SwitchId, PipelineSettings> value) {
        settings = value;
        switches().forEach(device -> ((Session) device).agenda().wake());
    }

    @Override
    public synchronized void ownedOnOkoPort(long datapathId, Link link) {
        Presence presence = arrive(datapathId, link.address());
        Channel channel = new Channel(presence.id, link, reply -> {
            Session session = presence.session;
            if (session != null) {
                session.dispatch(reply);
            }
        });
        presence.channel = channel;
        link.setReceiver(channel);
        surroundings.workers().execute(() -> {
            try {
                Handshake.identify(channel).ifPresentOrElse(profile -> attach(presence, channel, profile),
                    () -> misplaced(presence, "is no Oko switch, but came to the Oko port " + okoPort, PLAIN_PORT));
            } catch (SwitchException e) {
                LOG.debug("{} left before it was identified", presence.id, e);
            }
        });
    }

    @Override
    public synchronized void ownedOnPlainPort(long datapathId, CompletableFuture<Boolean> isOko) {
        Presence presence = arrive(datapathId, "");
        isOko.exceptionally(failure -> false).thenAcceptAsync(oko -> {
            if (oko) {
                misplaced(presence, "is an Oko switch, but came to an ordinary OpenFlow port", okoPort);
            } else {
                become(presence, State.PLAIN, "an ordinary OpenFlow switch, not an Oko: it cannot run programs");
            }
        }, surroundings.workers());
    }

    @Override
    public synchronized void lost(long datapathId) {
        Presence presence = present.get(new SwitchId(datapathId));
        if (presence == null) {
            return;
        }
        Channel channel = presence.channel;
        if (channel != null) {
            channel.close("it disconnected or passed to another node");
        }
        become(presence, State.GONE, "disconnected, or passed to another node");
        present.remove(presence.id);
        Session session = presence.session;
        if (session != null) {
            LOG.info("{} is detached", presence.id);
            session.close();
            apps.tellAll(app -> app.detached(session));
        }
    }

    /** Leaves every switch as it is. */
    @Override
    public synchronized void close() {
        List.copyOf(present.keySet()).forEach(id -> lost(id.datapathId()));
        gauges.forEach(Registration::close);
    }

    private Presence arrive(long datapathId, String address) {
        lost(datapathId);
        Presence presence = new Presence(new SwitchId(datapathId), address, surroundings.clock().instant());
        present.put(presence.id, presence);
        publish(presence);
        return presence;
    }

    private synchronized void attach(Presence presence, Channel channel, Profile profile) {
        if (present.get(presence.id) != presence) {
            return;
        }
        Session session = new Session(presence.id, channel, profile, surroundings, recall(presence.id, profile),
            () -> Optional.ofNullable(settings).map(each -> each.apply(presence.id)), () -> publish(presence));
        presence.session = session;
        String kind = profile.capabilities().features().isEmpty() ? "without extensions" : "with extensions";
        become(presence, State.READY, "an Oko switch " + kind);
        LOG.info("{} at {} is attached: an Oko switch {}", presence.id, presence.address, kind);
        surroundings.meters().attachments().increment();
        apps.tellAll(app -> app.attached(session)).orTimeout(APPS_PATIENCE_SECONDS, TimeUnit.SECONDS)
            .whenComplete((done, late) -> session.agenda().start());
    }

    /** Where the notes do not cover values, another node may have changed those since the last connection. */
    private Map<Stage, Map<Long, Written>> recall(SwitchId id, Profile profile) {
        Map<Stage, Map<Long, Written>> recalled = new ConcurrentHashMap<>();
        written.asMap().getOrDefault(id, Map.of()).forEach((stage, maps) -> {
            Map<Long, Written> copy = new HashMap<>(maps);
            if (profile.capabilities().staleVerdicts()) {
                copy.replaceAll((storage, entries) -> entries.withUnknownValues());
            }
            recalled.put(stage, copy);
        });
        written.put(id, recalled);
        return recalled;
    }

    private void misplaced(Presence presence, String problem, int rightPort) {
        String detail = presence.id + " " + problem + "; connect it to port " + rightPort;
        LOG.warn("{}", detail);
        become(presence, State.WRONG_PORT, detail);
    }

    private synchronized void become(Presence presence, State state, String detail) {
        presence.become(state, detail, surroundings.clock().instant());
        publish(presence);
    }

    private synchronized void publish(Presence presence) {
        if (present.get(presence.id) == presence) {
            SwitchStatus status = presence.status(surroundings.quorum().self());
            watchers.tellAll(watcher -> watcher.accept(status));
        }
    }

    private synchronized long count(State state) {
        return present.values().stream().filter(presence -> presence.state() == state).count();
    }
}
