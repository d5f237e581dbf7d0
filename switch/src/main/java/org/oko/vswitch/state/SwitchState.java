package org.oko.vswitch.state;

import java.io.IOException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.Stage;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowMod;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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

    private interface Write {
        void to(SavedState state) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(SwitchState.class);
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Datapath datapath;
    private final LongSupplier clock;
    private final RemovalListener removals;
    private final FlowTables flows;
    private final Programs programs;
    private final @Nullable SavedState saved;
    private Map<Long, Activity> activity = Map.of();
    private Overrides overrides;
    private long stateId = RANDOM.nextLong();
    private long saveFailures;
    private boolean saveOwed;

    /** Restores what the directory holds, and commits it. */
    public SwitchState(Datapath datapath, boolean upstreamLimits, Overrides overrides,
            @Nullable StateDirectory directory, LongSupplier clock, RemovalListener removals)
            throws IOException, DatapathException {
        this.datapath = datapath;
        this.overrides = overrides;
        this.clock = clock;
        this.removals = removals;
        flows = new FlowTables(upstreamLimits);
        programs = new Programs(datapath, upstreamLimits, directory != null);
        saved = directory == null ? null : new SavedState(directory, programs, flows);
        if (saved != null) {
            Optional<SavedState.Header> header = saved.restore(datapath.resumed());
            if (header.isPresent()) {
                this.overrides = overrides.withBypassed(header.get().bypassed());
                stateId = datapath.resumed() ? header.get().stateId() : stateId;
            }
            expire();
            saved.save(header());
        }
        datapath.commit(this.overrides.applyTo(flows.snapshot()));
        settle();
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
        return saveFailures;
    }

    public void load(int id, String label, Map<Integer, String> bindings, byte[] elf) throws Refusal {
        programs.load(id, label, bindings, elf);
        save();
    }

    public void unload(int id) throws Refusal {
        int rules = flows.rulesNaming(programs.get(id).id());
        if (rules > 0) {
            throw ErrorCode.PROGRAM_IN_USE.because("Program " + id + " is still named by " + rules + " rules");
        }
        programs.unload(id);
        write(SavedState::programsChanged);
        save();
    }

    /** Takes a FLOW_MOD in, for the next commit. */
    public void apply(FlowMod mod) throws Refusal {
        int pushed = mod.instructions().pushedMaps();
        if (mod.command() == FlowMod.Command.ADD) {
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
    }

    /** Hands the gathered changes to the datapath, or undoes them if it refuses. */
    public void commit() throws Refusal {
        if (flows.hasUnsettledChanges()) {
            publish(overrides);
        }
    }

    /** Skips these stages, each given with the first table of the pipeline, and no others. */
    public void bypass(Map<Stage, Integer> stages) throws Refusal {
        publish(overrides.withBypassed(stages));
    }

    private void publish(Overrides wanted) throws Refusal {
        Overrides before = overrides;
        overrides = wanted;
        save();
        try {
            datapath.commit(overrides.applyTo(flows.snapshot()));
        } catch (DatapathException e) {
            overrides = before;
            flows.undo();
            save();
            throw ErrorCode.LIMIT.because("The datapath refused the rules: " + e.getMessage());
        }
        settle();
    }

    private void settle() {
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
        if (saveOwed) {
            save();
        } else {
            write(SavedState::saveEntries);
        }
    }

    private void save() {
        write(state -> {
            state.save(header());
            saveOwed = false;
        });
    }

    private SavedState.Header header() {
        return new SavedState.Header(stateId, overrides.bypassed());
    }

    /** A full disk must not stop a mitigation, so a failure is counted and tried again later. */
    private void write(Write write) {
        try {
            if (saved != null) {
                write.to(saved);
            }
        } catch (IOException e) {
            if (!saveOwed) {
                LOG.error("Cannot save the state, so a restart would bring back older rules: {}", e.toString());
            }
            saveOwed = true;
            saveFailures++;
        }
    }
}
