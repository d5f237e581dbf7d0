package org.oko.plugin.events;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.oko.app.Leaves;
import org.oko.app.Names;
import org.oko.plugin.events.ledger.Dispatcher;
import org.oko.plugin.events.ledger.Ledger;
import org.oko.plugin.events.ledger.Notice;
import org.oko.plugin.events.sink.SinkConfig;
import org.oko.plugin.events.sink.SinkStatus;
import org.oko.plugin.events.watch.PortWatch;
import org.oko.plugin.events.watch.StageWatch;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.AppThread;
import org.oko.plugin.host.HostedApp;
import org.oko.plugin.host.StateList;
import org.opendaylight.yang.svc.v1.urn.oko.events.rev261225.YangModuleInfoImpl;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Serves the YANG module {@code oko-events}. Once it has read its config, sending needs neither datastore nor disk. */
@Component(service = {})
public final class EventsApp extends HostedApp {
    private static final Duration TURN = Duration.ofMillis(500);

    private final EventService service;
    private final LongSupplier clock;
    private final long started;
    private final LedgerFile file;
    private final EventMeters meters;
    private volatile Ledger ledger = Ledger.EMPTY;
    private volatile boolean configured;

    /** The container {@code events}. */
    record Config(List<SinkConfig> sink) {
        static final Config NONE = new Config(List.of());
    }

    @Activate
    public EventsApp(@Reference AppHost host, @Reference EventService service) {
        this(host, service, System::currentTimeMillis, TURN);
    }

    EventsApp(AppHost host, EventService service, LongSupplier clock, Duration turn) {
        super(host.open("events", YangModuleInfoImpl.qnameOf("events")));
        this.service = service;
        this.clock = clock;
        started = System.currentTimeMillis();
        service.declare(Dispatcher.SWITCH_GONE);
        service.declare(Dispatcher.SUPPRESSED);
        file = new LedgerFile(app);
        meters = app.own(new EventMeters(app, service));
        app.onClose(() -> service.sinks.configure(List.of()));
        StateList state = app.state("events-state").owned("sink");
        new Queries(app, service, () -> ledger).add();

        StageWatch stages = new StageWatch(app, service, clock);
        PortWatch ports = new PortWatch(app, service);
        AppThread watching = app.newThread("watch");
        watching.every(turn.multipliedBy(2), stages::look);
        watching.every(turn, ports::look);
        app.thread().every(turn, () -> {
            List<SinkStatus> sinks = service.sinks.statuses(app.members().self());
            meters.show(ledger, service.kinds, sinks);
            state.set(sinks.stream().map(sink -> Leaves.of(sink).with("id", sink.name() + "@" + sink.node())).toList());
        });

        AppThread exchanging = app.newThread("exchange");
        app.config("events", Config.class).follow((before, after) -> checkKinds(before.get(), after), config -> {
            service.sinks.configure(config.orElse(Config.NONE).sink);
            // Not earlier: the config shows that this node has joined its cluster, and where events must go.
            if (!configured) {
                configured = true;
                exchanging.every(turn,
                    new Exchange(app, service.findings, file.read(), clock, this::adopt, this::send)::turn);
            }
        });
    }

    /** Only the kinds that a change adds, so that an app that was removed stands in the way of no other change. */
    private void checkKinds(Optional<Config> before, Config after) {
        Set<String> accepted = before.stream().flatMap(config -> config.sink.stream())
            .flatMap(sink -> sink.kind().stream()).collect(Collectors.toSet());
        after.sink.forEach(sink -> sink.kind().stream().filter(kind -> !accepted.contains(kind))
            .forEach(kind -> Queries.requireKind(service, kind)));
    }

    private void send(List<Notice> notices, Ledger now) {
        service.sinks.send(notices, now.alarms(), clock.getAsLong());
        notices.forEach(notice -> app.thread().execute(() -> {
            meters.count(notice);
            app.log().info("{} {} {}: {}", notice.event().kind().name(), Names.of(notice.state()),
                notice.event().subjectLine(), notice.event().message());
        }));
    }

    private void adopt(Ledger next) {
        Ledger before = ledger;
        ledger = next;
        file.save(next);
        app.thread().execute(() -> {
            Set<String> published = before.recent().stream().map(Notice::id).collect(Collectors.toSet());
            next.recent().stream().filter(notice -> !published.contains(notice.id()))
                .filter(notice -> before != Ledger.EMPTY || notice.time() >= started)
                .forEach(notice -> app.publish("event", Queries.row(notice)));
        });
    }
}
