package org.oko.deployments.deploy;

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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.app.Json;
import org.oko.bpf.BpfException;
import org.oko.bpf.MapDef;
import org.oko.deployments.rules.Specs;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.admin.maps.Instances;
import org.oko.plugin.admin.maps.MapRequest;
import org.oko.plugin.admin.maps.MapText;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.Subscription;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;
import org.oko.plugin.host.HostedStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns what deployments push into {@code map-push} notifications. A notification reaches only the streams of the node
 * that publishes it, so each goes to every node. The relay waits for that, and what piles up behind it is counted.
 */
public final class PushRelay {
    private static final Logger LOG = LoggerFactory.getLogger(PushRelay.class);
    private static final int ENTRIES_PER_NOTIFICATION = 500;
    private static final Duration POLL = Duration.ofSeconds(1);

    /** The body of {@code map-push}. */
    public record Push(@JsonProperty("switch") String switchId, String deployment, String instance, String map,
            long missed, @JsonProperty("entry") List<MapText.Shown> entries) {
    }

    private record Source(OkoSwitch device, StageId stage, String instance, String map) {
    }

    /** One subscription, with the notifications that a node had no room for. */
    private final class Feed {
        private final AtomicLong dropped = new AtomicLong();
        private final CompletableFuture<Subscription> subscription = new CompletableFuture<>();

        Feed(Source source) {
            subscription.complete(source.device().stage(source.stage()).subscribe(source.instance(), source.map(), POLL,
                push -> relay(source, push, this)));
        }

        long missed() {
            return subscription.join().missed() + dropped.get();
        }
    }

    /** The subscriptions of one switch. For one thread. */
    final class Feeds {
        private final HostedStage stage;
        private final Map<Source, Feed> feeds = new HashMap<>();

        Feeds(HostedStage stage) {
            this.stage = stage;
        }

        /** Subscribes to just those maps that the deployments in force push. */
        void refresh() {
            keep(Stream.of(MapRequest.EARLY_DEPLOYMENTS, Stage.DEPLOYMENTS.id()).flatMap(this::pushedIn)
                .collect(Collectors.toSet()));
        }

        private Stream<Source> pushedIn(StageId id) {
            return stage.device().stage(id).inForce().orElse(StageSpec.EMPTY).rules().stream().flatMap(rule ->
                Specs.pushedMaps(rule).map(map ->
                    new Source(stage.device(), id, Objects.requireNonNull(rule.instance()), map)));
        }

        void close() {
            keep(Set.of());
        }

        private void keep(Set<Source> wanted) {
            List.copyOf(feeds.keySet()).stream().filter(source -> !wanted.contains(source))
                .forEach(source -> feeds.remove(source).subscription.join().close());
            wanted.forEach(source -> feeds.computeIfAbsent(source, Feed::new));
        }
    }

    private final Instances instances;
    private final ClusterQuery<Push, Boolean> nodes;
    private final Metrics.Counter published;

    public PushRelay(App app, Instances instances) {
        this.instances = instances;
        published =
            app.counter("oko_stream_notifications_total", "Notifications made of deployments' map pushes.", Map.of());
        nodes = app.query("oko:push", Json.YANG, Push.class, Boolean.class, push -> app.publish("map-push", push));
    }

    private void relay(Source source, MapPush push, Feed feed) {
        String[] names = source.instance().split("/", 2);
        try {
            MapDef map = instances.map(source.device(), source.stage(), source.instance(), source.map());
            MapText text = new MapText(map.key(), map.value());
            for (List<MapEntry> part : Lists.partition(push.entries(), ENTRIES_PER_NOTIFICATION)) {
                Push body = new Push(source.device().id().toString(), names[0], names[1], source.map(), feed.missed(),
                    text.show(part));
                published.increment();
                if (nodes.askAll(body).all().contains(false)) {
                    feed.dropped.incrementAndGet();
                }
            }
        } catch (NoSuchElementException | BpfException e) {
            LOG.debug("A push of {} came from before an upgrade or a removal", source, e);
            feed.dropped.incrementAndGet();
        }
    }
}
