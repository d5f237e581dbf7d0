package org.oko.vswitch.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Match;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowFilter;
import org.oko.vswitch.flow.FlowMod;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.Refusal;

/** The rules, with OpenFlow's meaning of add, modify and delete. A journal lets changes be undone until they settle. */
public final class FlowTables {
    /** The ordinal is the code in FLOW_REMOVED. */
    public enum Reason {
        IDLE_TIMEOUT, HARD_TIMEOUT, DELETE
    }

    /** A rule came, went or changed. The reason counts only if it went. */
    record Change(@Nullable Flow before, @Nullable Flow after, Reason reason) { }

    private record Slot(int priority, Match match) {
        static Slot of(Flow flow) {
            return new Slot(flow.priority(), flow.match());
        }
    }

    private static final Comparator<Flow> BEST_FIRST =
        Comparator.comparingInt(Flow::priority).reversed().thenComparingLong(Flow::id);

    private final boolean upstreamLimits;
    /** By {@link #place}. */
    private final NavigableMap<Integer, Map<Slot, Flow>> tables = new TreeMap<>();
    /** Holds only the tables that have not changed since they were sorted. */
    private final Map<Integer, List<Flow>> sorted = new HashMap<>();
    private final Map<Long, Flow> byId = new HashMap<>();
    private final Map<Long, Flow> withTimeouts = new HashMap<>();
    private final Map<Integer, Integer> rulesByProgram = new HashMap<>();
    private final List<Change> journal = new ArrayList<>();
    private long nextId = 1;
    private int leakedProgramRules;

    FlowTables(boolean upstreamLimits) {
        this.upstreamLimits = upstreamLimits;
    }

    /** Applies all of a FLOW_MOD or, if it throws, nothing. */
    void apply(FlowMod mod, long now) throws Refusal {
        if (mod.command() == FlowMod.Command.ADD) {
            add(mod, now);
            return;
        }
        for (Flow flow : targets(mod)) {
            if (mod.command().deletes()) {
                remove(flow, Reason.DELETE);
            } else {
                change(flow, flow.with(idAfter(flow, mod), mod.instructions()));
            }
        }
    }

    private void add(FlowMod mod, long now) throws Refusal {
        Map<Slot, Flow> table = tables.getOrDefault(place(mod.filter().stage(), mod.filter().table()), Map.of());
        Match match = mod.filter().match();
        Flow existing = table.get(new Slot(mod.priority(), match));
        boolean scarce = upstreamLimits && mod.program() != 0;
        if (scarce && leakedProgramRules + size() - rulesNaming(0) >= Limits.UPSTREAM_PROGRAM_RULES) {
            throw ErrorCode.LIMIT.because("All " + Limits.UPSTREAM_PROGRAM_RULES + " rules with programs are used");
        }
        boolean overlap = mod.options().has(Flow.Options.CHECK_OVERLAP) && table.values().stream()
            .anyMatch(flow -> flow.priority() == mod.priority() && flow.match().overlaps(match));
        if (scarce && (overlap || existing != null && existing.program() != 0)) {
            leakedProgramRules++;
        }
        if (overlap) {
            throw ErrorCode.FLOW_OVERLAP.because("A rule of this priority matches some of the same packets");
        }
        if (existing == null && size() >= Limits.RULES) {
            throw ErrorCode.TABLE_FULL.because("The switch holds its limit of " + Limits.RULES + " rules");
        }
        change(existing, mod.toFlow(existing == null ? nextId++ : idAfter(existing, mod), now));
    }

    private long idAfter(Flow flow, FlowMod mod) {
        return mod.options().has(Flow.Options.RESET_COUNTS) ? nextId++ : flow.id();
    }

    /** The rules that a MODIFY or DELETE means. */
    List<Flow> targets(FlowMod mod) {
        FlowFilter filter = mod.filter();
        if (!mod.command().isStrict()) {
            return select(filter);
        }
        Slot slot = new Slot(mod.priority(), filter.match());
        // Upstream's strict lookup by cookie never finds a rule that has a program.
        boolean blind = upstreamLimits && filter.cookieMask() != 0;
        return tablesOf(filter).stream().map(table -> table.get(slot))
            .filter(flow -> flow != null && filter.selects(flow) && !(blind && flow.program() != 0)).toList();
    }

    /** The selected rules, table by table and best first. */
    public List<Flow> select(FlowFilter filter) {
        return tablesOf(filter).stream()
            .flatMap(table -> table.values().stream().filter(filter::selects).sorted(BEST_FIRST)).toList();
    }

    private Collection<Map<Slot, Flow>> tablesOf(FlowFilter filter) {
        return filter.table() == Flow.ALL_TABLES ? tablesOf(filter.stage()).values()
            : List.of(tables.getOrDefault(place(filter.stage(), filter.table()), Map.of()));
    }

    private Map<Integer, Map<Slot, Flow>> tablesOf(int stage) {
        return tables.subMap(place(stage, 0), place(stage + 1, 0));
    }

    private static int place(int stage, int table) {
        return stage << Byte.SIZE | table;
    }

    private static int place(Flow flow) {
        return place(flow.stage(), flow.table());
    }

    void remove(Flow flow, Reason reason) {
        swap(flow, null);
        journal.add(new Change(flow, null, reason));
    }

    /** Puts back a rule that was saved. */
    void restore(Flow flow) {
        change(null, flow);
    }

    private void change(@Nullable Flow before, Flow after) {
        swap(before, after);
        journal.add(new Change(before, after, Reason.DELETE));
    }

    private void swap(@Nullable Flow before, @Nullable Flow after) {
        if (before != null) {
            tables.get(place(before)).remove(Slot.of(before));
            tables.computeIfPresent(place(before), (number, table) -> table.isEmpty() ? null : table);
            sorted.remove(place(before));
            byId.remove(before.id());
            withTimeouts.remove(before.id());
            rulesByProgram.computeIfPresent(before.program(), (program, count) -> count == 1 ? null : count - 1);
        }
        if (after != null) {
            tables.computeIfAbsent(place(after), number -> new HashMap<>()).put(Slot.of(after), after);
            sorted.remove(place(after));
            byId.put(after.id(), after);
            if (after.options().idleTimeout() != 0 || after.options().hardTimeout() != 0) {
                withTimeouts.put(after.id(), after);
            }
            rulesByProgram.merge(after.program(), 1, Integer::sum);
        }
    }

    boolean hasUnsettledChanges() {
        return !journal.isEmpty();
    }

    void undo() {
        journal.reversed().forEach(change -> swap(change.after(), change.before()));
        journal.clear();
    }

    List<Change> settle() {
        List<Change> changes = List.copyOf(journal);
        journal.clear();
        return changes;
    }

    /** Each table of a stage that has rules, best first. An unchanged table is the same list each time. */
    Map<Integer, List<Flow>> snapshot(int stage) {
        Map<Integer, List<Flow>> all = new TreeMap<>();
        tablesOf(stage).forEach((place, table) -> all.put(place - place(stage, 0),
            sorted.computeIfAbsent(place, unused -> table.values().stream().sorted(BEST_FIRST).toList())));
        return all;
    }

    List<Flow> withTimeouts() {
        return List.copyOf(withTimeouts.values());
    }

    boolean contains(long flowId) {
        return byId.containsKey(flowId);
    }

    long nextId() {
        return nextId;
    }

    void continueIdsAt(long id) {
        nextId = id;
    }

    public int size() {
        return byId.size();
    }

    public int size(int table) {
        return tables.getOrDefault(table, Map.of()).size();
    }

    public int rulesNaming(int program) {
        return rulesByProgram.getOrDefault(program, 0);
    }
}
