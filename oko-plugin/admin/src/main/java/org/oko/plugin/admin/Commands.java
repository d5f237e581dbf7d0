package org.oko.plugin.admin;

import static org.oko.plugin.host.Invocation.row;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.app.Names;
import org.oko.packet.IpPrefix;
import org.oko.plugin.admin.maps.Entry;
import org.oko.plugin.admin.maps.MapRequest;
import org.oko.plugin.admin.maps.MapText;
import org.oko.plugin.admin.maps.Maps;
import org.oko.plugin.admin.pipeline.Overrides;
import org.oko.plugin.admin.pipeline.PipelineConfig;
import org.oko.plugin.admin.pipeline.Pipelines;
import org.oko.plugin.admin.pipeline.SwitchState;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.ConsoleCommand;
import org.oko.plugin.host.Invocation;
import org.oko.plugin.host.StateTree;

/** The console commands {@code oko:*} about switches, pipelines and maps. */
final class Commands {
    private final App app;
    private final ConfigTree<PipelineConfig> config;
    private final Overrides overrides;
    private final Pipelines pipelines;
    private final Maps maps;
    private final Map<String, SwitchState> switches = new ConcurrentSkipListMap<>(Names.SWITCH_ORDER);

    Commands(App app, ConfigTree<PipelineConfig> config, StateTree state, Overrides overrides, Pipelines pipelines,
            Maps maps) {
        this.app = app;
        this.config = config;
        this.overrides = overrides;
        this.pipelines = pipelines;
        this.maps = maps;
        state.watch("switch", SwitchState.class, (id, row) -> switches.compute(id, (key, old) -> row));
    }

    void add() {
        app.command("oko:switches", "List the connected switches of the whole cluster.").runs(this::listSwitches);
        app.command("oko:pipeline", "Show the stages and rules of a switch, with their counters.")
            .with("<switch>", "The switch.", this::switchIds)
            .runs(this::pipeline);
        app.command("oko:bypass", "Let packets skip a stage, in an emergency. Audited.")
            .with("<stage>", "The stage.", this::stages)
            .with("<reason>...", "For the audit log.")
            .with("--switch ID...", "A switch. All by default.", this::switchIds)
            .with("--lift", "End the bypass.")
            .runs(this::bypass);
        app.command("oko:exempt", "Let an address skip stages, in an emergency. Audited.")
            .with("<prefix>", "An IPv4 or IPv6 address or prefix.")
            .with("<reason>...", "For the audit log.")
            .with("--stage NAME...", "A stage to skip. All by default.", this::stages)
            .with("--lift", "End the exemption.")
            .runs(this::exempt);
        onMap("oko:map-dump", "Show the entries of a map, a column for each field.")
            .with("--limit N", "The most entries to show. 100 by default.")
            .runs(this::dump);
        onMap("oko:map-lookup", "Look up keys in a map.")
            .with("<key>...", "The keys.")
            .runs(call -> {
                Maps.Found found = maps.get(request(call));
                print(call, found.entries());
                found.missing().forEach(key -> call.say("No entry for " + key));
            });
        onMap("oko:map-update", "Write an entry to a map of one switch.")
            .with("<key>", "The key, such as 10.0.0.1 or a=1,b=2.")
            .with("<value>", "The value, in the same form.")
            .runs(call -> {
                Entry entry = call.input(Entry.class);
                maps.update(request(call.set("entry", List.of(entry)).set("key", List.of())));
                call.say("Written.");
            });
        onMap("oko:map-delete", "Delete keys from a map of one switch.")
            .with("<key>...", "The keys.")
            .runs(call -> {
                maps.delete(request(call));
                call.say("Deleted.");
            });
    }

    private ConsoleCommand onMap(String name, String description) {
        return app.command(name, description)
            .with("<switch>", "The switch.", this::switchIds)
            .with("<owner>", "DEPLOYMENT or DEPLOYMENT/INSTANCE; with --stage, an instance of that stage.",
                typed -> switches.values().stream().flatMap(state -> state.deployments().stream())
                    .map(SwitchState.Deployed::name))
            .with("<map>", "The map.", typed -> app.oko().statuses().stream()
                .flatMap(status -> status.programs().stream())
                .filter(program -> typed.contains(program.instance())
                    || typed.contains(program.instance().split("/")[0]))
                .flatMap(program -> program.maps().stream()))
            .with("--stage NAME", "The stage of an app's map.", this::stages);
    }

