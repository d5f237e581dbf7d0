package org.oko.vswitch.kernel;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Match;
import org.oko.vswitch.datapath.Owners;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.datapath.StageRules;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.sys.Posix;
import org.oko.vswitch.kernel.sys.ProgramHandle;

/**
 * The programs that the rules in force were compiled to: one for OpenFlow's tables, one for each stage, and one that
 * selects stages. A commit compiles only those that change, puts them in free slots, and then changes plans.
 */
final class Dispatcher implements AutoCloseable {
    /** Stages go by their ids, which are positive. */
    private static final int OPENFLOW = 0;
    private static final int SELECTOR = -1;
    /** Owns the counter that the selector's rules name and never use. */
    private static final long NO_RULE = 0;

    /** A compiled set of tables. Those of its rules that send packet-ins are at hand by their ids. */
    private record Unit(Tables tables, long clearedMetadata, ProgramHandle program, int slot, int reach,
            Map<Long, Flow> reporting) { }

    private final Shared shared;
    private final Counters counters;
    private final IntUnaryOperator reachOfProgram;
    private final BitSet slots = new BitSet();
    /** What each plan has for OpenFlow's tables. Changing it makes the kernel patch every port's program. */
    private final @Nullable Unit[] planned = new Unit[2];
    private Map<Integer, Unit> units = Map.of();
    /** Of this commit and of the one before, whose packet-ins may still be on their way. */
    private volatile List<Map<Long, Flow>> reporting = List.of(Map.of());

    Dispatcher(Shared shared, Counters counters, IntUnaryOperator reachOfProgram) {
        this.shared = shared;
        this.counters = counters;
        this.reachOfProgram = reachOfProgram;
    }

    boolean isEmpty() {
        return units.isEmpty();
    }

    @Nullable Flow reporter(long flowId) {
        return reporting.stream().map(commit -> commit.get(flowId)).filter(Objects::nonNull).findFirst().orElse(null);
    }

    Stream<Flow> allFlows() {
        return units.values().stream().flatMap(unit -> unit.tables().allFlows());
    }

    int verifiedInstructions() {
        return units.values().stream().mapToInt(unit -> unit.program().verifiedInstructions()).max().orElse(0);
    }

    /** If it throws, nothing has changed. */
    void commit(Pipeline pipeline) {
        List<StageRules> met = pipeline.inOrder();
        Map<Integer, Unit> next = new HashMap<>();
        try {
            next.put(OPENFLOW, compile(OPENFLOW, pipeline.tables(), 0));
            pipeline.stages().forEach(stage ->
                next.put(stage.id(), compile(stage.id(), stage.tables(), stage.header().clearedOnEntry())));
            List<Flow> selection = selection(met);
            if (!selection.isEmpty()) {
                next.put(SELECTOR, compile(SELECTOR, Map.of(0, selection), 0));
            }
            seat(new Owners(pipeline), next);
            publish(next, met);
        } catch (RuntimeException e) {
            retire(next, units);
            Set<Long> kept = allFlows().map(Flow::id).collect(Collectors.toSet());
            pipeline.allFlows().map(Flow::id).filter(id -> !kept.contains(id)).forEach(counters::release);
            throw e;
        }
        Posix.awaitRunningPrograms();
        retire(units, next);
        units = next;
    }

    /** Lets go of everything, which stays in force. */
    @Override
    public void close() {
        units.values().forEach(unit -> {
            unit.program().close();
            unit.tables().closeExcept(new Tables());
        });
    }

    private Unit compile(int id, Map<Integer, List<Flow>> rules, long clearedMetadata) {
        Unit old = units.get(id);
        if (old != null && old.tables().holds(rules) && old.clearedMetadata() == clearedMetadata) {
            return old;
        }
        Tables previous = old == null ? new Tables() : old.tables();
        Tables tables = new Tables(rules, previous);
        try {
            tables.fill(previous, counters);
            TablesCode code = new TablesCode(tables, shared, counters);
            ProgramHandle program = switch (id) {
                case OPENFLOW -> code.loadAsOpenFlows();
                case SELECTOR -> code.loadAsSelector();
                default -> code.loadAsStage(id, clearedMetadata);
            };
            int slot = slots.nextClearBit(Control.FIRST_STAGE_SLOT);
            slots.set(slot, id != OPENFLOW);
            return new Unit(tables, clearedMetadata, program, id == OPENFLOW ? 0 : slot,
                tables.allFlows().mapToInt(Flow::program).distinct().map(reachOfProgram).max().orElse(0),
                tables.allFlows().filter(flow -> flow.instructions().outputsTo(Ports.CONTROLLER))
                    .collect(Collectors.toMap(Flow::id, flow -> flow, (one, other) -> one)));
        } catch (RuntimeException e) {
            tables.closeExcept(previous);
            throw e;
        }
    }

    /** A rule for each match of each stage that does not see all packets. Those with one mask make one step. */
    private static List<Flow> selection(List<StageRules> stages) {
        Map<List<Long>, List<Flow>> byMask = new LinkedHashMap<>();
        for (int place = 0; place < stages.size(); place++) {
            Instructions select = new Instructions(List.of(), place, -1L, Instructions.STOP);
            StageRules stage = stages.get(place);
            for (Match match : stage.seesAll() ? List.<Match>of() : stage.header().traffic()) {
                byMask.computeIfAbsent(Step.maskOf(match), mask -> new ArrayList<>())
                    .add(new Flow(NO_RULE, 0, 0, match, 0, select, 0, Flow.Options.NONE, 0));
            }
        }
        return byMask.values().stream().flatMap(List::stream).toList();
    }

    private void seat(Owners owners, Map<Integer, Unit> next) {
        if (!owners.tenants().isEmpty()) {
            shared.requireTenants();
        }
        shared.tenants().write(shared.control(), owners, owners.tenants().stream().map(tenant ->
            new KernelTenants.Placed(tenant, tenant.stage().skipped() ? 0 : next.get(tenant.id()).slot(),
                next.get(tenant.id()).reach())).toList());
    }

    private void publish(Map<Integer, Unit> next, List<StageRules> met) {
        Map<Long, Flow> reporters = new HashMap<>();
        next.forEach((id, unit) -> {
            reporters.putAll(unit.reporting());
            if (id != OPENFLOW && unit != units.get(id)) {
                shared.install(unit.slot(), unit.program());
            }
        });
        Unit openFlows = next.get(OPENFLOW);
        int idle = shared.control().idlePlan();
        if (planned[idle] != openFlows) {
            shared.install(Control.TABLES_SLOT + idle, openFlows.program());
            planned[idle] = openFlows;
        }
        BitSet always = new BitSet();
        IntStream.range(0, met.size()).filter(place -> met.get(place).seesAll()).forEach(always::set);
        int reach = met.stream().mapToInt(stage -> next.get(stage.id()).reach()).reduce(openFlows.reach(), Math::max);
        reporting = List.of(reporters, reporting.getFirst());
        shared.control().follow(new Control.Plan(reach, next.containsKey(SELECTOR) ? next.get(SELECTOR).slot() : 0,
            met.stream().mapToInt(stage -> next.get(stage.id()).slot()).toArray(), always));
    }

    private void retire(Map<Integer, Unit> going, Map<Integer, Unit> staying) {
        going.forEach((id, unit) -> {
            Unit successor = staying.get(id);
            if (unit != successor) {
                if (id != OPENFLOW) {
                    shared.uninstall(unit.slot());
                    slots.clear(unit.slot());
                }
                unit.program().close();
                unit.tables().closeExcept(successor == null ? new Tables() : successor.tables());
            }
        });
    }
}
