package org.oko.plugin.northbound.inspect;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.bpf.BpfException;
import org.oko.bpf.MapDef;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.Subscription;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.northbound.model.MapText;
import org.oko.plugin.northbound.model.Questions;
import org.oko.plugin.northbound.rules.Specs;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns what deployments push into {@code map-push} notifications. A notification reaches only the streams of the node
 * that publishes it, so each goes to every node. The relay waits for that, and what piles up behind it is counted.
 */
public final class PushRelay implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PushRelay.class);
    private static final int ENTRIES_PER_NOTIFICATION = 500;
    private static final Duration POLL = Duration.ofSeconds(1);

    /** The body of {@code map-push}. */
    public record Push(@JsonProperty("switch") String switchId, String deployment, String instance, String map,
            long missed, @JsonProperty("entry") List<MapText.Shown> entries) {
    }

    private record Source(OkoSwitch device, String instance, String map) {
    }

    /** One subscription, with the notifications that a node had no room for. */
    private final class Feed {
        private final AtomicLong dropped = new AtomicLong();
        private final CompletableFuture<Subscription> subscription = new CompletableFuture<>();

        Feed(Source source) {
            subscription.complete(source.device().subscribe(Stage.DEPLOYMENTS, source.instance(), source.map(), POLL,
                push -> relay(source, push, this)));
        }

        long missed() {
            return subscription.join().missed() + dropped.get();
        }
    }

    private final OkoService service;
    private final Instances instances;
    private final Questions questions;
    private final Metrics.Counter published;
    private final Map<SwitchId, Map<Source, Feed>> feeds = new HashMap<>();
    private boolean closed;

    /** The publisher returns false if it had no room for a notification. */
    public PushRelay(OkoService service, Instances instances, Questions questions, Metrics metrics,
            Predicate<Push> publisher) {
        this.service = service;
        this.instances = instances;
        this.questions = questions;
        published = metrics.counter("oko_stream_notifications_total", "Notifications made of deployments' map pushes.");
        questions.answer("push", Push.class, publisher::test);
    }

    /** Subscribes to just those maps of the switch that its deployments in force push. */
    public synchronized void refresh(SwitchId id) {
        Set<Source> wanted = closed ? Set.of() : service.find(id).stream().flatMap(PushRelay::sources)
            .collect(Collectors.toSet());
        Map<Source, Feed> current = feeds.computeIfAbsent(id, key -> new HashMap<>());
        List.copyOf(current.keySet()).stream().filter(source -> !wanted.contains(source))
            .forEach(source -> current.remove(source).subscription.join().close());
        wanted.forEach(source -> current.computeIfAbsent(source, Feed::new));
        feeds.remove(id, Map.of());
    }

    private static Stream<Source> sources(OkoSwitch device) {
        return device.inForce(Stage.DEPLOYMENTS).orElse(StageSpec.EMPTY).rules().stream().flatMap(rule ->
            Specs.pushedMaps(rule).map(map -> new Source(device, Objects.requireNonNull(rule.instance()), map)));
    }

    private void relay(Source source, MapPush push, Feed feed) {
        String[] names = source.instance().split("/", 2);
        try {
            MapDef map = instances.map(source.device(), Stage.DEPLOYMENTS, source.instance(), source.map());
            MapText text = new MapText(map.key(), map.value());
            for (List<MapEntry> part : Lists.partition(push.entries(), ENTRIES_PER_NOTIFICATION)) {
                Push body = new Push(source.device().id().toString(), names[0], names[1], source.map(), feed.missed(),
                    text.show(part));
                published.increment();
                if (questions.askAll("push", body, Boolean.class).contains(false)) {
                    feed.dropped.incrementAndGet();
                }
            }
        } catch (NoSuchElementException | BpfException e) {
            LOG.debug("A push of {} came from before an upgrade or a removal", source, e);
            feed.dropped.incrementAndGet();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        List.copyOf(feeds.keySet()).forEach(this::refresh);
    }
}