    private Stream<String> switchIds(List<String> typed) {
        return switches.keySet().stream();
    }

    private Stream<String> stages(List<String> typed) {
        return PipelineConfig.stagesOf(app).stream();
    }

    private void listSwitches(Invocation call) {
        call.table("Switch, Status, Target, Rules left, Node, Deployments, Detail", switches.values(),
            state -> row(state.id(), state.status(), state.target(), state.ruleBudget(), state.node(),
                state.deployments().stream().map(on -> on.name() + " (" + Names.of(on.status()) + ")").toList(),
                state.reason()));
    }

    private void pipeline(Invocation call) {
        List<Pipelines.StageView> stages =
            pipelines.describe(call.input(Pipelines.Query.class)).switches().getFirst().stages();
        call.table("Stage, Status, Bypassed, Rules, Instances, Reason", stages,
            stage -> row(stage.title(), stage.status(), stage.bypassed() ? "yes" : "", stage.ruleCount(),
                stage.instances().stream().map(Pipelines.InstanceView::name).toList(), stage.reason()));
        call.say(" ");
        call.table("Stage, Rule, Table, Priority, Match, Instance, Actions, Packets by rule name",
            stages.stream().flatMap(stage -> stage.rules().stream().map(rule -> Map.entry(stage.title(), rule)))
                .toList(),
            in -> row(in.getKey(), in.getValue().name(), in.getValue().table(), in.getValue().priority(),
                in.getValue().match(), in.getValue().instance(), in.getValue().actions(), in.getValue().packets()));
    }

    private void bypass(Invocation call) {
        overrides.bypass(withReason(call).input(Overrides.Bypass.class));
        call.table("Bypassed stage, Switches, Since, Reason", config.read().orElse(PipelineConfig.NONE).allBypasses(),
            one -> row(one.stage(), one.switches().isEmpty() ? "all" : one.switches(), one.since(), one.reason()));
    }

    private void exempt(Invocation call) {
        overrides.exempt(withReason(call).input(Overrides.Exempt.class));
        IpPrefix.hostBitsWarning(call.given().text("prefix")).ifPresent(warning -> call.say("warning: " + warning));
        call.table("Exempt prefix, Stages, Since, Reason", config.read().orElse(PipelineConfig.NONE).exemptions(),
            one -> row(one.prefix(), one.allStages().isEmpty() ? "all" : one.allStages(), one.since(), one.reason()));
    }

    private static Invocation withReason(Invocation call) {
        return call.set("reason", String.join(" ", call.given().texts("reason")));
    }

    private void dump(Invocation call) {
        long limit = call.number("limit", 100);
        if (limit < 1) {
            throw new IllegalArgumentException("--limit must be at least 1");
        }
        List<MapText.Shown> entries = new ArrayList<>();
        Maps.Page page = null;
        while (page == null || page.nextCursor() != null && entries.size() < limit) {
            page = maps.list(request(call.set("limit", Math.min(limit - entries.size(), MapRequest.MAX_BATCH))
                .set("cursor", page == null ? null : page.nextCursor())));
            entries.addAll(page.entries());
        }
        print(call, entries);
        call.say(entries.size() + " of " + page.total() + " entries");
    }

    private static MapRequest request(Invocation call) {
        String owner = call.given().text("owner");
        String[] names = owner.split("/", 2);
        return (call.given().has("stage") ? call.set("instance", owner)
            : call.set("deployment", names[0]).set("instance", names.length == 2 ? names[1] : null))
            .input(MapRequest.class);
    }

    private static void print(Invocation call, List<MapText.Shown> entries) {
        if (!entries.isEmpty()) {
            call.table(fields(entries.getFirst()).map(MapText.Named::name).collect(Collectors.joining(", ")), entries,
                entry -> fields(entry).map(MapText.Named::value).toList());
        }
    }

    private static Stream<MapText.Named> fields(MapText.Shown entry) {
        return Stream.concat(entry.keyFields().stream(), entry.valueFields().stream());
    }
}
