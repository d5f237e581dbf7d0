package org.oko.vswitch.state;

import java.io.IOException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowFilter;
import org.oko.vswitch.flow.FlowMod;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.StageCodec;

/**
 * Rules and programs together. Rule changes gather until {@link #commit}, which saves them before the datapath gets
 * them: a restart may then finish a change, but never takes back one that packets have seen.
 */
public final class SwitchState {
    /** Hears of each rule that asked for FLOW_REMOVED, once it has gone. */
    public interface RemovalListener {
        void removed(Flow flow, FlowTables.Reason reason, RuleStats stats);
    }

    private record Activity(long packets, long since) { }

    private static final SecureRandom RANDOM = new SecureRandom();

    private final Datapath datapath;
    private final LongSupplier clock;
    private final RemovalListener removals;
    private final Compiling compiling;
    private final FlowTables flows;
    private final Stages stages = new Stages();
    private final Skips skips = new Skips();
    private final Programs programs;
    private final @Nullable SavedState saved;
    private Map<Long, Activity> activity = Map.of();
    private Overrides overrides;
    private long stateId = RANDOM.nextLong();

    /** Restores what the directory holds, and commits it. */
    public SwitchState(Datapath datapath, Compiling compiling, boolean upstreamLimits, Overrides overrides,
            @Nullable StateDirectory directory, LongSupplier clock, RemovalListener removals)
            throws IOException, DatapathException {
        this.datapath = datapath;
        this.compiling = compiling;
        this.overrides = overrides;
        this.clock = clock;
        this.removals = removals;
        flows = new FlowTables(upstreamLimits);
        programs = new Programs(datapath, compiling, upstreamLimits, directory != null);
        saved = directory == null ? null : new SavedState(directory.path(), programs, flows, stages);
        if (saved != null) {
            Optional<SavedState.Header> header = saved.restore(datapath::kept);
            if (header.isPresent()) {
                this.overrides = overrides.withBypassed(header.get().bypassed());
                stateId = datapath.resumed() ? header.get().stateId() : stateId;
            }
            expire();
            save();
        }
        Pipeline restored = pipeline();
        datapath.commit(restored);
        skips.settle(restored);
        settle();
    }

    public Stages stages() {
        return stages;
    }

    /** Whether a rule of the stage, or for 0 of OpenFlow's tables, names a program that the datapath refused. */
    public boolean isBroken(int stage) {
        return !programs.refusals().isEmpty()
            && Overrides.isBroken(flows.snapshot(stage), programs.refusals().keySet());
    }

    public FlowTables flows() {
        return flows;
    }

    public Programs programs() {
        return programs;
    }

    public Overrides overrides() {
        return overrides;
    }

    public long stateId() {
        return stateId;
    }

    public long saveFailures() {
        return saved == null ? 0 : saved.files().failures();
    }

    /** Whether a reboot would bring back an older state. */
    public boolean isUnsaved() {
        return saved != null && saved.files().hasUnsaved();
    }

    public void load(int id, String label, Map<Integer, String> bindings, byte[] elf) throws Refusal {
        programs.load(id, label, bindings, elf);
        save();
    }

    public void unload(int id) throws Refusal {
        int rules = id == 0 ? 0 : flows.rulesNaming(id);
        if (rules > 0) {
            throw ErrorCode.PROGRAM_IN_USE.because("Program " + id + " is still named by " + rules + " rules");
        }
        programs.unload(id);
        if (saved != null) {
            saved.programsChanged();
        }
        save();
    }

    /** Changes prefix maps as one. As with rules, they are saved first. */
    public void setPrefixes(List<PrefixChange> changes) throws Refusal {
        programs.requireRoom(List.of(), Map.of(), changes.stream().mapToLong(one -> one.contents().memory()).sum());
        Map<SwitchMap, PrefixTable> before = new HashMap<>();
        for (PrefixChange change : changes) {
            before.put(change.map(), change.map().prefixes());
            if (saved != null) {
                saved.prefixes().store(change);
            }
            change.map().hold(change.contents());
        }
        save();
        try {
            programs.publishPrefixes(before.keySet());
        } catch (DatapathException e) {
            before.forEach(SwitchMap::hold);
            save();
            throw ErrorCode.LIMIT.because("The datapath refused the prefixes: " + e.getMessage());
        }
    }

