package org.oko.antiddos.core.engine;

import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.bgp.Route;
import org.oko.antiddos.core.history.AttackStore;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Flood;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.core.stage.Blueprint;
import org.oko.antiddos.core.stage.ListRules;
import org.oko.antiddos.core.stage.Profile;
import org.oko.antiddos.core.stage.SampleReader;
import org.oko.antiddos.core.stage.Slots;
import org.oko.antiddos.core.stage.StageBuilder;
import org.oko.app.stage.StageHandle;
import org.oko.app.stage.StageKeepers;
import org.oko.p0f.Database;
import org.oko.pipeline.MapEntry;

/**
 * The anti-DDoS app of one node. Every method is for the one thread that the executor stands for. No switch is touched
 * until both {@link #configure} and {@link #restore} have been called, so a restart never opens a gap.
 */
public final class Engine implements AutoCloseable {
    /** How often to call {@link #tick}. */
    public static final long TICK_MS = 50;
    private static final long REVIEWS_A_SECOND = 1000 / Guard.REVIEW_MS;
    private static final long ORPHAN_MS = 5000;
    /** After a longer pause of this process, the reports of that time have yet to be read. */
    private static final long PAUSE_MS = 2 * Guard.REVIEW_MS;
    private static final int SECONDS_BETWEEN_ATTACK_SAVES = 2;
    private static final int SECONDS_BETWEEN_BASELINE_SAVES = 15;

    private final InstantSource clock;
    private final Executor thread;
    private final AttackStore store;
    private final Database systems;
    private final Observer observer;
    private final MitigationStore mitigations;
    private final Lifecycle lifecycle;
    private final Filters filters;
    private final Map<String, Guard> guards = new TreeMap<>();
    private final StageKeepers<DefenceKeeper> switches;
    private final Proxies proxies;
    private final Escalator escalator;
    private final Sight sight;
    private List<Status.Speaker> speakers = List.of();
    private @Nullable Settings settings;
    private boolean restored;
    private boolean started;
    private boolean syncQueued;
    private boolean closed;
    private long lastReview;
    private long reviews;

    public Engine(InstantSource clock, Executor thread, FilterCompiler compiler, AttackStore store, Database systems,
            Observer observer) {
        this.clock = clock;
        this.thread = thread;
        this.store = store;
        this.systems = systems;
        this.observer = observer;
        mitigations = new MitigationStore(observer, this::syncSoon,
            tracked -> guardOf(tracked.mitigation()).ifPresent(guard -> guard.note(tracked, true)));
        switches = new StageKeepers<>(clock::millis, thread, () -> { });
        proxies = new Proxies(clock, thread, new Defence(), this::syncSoon);
        sight = new Sight(clock.millis());
        lifecycle = new Lifecycle(mitigations, observer);
        escalator = new Escalator(lifecycle);
        filters = new Filters(compiler, clock, thread, this::syncSoon);
    }

    public void configure(Settings changed) {
        settings = changed;
        long now = clock.millis();
        Set<String> names = changed.services().stream().map(Service::name).collect(Collectors.toSet());
        for (Guard guard : List.copyOf(guards.values())) {
            if (!names.contains(guard.service().name())) {
                guard.close(now);
                guards.remove(guard.service().name());
            }
        }
        store.retainBaselines(names);
        escalator.configure(changed.network().escalation());
        for (Service service : changed.services()) {
            guards.computeIfAbsent(service.name(), absent -> new Guard(service, lifecycle, escalator, store, systems))
                .configure(service, now);
        }
        syncSoon();
    }

    /** Takes the stored mitigations: at the start, and whenever any member changes them. */
    public void restore(Collection<Mitigation> stored) {
        mitigations.restore(stored, clock.millis());
        if (!restored) {
            restored = true;
            syncSoon();
        }
    }

    public void attach(StageHandle device) {
        mitigations.all().forEach(tracked -> tracked.watchFrom(clock.millis()));
        proxies.detach(device.id());
        switches.attach(new DefenceKeeper(device, new Defence()));
        proxies.follow(switches.all());
    }

    public void detach(String id) {
        switches.detach(id);
        proxies.detach(id);
    }

