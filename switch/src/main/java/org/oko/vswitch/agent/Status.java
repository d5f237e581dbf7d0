package org.oko.vswitch.agent;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.Stage;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.PortCounters;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowFilter;
import org.oko.vswitch.state.LoadedProgram;
import org.oko.vswitch.state.SwitchState;

/** What a switch holds and has counted, at one moment. */
public record Status(String datapath, List<Controller> controllers, List<Stage> bypassed, List<PortRow> ports,
        List<ProgramRow> programs, List<RuleRow> rules, Map<String, Long> counters) {
    public record Controller(String address, String role, boolean extensions) { }

    public record PortRow(Port port, PortCounters counters) { }

    /** The maps are named with their types. */
    public record ProgramRow(int id, String label, String sha256, long runs, List<String> maps) { }

    public record RuleRow(int table, int priority, String match, int program, String instructions, String cookie,
            long packets, long bytes) { }

    static Status of(Datapath datapath, SwitchState state, List<Session> sessions, Map<String, Long> counters) {
        return new Status(lowerCase(datapath.kind()),
            sessions.stream().map(one -> new Controller(one.toString(), lowerCase(one.role()), one.hasExtensions()))
                .toList(),
            state.overrides().bypassed().keySet().stream().sorted().toList(),
            datapath.ports().stream().map(port -> new PortRow(port, datapath.portCounters(port.number()))).toList(),
            state.programs().all().stream().map(program -> row(program, datapath.runs(program.id()))).toList(),
            state.flows().select(FlowFilter.ALL).stream().map(flow -> row(flow, datapath.flowCounters(flow.id())))
                .toList(),
            counters);
    }

    private static ProgramRow row(LoadedProgram program, long runs) {
        return new ProgramRow(program.id(), program.label(), program.object().hash(), runs,
            program.maps().stream().map(Object::toString).toList());
    }

    private static RuleRow row(Flow flow, RuleStats stats) {
        return new RuleRow(flow.table(), flow.priority(), flow.match().toString(), flow.program(),
            flow.instructions().toString(), "0x" + Long.toHexString(flow.cookie()), stats.packets(), stats.bytes());
    }

    private static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