    /** Takes a STAGE_SET in, for the next commit. */
    public void apply(StageCodec.StageSet set) throws Refusal {
        int id = set.header().id();
        if (!set.deletes()) {
            stages.put(set.header());
        } else if (id != 0) {
            flows.select(FlowFilter.ALL.in(id)).forEach(flow -> flows.remove(flow, FlowTables.Reason.DELETE));
            stages.remove(id);
        }
    }

    /** Takes a FLOW_MOD in, for the next commit. */
    public void apply(FlowMod mod) throws Refusal {
        int pushed = mod.instructions().pushedMaps();
        if (mod.command() == FlowMod.Command.ADD) {
            stages.require(mod.filter().stage());
            requireProgram(mod.program(), pushed);
        } else if (pushed != 0) {
            for (Flow flow : flows.targets(mod)) {
                requireProgram(flow.program(), pushed);
            }
        }
        flows.apply(mod, clock.getAsLong());
    }

    private void requireProgram(int program, int pushedMaps) throws Refusal {
        if (program != 0) {
            programs.get(program);
        } else if (pushedMaps != 0) {
            throw ErrorCode.ACTION_BAD_ARGUMENT.because("SEND_MAPS needs a rule that has a program");
        }
        for (int rest = pushedMaps; rest != 0; rest &= rest - 1) {
            programs.map(program, Integer.numberOfTrailingZeros(rest)).requireDumpable();
        }
    }

    /** Forgets the changes since the last commit. */
    public void undo() {
        flows.undo();
        stages.undo();
    }

    /** Hands the gathered changes to the datapath, or undoes them if it refuses. */
    public void commit() throws Refusal {
        if (flows.hasUnsettledChanges() || stages.hasUnsettledChanges()) {
            publish(overrides);
        }
    }

    /** Skips these stages, each given with the first table of the pipeline, and no others. */
    public void bypass(Map<String, Integer> names) throws Refusal {
        publish(overrides.withBypassed(names));
    }

    private void publish(Overrides wanted) throws Refusal {
        Overrides before = overrides;
        overrides = wanted;
        save();
        Pipeline pipeline = pipeline();
        skips.announceEnds(pipeline, programs);
        try {
            compiling.run(() -> datapath.commit(pipeline));
            skips.settle(pipeline);
        } catch (DatapathException e) {
            overrides = before;
            undo();
            save();
            throw ErrorCode.LIMIT.because("The datapath refused the rules: " + e.getMessage());
        }
        settle();
        for (int refused : List.copyOf(programs.refusals().keySet())) {
            if (flows.rulesNaming(refused) == 0) {
                unload(refused);
            }
        }
    }

    private Pipeline pipeline() {
        return overrides.applyTo(flows, stages, programs.refusals().keySet());
    }

    private void settle() {
        stages.settle();
        List<FlowTables.Change> changes = flows.settle();
        for (FlowTables.Change change : changes) {
            Flow gone = change.before();
            if (gone != null && change.after() == null && gone.options().has(Flow.Options.SEND_FLOW_REMOVED)) {
                removals.removed(gone, change.reason(), datapath.flowCounters(gone.id()));
            }
        }
        changes.stream().map(FlowTables.Change::before).filter(flow -> flow != null && !flows.contains(flow.id()))
            .forEach(flow -> datapath.forget(flow.id()));
    }

    /** Removes the rules whose time is up, for the next commit. */
    public void expire() {
        long now = clock.getAsLong();
        Map<Long, Activity> current = new HashMap<>();
        for (Flow flow : flows.withTimeouts()) {
            if (now >= flow.deadline()) {
                flows.remove(flow, FlowTables.Reason.HARD_TIMEOUT);
            } else if (flow.options().idleTimeout() != 0) {
                long packets = datapath.flowCounters(flow.id()).packets();
                Activity last = activity.get(flow.id());
                if (last == null || last.packets() != packets || last.since() < flow.created()) {
                    last = new Activity(packets, now);
                }
                current.put(flow.id(), last);
                if (now - last.since() >= flow.options().idleTimeout() * 1_000_000_000L) {
                    flows.remove(flow, FlowTables.Reason.IDLE_TIMEOUT);
                }
            }
        }
        activity = current;
    }

    /** Saves the map entries that controllers have written since the last time, and what a failed save still owes. */
    public void saveEntries() {
        if (saved != null) {
            saved.saveEntries();
            saved.files().retry();
        }
    }

    private void save() {
        if (saved != null) {
            saved.save(new SavedState.Header(stateId, overrides.bypassed()));
        }
    }
}