    /** The stage with the proxied connections, of each switch that has one. */
    public List<StageHandle> translators() {
        return proxies.translators();
    }

    /** What the BGP speaker is to announce, or empty while that is not known. */
    public Optional<List<Route>> routes() {
        return started ? Optional.of(escalator.routes()) : Optional.empty();
    }

    /** Takes what this member's BGP speaker says of itself, if there is one. */
    public void hearFromSpeaker(Optional<Status.Speaker> speaker) {
        speakers = speaker.stream().toList();
    }

    /** Takes the merged status of the other members, so that a flood over their switches and ours is one flood. */
    public void hearFromOthers(Status others) {
        sight.hear(others);
        escalator.hasPeers(Stream.concat(speakers.stream(), others.speakers().stream())
            .anyMatch(speaker -> !speaker.peers().isEmpty()));
        Map<String, Status.OfService> there = new HashMap<>();
        others.services().forEach(service -> there.put(service.name(), service));
        guards.forEach((name, guard) -> guard.hearFromOthers(Optional.ofNullable(there.get(name))));
        for (MitigationReport report : others.mitigations()) {
            mitigations.find(report.mitigation().id()).ifPresent(tracked -> tracked.activeAt(report.lastActive()));
        }
    }

    public void tick() {
        if (!started || closed) {
            return;
        }
        long now = clock.millis();
        filters.tick(now);
        guards.values().forEach(guard -> guard.detect(now));
        if (Math.abs(now - lastReview) >= Guard.REVIEW_MS) {
            boolean paused = Math.abs(now - lastReview) > PAUSE_MS;
            lastReview = now;
            sight.look(switchStatus(now), now);
            guards.forEach((name, guard) ->
                guard.review(now, !paused && sight.watches(name, guard.incidents().snapshots(), now)));
            if (++reviews % REVIEWS_A_SECOND == 0) {
                everySecond(now, reviews / REVIEWS_A_SECOND);
            }
        }
    }

    private void everySecond(long now, long second) {
        guards.values().forEach(guard -> guard.age(now));
        // A mitigation can reach this member a moment before its service does.
        mitigations.all().stream()
            .filter(tracked -> guardOf(tracked.mitigation()).isEmpty() && tracked.quietFor(now) > ORPHAN_MS)
            .forEach(orphan -> lifecycle.withdraw(orphan, now, "its service is gone"));
        switches.tick();
        proxies.tick();
        if (second % SECONDS_BETWEEN_ATTACK_SAVES == 0) {
            saveAttacks();
        }
        if (second % SECONDS_BETWEEN_BASELINE_SAVES == 0) {
            saveBaselines();
        }
    }

    public Operator operator() {
        return new Operator(guards, lifecycle, escalator, clock);
    }

    public Status status() {
        long now = clock.millis();
        noteAll();
        return new Status(guards.values().stream().map(guard -> guard.status(now)).toList(),
            switchStatus(now),
            mitigations.all().stream().map(tracked -> tracked.report(false)).toList(),
            guards.values().stream().flatMap(guard -> guard.incidents().snapshots().stream()).toList(), speakers);
    }

    private List<Status.OfSwitch> switchStatus(long now) {
        return switches.all().stream().map(keeper -> keeper.status(now, proxies.isPending(keeper.id()))).toList();
    }

    /** The attacks under way. */
    public List<Flood> floods() {
        return guards.values().stream().flatMap(guard -> guard.incidents().floods().stream()).toList();
    }

    /** This node's attacks, in no order. */
    public List<Attack> attacks(AttackQuery query) {
        saveAttacks();
        return store.attacks(query);
    }

    /** A pcap file of an attack's samples. */
    public Optional<byte[]> capture(String attack) {
        saveAttacks();
        return store.capture(attack);
    }

    /** Leaves the rules in force. */
    @Override
    public void close() {
        closed = true;
        switches.close();
        proxies.close();
        saveAttacks();
        saveBaselines();
    }

    /** Changes made in one go reach a switch in one go. */
    private void syncSoon() {
        if (!syncQueued) {
            syncQueued = true;
            thread.execute(this::sync);
        }
    }

