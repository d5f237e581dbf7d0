package org.oko.plugin.events;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.events.ledger.Dispatcher;
import org.oko.plugin.events.ledger.Ledger;
import org.oko.plugin.events.ledger.Notice;
import org.oko.plugin.events.sink.SinkStatus;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;

/** The RPCs and the console commands. None reads the datastore. */
record Queries(App app, EventService service, Supplier<Ledger> ledger) {
    record Search(@Nullable String kind, Event.Severity minSeverity, int limit) {
    }

    record Test(@Nullable String sink) {
    }

    record Retired(@JsonProperty("switch") String id) {
    }

    void add() {
        String self = app.members().self();
        ClusterQuery<String, SinkStatus[]> sinks = app.query("events/sinks", Json.YANG, String.class,
            SinkStatus[].class, none -> service.sinks.statuses(self).toArray(SinkStatus[]::new));
        app.rpc("list-sinks", () -> Map.of("sink", sinks.askAll("").all().stream().flatMap(Stream::of)
            .sorted(Comparator.comparing(SinkStatus::name)).toList()));
        app.rpc("list-alarms", () -> Map.of("alarm", ledger.get().alarms().stream().map(alarm -> row(alarm.event())
            .with("node", alarm.node()).withTime("since", alarm.since()).with("confirmed", alarm.confirmed()))
            .toList()));
        app.rpc("list-events", Search.class, search -> Map.of("event", find(search)));
        app.rpc("send-test-event", Test.class, test -> Map.of("sink", service.sinks.test(test.sink, self)));
        app.action("forget-switch", Retired.class, retired -> forget(retired.id));
        addCommands();
    }

    private void addCommands() {
        app.command("oko:alarms", "List the alarms that stand.").runs(call -> call.table(
            "since, severity, kind, subject, confirmed, message", call.rpc("list-alarms").rows("alarm")));
        app.command("oko:events", "List recent events, the newest first.")
            .with("--kind KIND", "Only this kind.", typed -> kindsOf(service).stream())
            .with("--min-severity LEVEL", "info, warning or critical.",
                typed -> Stream.of("info", "warning", "critical"))
            .with("--limit N", "At most this many; 50 by default.")
            .runs(call -> call.table("time, severity, kind, state, subject, message",
                call.rpc("list-events").rows("event")));
        app.command("oko:sinks", "Show how each node's events reach each sink.").runs(call -> call.table(
            "name, node, type, failing, waiting, sent, lost, last-error", call.rpc("list-sinks").rows("sink")));
        app.command("oko:test-event", "Send a test event from this node, and show who took it.")
            .with("[sink]", "Only to this sink.", typed -> service.sinks.statuses("").stream().map(SinkStatus::name))
            .runs(call -> call.table("name, delivered, error", call.rpc("send-test-event").rows("sink")));
        app.command("oko:forget-switch", "End the alarm of a switch that is gone for good.")
            .with("<switch>", "Such as openflow:1.").runs(call -> {
                call.rpc("forget-switch");
                call.audit("forgot the switch " + call.text("switch"));
                call.say("Forgot " + call.text("switch"));
            });
    }

    private List<Leaves> find(Search search) {
        if (search.kind != null) {
            requireKind(service, search.kind);
        }
        return ledger.get().recent().reversed().stream()
            .filter(notice -> search.kind == null || notice.event().kind().name().equals(search.kind))
            .filter(notice -> notice.event().kind().severity().compareTo(search.minSeverity) >= 0)
            .limit(search.limit).map(Queries::row).toList();
    }

    private void forget(String name) {
        String id = SwitchId.parse(name).toString();
        Event ending = Dispatcher.SWITCH_GONE.about("switch", id).saying(id + " is no longer expected");
        if (service.standing().stream().noneMatch(alarm -> alarm.key().equals(ending.key()))) {
            throw new NoSuchElementException("no alarm says that " + id + " is gone");
        }
        service.clear(ending);
    }

    static void requireKind(EventService service, String kind) {
        List<String> known = kindsOf(service);
        if (!known.contains(kind)) {
            throw new IllegalArgumentException("no installed app has events of the kind '" + kind + "'; there are "
                + String.join(", ", known));
        }
    }

    private static List<String> kindsOf(EventService service) {
        return service.kinds.stream().map(Event.Kind::name).sorted().distinct().toList();
    }

    static Leaves row(Notice notice) {
        return row(notice.event()).with("id", notice.id()).withTime("time", notice.time())
            .with("state", notice.state()).with("node", notice.node())
            .withTime("since", notice.event().kind().alarm() ? notice.since() : 0);
    }

    private static Leaves row(Event event) {
        return Leaves.of("kind", event.kind().name()).with("severity", event.kind().severity())
            .with("subject", event.subjectLine()).with("message", event.message())
            .with("field", event.allFields().entrySet().stream()
                .map(field -> Leaves.of("name", field.getKey()).with("value", field.getValue())).toList());
    }
}
