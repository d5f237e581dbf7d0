package org.oko.antiddos.core.engine;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.core.stage.Blueprint;
import org.oko.antiddos.core.stage.Blueprint.Counter;
import org.oko.antiddos.core.stage.ListRules;
import org.oko.antiddos.core.stage.Profile;
import org.oko.antiddos.core.stage.SampleReader;
import org.oko.antiddos.core.stage.Slots;
import org.oko.app.Futures;
import org.oko.app.stage.Progress;
import org.oko.app.stage.SetUse;
import org.oko.app.stage.StageHandle;
import org.oko.app.stage.StageKeeper;
import org.oko.packet.PrefixSet;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageSpec;

/** Keeps one switch's stage as the settings and mitigations say, and reads its maps. */
final class DefenceKeeper extends StageKeeper<DefenceKeeper.Goal> {
    private static final Duration SAMPLE_POLL = Duration.ofMillis(100);
    private static final Duration COUNTER_POLL = Duration.ofMillis(250);
    /** A stage that has said nothing for this long since it came into force has nothing to say. */
    private static final long FIRST_REPORT_MS = 5000;

    /** What a keeper asks of the engine, and tells it. */
    interface Defence {
        /** Empty while the switch is to be left as it is. */
        Optional<Settings> settings();

        /** Empty while a filter is being compiled. */
        Optional<Blueprint> plan(Profile profile, Settings settings, Slots slots, ListRules lists);

        /** Why the switch lacks the SYN proxy's stages, if it has refused them. */
        Optional<String> proxyFault(String device);

        void samples(String service, SampleReader reader, List<MapEntry> entries);

        void drops(String id, String source, long count, boolean unsampled);

        void confirmed(Mitigation mitigation);
    }

    record Goal(StageSpec spec, List<Mitigation> enforced, Map<SetUse, PrefixSet> sets) {
    }

    private final StageHandle stage;
    private final Defence defence;
    private final Slots slots = new Slots();
    private final SetFallback fallback = new SetFallback();
    private final Map<String, Runnable> subscriptions = new HashMap<>();
    private final Map<String, Counter> counters = new HashMap<>();
    private Profile profile;
    private long inPathSince;
    private boolean reported;
    private Blueprint blueprint = new Blueprint(StageSpec.EMPTY, Map.of(), List.of(), List.of(), List.of());

    DefenceKeeper(StageHandle stage, Defence defence) {
        super(stage);
        this.stage = stage;
        this.defence = defence;
        this.profile = Profile.of(stage.capabilities(), Settings.Method.AUTO);
    }

    @Override
    protected Optional<Goal> goal() {
        return defence.settings().flatMap(settings -> {
            profile = Profile.of(stage.capabilities(), settings.method());
            if (settings.network().mirrors().contains(id())) {
                profile = profile.onMirror();
            } else if (defence.proxyFault(id()).isPresent()) {
                profile = profile.withoutAnswers();
            }
            ListRules lists = fallback.rules(stage.capabilities().has(Feature.PREFIX_MAPS), settings.sets());
            return defence.plan(profile, settings, slots, lists).map(planned -> {
                blueprint = planned;
                return new Goal(planned.spec(), planned.enforced(), lists.used());
            });
        });
    }

    @Override
    protected CompletableFuture<?> install(Goal goal) {
        blueprint.counters().forEach(counter -> counters.put(counter.instance(), counter));
        blueprint.samplers().forEach((instance, service) -> subscriptions.computeIfAbsent(instance, absent -> {
            var reader = new SampleReader(id(), !profile.followsHandshakes());
            return stage.subscribe(instance, SampleReader.MAP, SAMPLE_POLL,
                entries -> {
                    reported = true;
                    defence.samples(service, reader, entries);
                });
        }));
        counters.forEach((instance, counter) -> subscriptions.computeIfAbsent(instance,
            absent -> stage.subscribe(instance, counter.map(), COUNTER_POLL, entries -> count(instance, entries))));
        return stage.declare(goal.spec()).whenComplete((done, failure) -> {
            if (failure != null) {
                onThread(() -> fallback.refused(goal.sets(), Futures.cause(failure)));
            }
        });
    }

    /** Only now do subscriptions end, because until now the old programs still counted drops. */
    @Override
    protected void installed(Goal goal) {
        fallback.taken(goal.sets());
        goal.enforced().forEach(defence::confirmed);
        counters.keySet().retainAll(blueprint.counters().stream().map(Counter::instance).toList());
        List.copyOf(subscriptions.keySet()).stream()
            .filter(instance -> !counters.containsKey(instance) && !blueprint.samplers().containsKey(instance))
            .forEach(instance -> subscriptions.remove(instance).run());
    }

    /** A flood may be waiting, so a refusal is tried again at every tick. */
    @Override
    protected Duration longestPause() {
        return Duration.ZERO;
    }

    @Override
    protected void detached() {
        subscriptions.values().forEach(Runnable::run);
    }

    private void count(String instance, List<MapEntry> entries) {
        Counter counter = counters.get(instance);
        if (counter != null) {
            reported = true;
            counter.read().apply(entries)
                .forEach((id, count) -> defence.drops(id, id() + " " + instance, count, counter.unsampled()));
        }
    }

    /** Whether silence from this switch means that there is no flood. */
    private boolean isWatching(long now) {
        if (inForce().isEmpty() || isBypassed()) {
            inPathSince = 0;
            reported = false;
            return false;
        }
        inPathSince = inPathSince == 0 ? now : inPathSince;
        return reported || Math.abs(now - inPathSince) >= FIRST_REPORT_MS;
    }

    StageHandle stage() {
        return stage;
    }

    Profile profile() {
        return profile;
    }

    /** The switch is pending until the SYN proxy is there too. */
    Status.OfSwitch status(long now, boolean proxyPending) {
        String problems = Stream.concat(blueprint.problems().stream(),
            defence.proxyFault(id()).map(why -> "no SYN cookies: " + why).stream()).collect(Collectors.joining("; "));
        return new Status.OfSwitch(id(), proxyPending && progress() == Progress.ACTIVE ? Progress.PENDING : progress(),
            detail().orElse(problems.isEmpty() ? null : problems), profile.method(), profile.switchedOff(),
            !isWatching(now), isBypassed(), inForce().isEmpty());
    }
}