    private void sync() {
        syncQueued = false;
        if (settings == null || !restored || closed) {
            return;
        }
        long now = clock.millis();
        guards.values().forEach(guard -> guard.followMitigations(now));
        if (!started) {
            started = true;
            guards.values().forEach(guard -> lifecycle.follow(guard.service(), now));
            closeAbandonedAttacks();
        }
        filters.retain(mitigations.present());
        switches.replan();
        proxies.follow(switches.all());
    }

    /** Attacks that were under way when this node stopped, and have no mitigation now. */
    private void closeAbandonedAttacks() {
        Set<String> open = status().attacks().stream().map(Attack::id).collect(Collectors.toSet());
        store.attacks(AttackQuery.ALL).stream().filter(attack -> attack.end() == 0 && !open.contains(attack.id()))
            .forEach(attack -> store.save(attack.abandoned()));
    }

    boolean seesAnswers() {
        return guards.values().stream().anyMatch(guard -> guard.watches().meter().seesAnswers());
    }

    private void noteAll() {
        for (Tracked tracked : mitigations.all()) {
            tracked.homeless(!switches.all().isEmpty() && switches.all().stream()
                .noneMatch(keeper -> keeper.profile().canEnforce(tracked.mitigation().remedy())));
            guardOf(tracked.mitigation()).ifPresent(guard -> guard.note(tracked, false));
        }
    }

    private void saveAttacks() {
        noteAll();
        guards.values().forEach(guard -> guard.incidents().save());
    }

    private void saveBaselines() {
        guards.forEach((name, guard) -> store.save(name, guard.watches().syns().baseline()));
    }

    private Optional<Guard> guardOf(Mitigation mitigation) {
        return Optional.ofNullable(guards.get(mitigation.service()));
    }

    private final class Defence implements DefenceKeeper.Defence, ProxyKeeper.Proxy {
        @Override
        public Optional<Settings> settings() {
            return Optional.ofNullable(started && !syncQueued ? settings : null);
        }

        @Override
        public Optional<Blueprint> plan(Profile profile, Settings wanted, Slots slots, ListRules lists) {
            slots.at(clock.millis());
            Blueprint blueprint = StageBuilder.build(profile, wanted.services(), mitigations.present(), slots, lists,
                remedy -> filters.get(remedy, profile.target()));
            return filters.isAwaited() ? Optional.empty() : Optional.of(blueprint);
        }

        @Override
        public void samples(String service, SampleReader reader, List<MapEntry> entries) {
            Guard guard = guards.get(service);
            if (guard != null) {
                long now = clock.millis();
                // A host's answer may be for any service that it belongs to.
                reader.read(entries, now, guard.watches()::add, (flow, isHandshake) ->
                    (isHandshake ? List.of(guard) : guards.values())
                        .forEach(any -> any.watches().answered(flow, isHandshake, now)));
                guard.detect(now);
            }
        }

        @Override
        public Optional<String> proxyFault(String device) {
            return proxies.fault(device);
        }

        @Override
        public void counted(String service, long cookies, long denied) {
            Optional.ofNullable(guards.get(service))
                .ifPresent(guard -> guard.countBehind(cookies, denied, clock.millis()));
        }

        @Override
        public void drops(String id, String source, long count, boolean unsampled) {
            if (unsampled) {
                mitigations.find(id).ifPresent(tracked -> tracked.unsampledDrops().read(source, count));
            }
            mitigations.find(id).map(Tracked::drops).or(() -> guards.values().stream()
                .filter(guard -> id.equals(Blueprint.synLimitId(guard.service().name()))).map(Guard::synLimitDrops)
                .findAny()).ifPresent(meter -> meter.read(source, count));
        }

        @Override
        public void confirmed(Mitigation mitigation) {
            long now = clock.millis();
            if (mitigations.find(mitigation.id()).filter(tracked -> tracked.confirm(now)).isPresent()) {
                observer.announce(Event.about(mitigation, Event.Type.MITIGATION_INSTALLED, now,
                    mitigation.remedy().describe()));
            }
        }
    }
}
