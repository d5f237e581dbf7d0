package org.oko.plugin.admin.pipeline;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.app.stage.Progress;
import org.oko.bpf.BpfObject;
import org.oko.pipeline.Action;
import org.oko.pipeline.Next;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.admin.maps.Instances;
import org.oko.plugin.admin.maps.MapDescription;
import org.oko.plugin.api.LoadedProgram;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.Stages;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;

/** Describes what each switch runs now, as its owner sees it. */
public final class Pipelines {
    private static final int MAX_RULES_SHOWN = 200;

    /** The input of {@code get-pipelines}. */
    public record Query(@JsonProperty("switch") @Nullable String switchId) {
    }

    /** The output of {@code get-pipelines}. */
    public record Answer(@JsonProperty("switch") List<SwitchView> switches) {
    }

    /** One switch. Its summary is that of the operational state. */
    public record SwitchView(@JsonUnwrapped SwitchState summary, @JsonProperty("stage") List<StageView> stages) {
    }

    /** One stage, with no status if it is neither declared nor at work. An app's own has {@code appStage}. */
    public record StageView(@Nullable String name, @Nullable String appStage, @Nullable Progress status,
            @Nullable String reason, @Nullable String effect, boolean bypassed, int ruleCount,
            @JsonProperty("instance") List<InstanceView> instances, @JsonProperty("rule") List<RuleView> rules) {
        public String title() {
            return Objects.requireNonNullElse(name, appStage);
        }
    }

    /** One program instance. */
    public record InstanceView(String name, String sha256, int size, @Nullable Integer programId, @Nullable Long runs,
            @JsonProperty("map") List<MapDescription> maps) {
    }

    /** One rule. Rules of one name share their counters. */
    public record RuleView(String name, int table, int priority, String match, @Nullable String instance,
            String actions, @Nullable Long packets, @Nullable Long bytes) {
    }

    private final OkoService service;
    private final Stages stages;
    private final Instances instances;
    private final ClusterQuery<Query, Answer> nodes;

    public Pipelines(App app, Instances instances) {
        this.service = app.oko();
        this.stages = app.stages();
        this.instances = instances;
        nodes = app.query("oko:pipelines", Json.YANG, Query.class, Answer.class, this::describeHere);
        app.rpc("get-pipelines", Query.class, this::describe);
    }

    public Answer describe(Query query) {
        List<SwitchView> switches = nodes.askAll(query).all().stream()
            .flatMap(answer -> answer.switches().stream())
            .sorted(Comparator.comparing(view -> view.summary().id(), Names.SWITCH_ORDER)).toList();
        if (query.switchId() != null && switches.isEmpty()) {
            throw new NoSuchElementException(query.switchId() + " is not connected");
        }
        return new Answer(switches);
    }

    private Answer describeHere(Query query) {
        Optional<SwitchId> only = Optional.ofNullable(query.switchId()).map(SwitchId::parse);
        return new Answer(service.statuses().stream().filter(status -> only.map(status.id()::equals).orElse(true))
            .map(status -> new SwitchView(SwitchState.of(status, List.of()), service.find(status.id())
                .map(device -> stages(device, status, only.isPresent())).orElse(List.of()))).toList());
    }

    private List<StageView> stages(OkoSwitch device, SwitchStatus status, boolean withCounters) {
        return Stream.concat(
            stages.status(device.id()).stream().map(report -> view(device, status, report, withCounters)),
            Stream.of(view(device, status, null, false))).toList();
    }

    /** The forwarding stage has no report. */
    private StageView view(OkoSwitch device, SwitchStatus status, @Nullable StageReport report, boolean withCounters) {
        StageId id = report == null ? Stage.FORWARDING.id() : report.stage().id();
        Optional<StageSpec> inForce = report == null ? Optional.empty() : device.stage(id).inForce();
        StageSpec spec = inForce.orElse(StageSpec.EMPTY);
        boolean fresh = withCounters && !spec.isEmpty();
        Map<String, RuleStats> counters = fresh ? Futures.await(device.stage(id).ruleStats()) : Map.of();
        List<LoadedProgram> loaded = fresh ? Futures.await(device.stage(id).programs()) : status.programs().stream()
            .filter(program -> id.builtIn().filter(stage -> stage == program.stage()).isPresent()).toList();
        boolean builtIn = id.builtIn().isPresent();
        // After a restart a switch goes on with the rules that it has, or stays shut, until the app declares.
        boolean atWork = report != null && (!builtIn || report.effect() != StageReport.Effect.PASSES);
        Progress progress = id.builtIn().map(status.stages()::get)
            .map(declared -> Progress.valueOf(declared.progress().name()))
            .orElse(atWork ? progress(report, inForce.isPresent()) : null);
        return new StageView(builtIn ? id.name() : null, builtIn ? null : id.name(), progress,
            report == null || progress == null ? null : report.reason(),
            report == null ? null : Names.of(report.effect()),
            report != null && report.state() == StageReport.State.BYPASSED,
            inForce.isEmpty() && report != null ? report.rules() : spec.rules().size(),
            spec.instances().stream().map(instance -> view(instance,
                loaded.stream().filter(program -> program.instance().equals(instance.name())).findAny())).toList(),
            spec.rules().stream()
                .sorted(Comparator.comparingInt(Rule::table).thenComparingInt(rule -> -rule.priority()))
                .limit(MAX_RULES_SHOWN).map(rule -> view(rule, counters.get(rule.name()))).toList());
    }

    private static Progress progress(StageReport report, boolean declared) {
        return switch (report.state()) {
            case ENFORCING -> Progress.ACTIVE;
            case BYPASSED -> declared ? Progress.ACTIVE : Progress.PENDING;
            case REFUSED -> Progress.FAILED;
            case PENDING, NOT_CONNECTED -> Progress.PENDING;
        };
    }

    private InstanceView view(ProgramInstance instance, Optional<LoadedProgram> loaded) {
        BpfObject object = instances.object(instance);
        return new InstanceView(instance.name(), object.hash(), instance.elf().length,
            loaded.map(LoadedProgram::programId).orElse(null),
            loaded.filter(program -> program.runs().isPresent()).map(program -> program.runs().getAsLong())
                .orElse(null), MapDescription.of(object));
    }

    private static RuleView view(Rule rule, @Nullable RuleStats counters) {
        return new RuleView(rule.name(), rule.table(), rule.priority(), rule.match().toString(), rule.instance(),
            Stream.concat(rule.actions().stream().map(Pipelines::text), Stream.of(text(rule.next())))
                .collect(Collectors.joining(", ")),
            counters == null ? null : counters.packets(), counters == null ? null : counters.bytes());
    }

    private static String text(Action action) {
        return switch (action) {
            case Action.Output(int port) -> "output " + switch (port) {
                case Action.Output.HOLD -> "HOLD";
                case Action.Output.IN_PORT -> "INPORT";
                case Action.Output.NORMAL -> "NORMAL";
                case Action.Output.FLOOD -> "FLOOD";
                case Action.Output.ALL -> "ALL";
                default -> Integer.toUnsignedString(port);
            };
            case Action.Controller controller -> "controller";
            case Action.SendMaps(List<String> maps) -> "send-maps " + String.join(" ", maps);
            case Action.WriteMetadata(long value, long mask) -> "metadata 0x%x/0x%x".formatted(value, mask);
        };
    }

    private static String text(Next next) {
        return switch (next) {
            case Next.Drop drop -> "drop";
            case Next.Pass pass -> "pass";
            case Next.Goto(int table) -> "go to table " + table;
        };
    }
}
