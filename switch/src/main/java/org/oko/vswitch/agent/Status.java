package org.oko.vswitch.agent;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.Stage;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.PortCounters;
import org.oko.vswitch.datapath.PortSet;
import org.oko.vswitch.flow.FlowFilter;
import org.oko.vswitch.flow.StageHeader;
import org.oko.vswitch.state.LoadedProgram;
import org.oko.vswitch.state.SwitchState;
import org.oko.vswitch.state.TableLayout;

/**
 * What a switch holds and has counted, at one moment. An earlier agent's answer lacks the later fields.
 *
 * @param bypassed the built-in stages that the switch's own operator has bypassed
 * @param problems why interfaces that are wanted do not forward, and why saved programs do not run
 * @param verifiedInstructions what the kernel's verifier spent on the costliest set of tables
 */
public record Status(String datapath, List<Controller> controllers, List<Stage> bypassed, List<PortRow> ports,
        List<ProgramRow> programs, List<RuleRow> rules, Map<String, Long> counters, List<StageRow> stages,
        List<String> problems, int verifiedInstructions) {
    public record Controller(String address, String role, boolean extensions) { }

    public record PortRow(Port port, PortCounters counters) { }

    /** The maps are named with their types. */
    public record ProgramRow(int id, String label, String sha256, long runs, List<String> maps,
            int verifiedInstructions) { }

    /** The state is {@code running}, {@code bypassed}, {@code broken and dropping} or {@code broken and skipped}. */
    public record StageRow(String name, String state) { }

    /** The stage is empty for OpenFlow's own tables. */
    public record RuleRow(int table, int priority, String match, int program, String instructions, String cookie,
            long packets, long bytes, String stage) {
        public RuleRow {
            stage = Objects.requireNonNullElse(stage, "");
        }
    }

    public Status {
        stages = Objects.requireNonNullElse(stages, List.of());
        problems = Objects.requireNonNullElse(problems, List.of());
    }

    /** The same with one more problem. */
    public Status with(String problem) {
        return new Status(datapath, controllers, bypassed, ports, programs, rules, counters, stages,
            Stream.concat(problems.stream(), Stream.of(problem)).toList(), verifiedInstructions);
    }

    static Status of(Datapath datapath, SwitchState state, List<Session> sessions, Map<String, Long> counters) {
        Map<Integer, String> refusals = state.programs().refusals();
        List<StageHeader> stages = state.stages().inOrder();
        List<String> problems = new ArrayList<>(datapath.portSet().map(PortSet::problems).orElse(Map.of()).values());
        refusals.forEach((id, reason) -> problems.add("The saved program " + id + " is not loaded: " + reason));
        if (state.flows().size(0) == 0) {
            problems.add("The switch has no rules yet, so it " + (state.overrides().failOpen() ? "forwards" : "drops")
                + " everything");
        }
        if (state.isUnsaved()) {
            problems.add("The state directory cannot be written, so a reboot would bring back older rules");
        }
        return new Status(lowerCase(datapath.kind()),
            sessions.stream().map(one -> new Controller(one.toString(), lowerCase(one.role()), one.hasExtensions()))
                .toList(),
            state.overrides().bypassed().keySet().stream().flatMap(name -> TableLayout.stageNamed(name).stream())
                .sorted().toList(),
            datapath.ports().stream().map(port -> new PortRow(port, datapath.portCounters(port.number()))).toList(),
            state.programs().all().stream().filter(program -> !refusals.containsKey(program.id()))
                .map(program -> row(program, datapath)).toList(),
            Stream.concat(rules(datapath, state, 0, ""),
                stages.stream().flatMap(stage -> rules(datapath, state, stage.id(), stage.name()))).toList(),
            counters, stages.stream().map(stage -> new StageRow(stage.name(), stateOf(stage, state))).toList(),
            problems, datapath.verifiedInstructions(0));
    }

    private static String stateOf(StageHeader stage, SwitchState state) {
        if (state.overrides().bypassed().containsKey(stage.name())) {
            return "bypassed";
        }
        return !state.isBroken(stage.id()) ? "running" : "broken and " + (stage.failsClosed() ? "dropping" : "skipped");
    }

    private static ProgramRow row(LoadedProgram program, Datapath datapath) {
        return new ProgramRow(program.id(), program.label(), program.object().hash(), datapath.runs(program.id()),
            program.maps().stream().map(Object::toString).toList(), datapath.verifiedInstructions(program.id()));
    }

    private static Stream<RuleRow> rules(Datapath datapath, SwitchState state, int stage, String name) {
        return state.flows().select(FlowFilter.ALL.in(stage)).stream().map(flow -> {
            RuleStats stats = datapath.flowCounters(flow.id());
            return new RuleRow(flow.table(), flow.priority(), flow.match().toString(), flow.program(),
                flow.instructions().toString(), "0x" + Long.toHexString(flow.cookie()), stats.packets(), stats.bytes(),
                name);
        });
    }

    private static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
