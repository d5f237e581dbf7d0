package org.oko.vswitch.state;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Stage;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowFilter;
import org.oko.vswitch.flow.FlowMod;
import org.oko.vswitch.wire.FlowCodec;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.Request;

/**
 * Saves and restores a switch. The file {@code rules} holds the programs and rules, and {@code entries} what
 * controllers wrote to maps. The entries are saved first, so that no saved rule lacks those that were written before
 * it.
 */
final class SavedState {
    /** What is saved beside the programs and the rules. */
    record Header(long stateId, Map<Stage, Integer> bypassed) { }

    private static final String RULES = "rules";
    private static final String ENTRIES = "entries";

    private final StateDirectory directory;
    private final Programs programs;
    private final FlowTables flows;
    /** Stays set after a failed write, and after maps have gone, because a later map may get the same id. */
    private boolean entriesStale = true;

    SavedState(StateDirectory directory, Programs programs, FlowTables flows) {
        this.directory = directory;
        this.programs = programs;
        this.flows = flows;
    }

    void programsChanged() {
        entriesStale = true;
    }

    void saveEntries() throws IOException {
        entriesStale |= programs.maps().stream().anyMatch(SwitchMap::hasUnsavedEntries);
        if (entriesStale) {
            Out out = new Out();
            for (SwitchMap map : programs.maps()) {
                List<MapEntry> entries = map.takeEntriesToSave();
                out.u64(map.id()).u32(entries.size());
                entries.forEach(entry -> blob(blob(out, entry.key()), entry.value()));
            }
            directory.write(ENTRIES, out.toBytes());
            entriesStale = false;
        }
    }

    void save(Header header) throws IOException {
        saveEntries();
        Out out = new Out().u64(header.stateId()).u8(header.bypassed().size());
        header.bypassed().forEach((stage, firstTable) -> out.string(stage.name()).u8(firstTable));
        out.u16(programs.all().size());
        for (LoadedProgram program : programs.all()) {
            blob(out.u16(program.id()).string(program.label()), program.object().elf());
            program.maps().forEach(map -> out.u64(map.id()).string(map.sharedName()));
        }
        out.u64(flows.nextId());
        for (Flow flow : flows.select(FlowFilter.ALL)) {
            blob(out.u64(flow.id()).u64(flow.created()), FlowCodec.writeFlowMod(FlowMod.adding(flow), 0));
        }
        directory.write(RULES, out.toBytes());
    }

    /** Loads what was saved, if anything was. Maps that the datapath kept are left as they are. */
    Optional<Header> restore(boolean mapsKept) throws IOException, DatapathException {
        Optional<In> saved = directory.read(RULES);
        if (saved.isEmpty()) {
            return Optional.empty();
        }
        try {
            In in = saved.get();
            long stateId = in.u64();
            Map<Stage, Integer> bypassed = new EnumMap<>(Stage.class);
            for (int count = in.u8(); count > 0; count--) {
                bypassed.put(Stage.valueOf(in.string()), in.u8());
            }
            for (int count = in.u16(); count > 0; count--) {
                restoreProgram(in);
            }
            flows.continueIdsAt(in.u64());
            while (in.remaining() > 0) {
                long id = in.u64();
                long created = in.u64();
                flows.restore(FlowCodec.readFlowMod(new Request(in.bytes(in.u32())), true).toFlow(id, created));
            }
            Optional<In> entries = directory.read(ENTRIES);
            if (entries.isPresent()) {
                restoreEntries(entries.get(), mapsKept);
            }
            return Optional.of(new Header(stateId, bypassed));
        } catch (Refusal | BpfException e) {
            throw new IOException("Cannot restore the state in " + directory.path() + ": " + e.getMessage(), e);
        }
    }

    private void restoreProgram(In in) throws Refusal, DatapathException {
        int id = in.u16();
        String label = in.string();
        BpfObject object = BpfObject.parse(in.bytes(in.u32()));
        List<SwitchMap> maps = new ArrayList<>();
        for (MapDef def : object.maps()) {
            maps.add(programs.open(in.u64(), in.string(), def));
        }
        programs.install(new LoadedProgram(id, label, object, List.copyOf(maps)));
    }

    private void restoreEntries(In in, boolean mapsKept) throws Refusal {
        Map<Long, SwitchMap> maps = new HashMap<>();
        programs.maps().forEach(map -> maps.put(map.id(), map));
        while (in.remaining() > 0) {
            SwitchMap map = maps.get(in.u64());
            for (int count = in.u32(); count > 0; count--) {
                byte[] key = in.bytes(in.u32());
                byte[] value = in.bytes(in.u32());
                if (map != null && mapsKept) {
                    map.remember(key, value);
                } else if (map != null) {
                    map.update(key, value);
                }
            }
        }
    }

    private static Out blob(Out out, byte[] bytes) {
        return out.u32(bytes.length).bytes(bytes);
    }
}
