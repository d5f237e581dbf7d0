package org.oko.plugin.northbound.inspect;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfObject;
import org.oko.pipeline.Action;
import org.oko.pipeline.Next;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.LoadedProgram;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.northbound.model.Futures;
import org.oko.plugin.northbound.model.MapDescription;
import org.oko.plugin.northbound.model.Names;
import org.oko.plugin.northbound.model.Questions;
import org.oko.plugin.northbound.model.SwitchState;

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

    /** One stage, with no status if nothing has declared it. */
    public record StageView(String name, @Nullable String status, @Nullable String reason, boolean bypassed,
            int ruleCount, @JsonProperty("instance") List<InstanceView> instances,
            @JsonProperty("rule") List<RuleView> rules) {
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
    private final Instances instances;
    private final Questions questions;

    public Pipelines(OkoService service, Instances instances, Questions questions) {
        this.service = service;
        this.instances = instances;
        this.questions = questions;
        questions.answer("pipelines", Query.class, this::describeHere);
    }

    public Answer describe(Query query) {
        List<SwitchView> switches = questions.askAll("pipelines", query, Answer.class).stream()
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
        List<LoadedProgram> loaded = withCounters ? Futures.await(device.programs()) : status.programs();
        return Stream.of(Stage.values()).map(stage -> {
            StageSpec spec = device.inForce(stage).orElse(StageSpec.EMPTY);
            Map<String, RuleStats> counters = withCounters && !spec.rules().isEmpty()
                ? Futures.await(device.ruleStats(stage)) : Map.of();
            Optional<SwitchStatus.StageStatus> state = Optional.ofNullable(status.stages().get(stage));
            return new StageView(Names.of(stage), state.map(known -> Names.of(known.progress())).orElse(null),
                state.map(SwitchStatus.StageStatus::reason).orElse(null),
                state.map(SwitchStatus.StageStatus::bypassed).orElse(false), spec.rules().size(),
                spec.instances().stream().map(instance -> view(instance, loaded.stream()
                    .filter(program -> program.stage() == stage && program.instance().equals(instance.name()))
                    .findAny())).toList(),
                spec.rules().stream()
                    .sorted(Comparator.comparingInt(Rule::table).thenComparingInt(rule -> -rule.priority()))
                    .limit(MAX_RULES_SHOWN).map(rule -> view(rule, counters.get(rule.name()))).toList());
        }).toList();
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
