package org.oko.tenants.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.app.stage.Progress;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.pipeline.MapEntry;
import org.oko.plugin.admin.maps.Entry;
import org.oko.plugin.admin.maps.MapRequest;
import org.oko.plugin.admin.maps.MapText;
import org.oko.plugin.admin.maps.Maps;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.Tenant;
import org.oko.tenants.model.TenantProgram;
import org.oko.tenants.stage.Standing;
import org.oko.tenants.stage.Standings;

/** The RPCs for a tenant's maps. The switch and the program are checked first, so no refusal tells of another's. */
final class MapApi {
    private static final Duration EVENTS_SAVED_UP = Duration.ofSeconds(10);
    private static final int MOST_EVENTS = 10_000;

    /** The input of each. */
    record Request(String tenant, String program, String map, @JsonProperty("switch") @Nullable String switchId,
            @Nullable Integer limit, @Nullable String cursor, @JsonProperty("key") List<String> keys,
            @JsonProperty("entry") List<Entry> entries, boolean keep) {
        MapRequest on(String device) {
            return new MapRequest(device, null, Tenant.stageOf(tenant).name(), null, program, map, limit, cursor, keys,
                entries);
        }
    }

    /** The output of {@code take-events}. */
    record Taken(@JsonProperty("entry") List<MapText.Shown> entries, long discarded) { }

    private final App app;
    private final Holdings holdings;
    private final Standings standings;
    private final Maps maps;
    private final Allowance events = new Allowance(EVENTS_SAVED_UP, System::nanoTime);
    private final ClusterQuery<Request, Taken> taking;
    /** A node makes few dumps at once, so a tenant gets one of them. */
    private final OneAtATime dumping = new OneAtATime("a tenant reads one whole map at a time; try again");

    MapApi(App app, Holdings holdings, Standings standings, Maps maps) {
        this.app = app;
        this.holdings = holdings;
        this.standings = standings;
        this.maps = maps;
        taking = app.query("oko-tenants:events", Json.YANG, Request.class, Taken.class, this::takeHere);
    }

    Maps.Page list(Request request) {
        String device = onlySwitch(request);
        return dumping.run(request.tenant(), () -> maps.list(request.on(device)));
    }

    Maps.Found get(Request request) {
        return maps.get(request.on(onlySwitch(request)));
    }

    /** A key that is kept stays so, or its old value would come back with the next switch. */
    Leaves update(Request request) {
        TenantProgram program = program(request);
        MapDef map = definition(program, request, false);
        Keeping keeping = new Keeping(holdings, request, program, map);
        List<MapEntry> kept = new MapText(map.key(), map.value()).entries(request.entries()).stream()
            .filter(entry -> request.keep() || keeping.has(entry.key())).toList();
        Optional<Supplier<Holding>> store = kept.isEmpty() ? Optional.empty() : Optional.of(keeping.putting(kept));
        // The switches come first, so that nothing is kept that a full map refuses.
        List<String> devices = kept.isEmpty() || kept.size() < request.entries().size() ? switches(request, program)
            : running(program, standings.of(request.tenant()).switches().stream()
                .filter(one -> one.status() == Progress.ACTIVE));
        devices.forEach(device -> maps.update(request.on(device), app.audit().ofTenants()));
        return answer(store.map(Supplier::get).map(standings::await));
    }

    Leaves delete(Request request) {
        TenantProgram program = program(request);
        MapDef map = definition(program, request, false);
        Keeping keeping = new Keeping(holdings, request, program, map);
        MapText text = new MapText(map.key(), map.value());
        List<byte[]> kept = request.keys().stream().map(text::parseKey).filter(keeping::has).toList();
        Optional<Standings.Report> stored = kept.isEmpty() ? Optional.empty()
            : Optional.of(standings.await(keeping.remove(kept)));
        if (kept.isEmpty() || kept.size() < request.keys().size()) {
            switches(request, program).forEach(device -> maps.delete(request.on(device), app.audit().ofTenants()));
        }
        return answer(stored);
    }

    private static Leaves answer(Optional<Standings.Report> stored) {
        return stored.map(report -> report.forTenant().leaves().with("kept", true)).orElseGet(Leaves::new);
    }

    Taken take(Request request) {
        List<Taken> all = dumping.run(request.tenant(), () -> switches(request, true).stream().map(device ->
            taking.askOwner(SwitchId.parse(device), new Request(request.tenant(), request.program(), request.map(),
                device, null, null, List.of(), List.of(), false))).toList());
        return new Taken(all.stream().flatMap(one -> one.entries().stream()).toList(),
            all.stream().mapToLong(Taken::discarded).sum());
    }

    private Taken takeHere(Request request) {
        MapDef map = definition(program(request), request, true);
        List<MapEntry> records = Futures.await(app.oko().find(SwitchId.parse(request.switchId()))
            .orElseThrow(() -> new NoSuchElementException(request.switchId() + " is not connected"))
            .stage(Tenant.stageOf(request.tenant())).map(request.program(), request.map()).drain());
        int allowed = (int) events.take(request.tenant(), Math.min(MOST_EVENTS, records.size()),
            holdings.config().tenant(request.tenant()).quota().eventsPerSecond(), false);
        return new Taken(new MapText(map.key(), map.value()).show(records.subList(0, allowed)),
            records.size() - allowed);
    }

    private TenantProgram program(Request request) {
        return holdings.of(request.tenant()).program(request.program());
    }

    private MapDef definition(TenantProgram program, Request request, boolean queue) {
        BpfObject object = BpfObject.parse(holdings.content(program.object()));
        MapDef map = object.findMap(request.map()).orElseThrow(() -> new NoSuchElementException("program '"
            + request.program() + "' has no map '" + request.map() + "'; it has "
            + object.maps().stream().map(MapDef::name).toList()));
        if (queue != (map.type() == MapType.QUEUE)) {
            throw new IllegalArgumentException("map '" + request.map()
                + (queue ? "' is no queue" : "' is a queue, whose records take-events gives"));
        }
        return map;
    }

    private String onlySwitch(Request request) {
        List<String> all = switches(request, false);
        if (all.size() > 1) {
            throw new IllegalArgumentException("each switch has maps of its own, so give 'switch': one of " + all);
        }
        return all.getFirst();
    }

    private List<String> switches(Request request, boolean queue) {
        TenantProgram program = program(request);
        definition(program, request, queue);
        return switches(request, program);
    }

    private List<String> switches(Request request, TenantProgram program) {
        Standings.Report report = standings.of(request.tenant());
        List<String> all = running(program, report.switches().stream());
        if (request.switchId() != null && all.contains(request.switchId())) {
            return List.of(request.switchId());
        }
        if (all.isEmpty() && !report.incomplete()) {
            throw new NoSuchElementException("no switch that runs the program is connected");
        }
        if (request.switchId() != null || report.incomplete()) {
            throw new NoSuchElementException("the switches that can be reached and run the program are " + all
                + (report.incomplete() ? ", and there may be more; give 'switch'" : ""));
        }
        return all;
    }

    private static List<String> running(TenantProgram program, Stream<Standing> switches) {
        return switches.filter(one -> program.objectFor(one.target()).isPresent()).map(Standing::id).toList();
    }
}
