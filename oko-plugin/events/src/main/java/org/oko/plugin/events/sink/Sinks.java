package org.oko.plugin.events.sink;

import java.net.URI;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Webhook;
import org.oko.plugin.events.ledger.Ledger;
import org.oko.plugin.events.ledger.Notice;

/** This node's sinks: those of the config, and the webhooks that apps post to themselves. */
public final class Sinks {
    /** Alertmanager keeps alerts in memory only, so this is how long it is blind after its own restart. */
    static final long REMINDER_MS = 30_000;

    private static final Event.Kind TEST = Event.Kind.oneOff("test", Event.Severity.INFO);

    private final HttpPoster http = new HttpPoster();
    private final Duration firstRetry;
    private final Map<String, Sink> configured = new TreeMap<>();
    private final Map<String, Sink> ofApps = new TreeMap<>();

    /** What became of a test event. */
    public record Result(String name, boolean delivered, @Nullable String error) {
    }

    private final class Sink {
        private final Format format;
        private final Outlet outlet;
        private SinkConfig config;
        private long reminded;

        Sink(SinkConfig config) {
            this.config = config;
            format = switch (config.type()) {
                case WEBHOOK -> new JsonWebhook(http, config.address());
                case CHAT -> new Chat(http, config.address());
                case ALERTMANAGER -> Alertmanager.at(http, config.address());
                case SYSLOG -> Syslog.at(config.address());
            };
            outlet = new Outlet(config.name(), config.type(), firstRetry).start();
        }

        void send(List<Notice> notices, List<Ledger.Alarm> standing, long now) {
            // Only behind nothing else, or reminders would pile up for a sink that is down.
            boolean remind = Math.abs(now - reminded) >= REMINDER_MS && outlet.isIdle();
            List<Notice> wanted = notices.stream().filter(notice -> config.wants(notice.event())).toList();
            if (!wanted.isEmpty()) {
                format.messages(wanted).forEach(outlet::add);
            }
            if (remind) {
                reminded = now;
                format.reminders(standing.stream().filter(alarm -> config.wants(alarm.event()))
                    .map(alarm -> Notice.of(Notice.State.RAISED, now, alarm.since(), alarm.node(), alarm.event()))
                    .toList()).forEach(outlet::add);
            }
        }

        Result test(Notice notice) throws InterruptedException {
            Optional<Undelivered> failure = outlet.attempt(format.messages(List.of(notice)).getFirst());
            return new Result(outlet.status("").name(), failure.isEmpty(),
                failure.map(Undelivered::getMessage).orElse(null));
        }
    }

    public Sinks() {
        this(Duration.ofSeconds(1));
    }

    public Sinks(Duration firstRetry) {
        this.firstRetry = firstRetry;
    }

    /** A sink keeps its queue unless its type or URL changes. */
    public synchronized void configure(List<SinkConfig> wanted) {
        Map<String, Sink> old = new TreeMap<>(configured);
        configured.clear();
        for (SinkConfig config : wanted) {
            Sink known = old.get(config.name());
            boolean same = known != null && known.config.type() == config.type()
                && known.config.url().equals(config.url());
            Sink sink = same ? old.remove(config.name()) : new Sink(config);
            sink.config = config;
            configured.put(config.name(), sink);
        }
        old.values().forEach(sink -> sink.outlet.close());
    }

    /** Called in each round of the node that sends, also without news. Does not wait. */
    public synchronized void send(List<Notice> notices, List<Ledger.Alarm> standing, long now) {
        configured.values().forEach(sink -> sink.send(notices, standing, now));
    }

    public synchronized Webhook webhook(String name, URI url) {
        if (!name.contains("/") || ofApps.containsKey(name)) {
            throw new IllegalArgumentException("'" + name + "' is taken, or is not of the form APP/NAME");
        }
        Sink sink = new Sink(new SinkConfig(name, SinkConfig.Type.WEBHOOK, url.toString(), List.of(),
            Event.Severity.INFO));
        ofApps.put(name, sink);
        return new Webhook() {
            @Override
            public void post(String json) {
                sink.outlet.add(new Message(1, () -> http.post(url, json)));
            }

            @Override
            public long lost() {
                return sink.outlet.status("").lost();
            }

            @Override
            public void close() {
                synchronized (Sinks.this) {
                    ofApps.remove(name, sink);
                }
                sink.outlet.close();
            }
        };
    }

    public synchronized List<SinkStatus> statuses(String node) {
        return all().map(sink -> sink.outlet.status(node)).toList();
    }

    /** Waits for one attempt at each. An app's webhook expects JSON of the app's, so it is tried only by name. */
    public List<Result> test(@Nullable String name, String node) {
        Notice notice = Notice.told(System.currentTimeMillis(), node, TEST.saying("A test event from " + node));
        List<FutureTask<Result>> attempts =
            named(name).stream().map(sink -> new FutureTask<>(() -> sink.test(notice))).toList();
        attempts.forEach(attempt -> Thread.ofPlatform().name("oko-sink-test").daemon().start(attempt));
        return attempts.stream().map(Futures::await).toList();
    }

    private synchronized Collection<Sink> named(@Nullable String name) {
        List<Sink> found = name == null ? List.copyOf(configured.values())
            : all().filter(sink -> sink.config.name().equals(name)).toList();
        if (found.isEmpty()) {
            throw new NoSuchElementException(
                name == null ? "no sink is configured" : "there is no sink '" + name + "'");
        }
        return found;
    }

    private Stream<Sink> all() {
        return Stream.concat(configured.values().stream(), ofApps.values().stream());
    }

    public synchronized void close() {
        all().forEach(sink -> sink.outlet.close());
    }
}
