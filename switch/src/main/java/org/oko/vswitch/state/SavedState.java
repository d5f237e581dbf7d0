package org.oko.vswitch.state;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Stage;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowMod;
import org.oko.vswitch.flow.StageHeader;
import org.oko.vswitch.store.StateFiles;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.FlowCodec;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.Request;
import org.oko.vswitch.wire.StageCodec;

/**
 * Saves and restores a switch. The file {@code rules} holds the programs, stages and rules, with the large ones as
 * {@link Pieces}, and {@code entries} what controllers wrote to maps. The entries are saved first, so that no saved
 * rule lacks those that were written before it. Format 1 of {@code rules} has neither stages nor pieces. The
 * {@link SavedPrefixes} of a prefix map follow where {@code rules} first names it.
 */
final class SavedState {
    /** What is saved beside the programs and the rules. */
    record Header(long stateId, Map<String, Integer> bypassed) { }

    private record SavedRules(Map<Integer, List<Flow>> tables, Pieces.Piece piece) { }

    private static final String RULES = "rules";
    private static final int RULES_FORMAT = 2;
    private static final String ENTRIES = "entries";
    private static final int ENTRIES_FORMAT = 1;

    private final Path directory;
    private final StateFiles files;
    private final Pieces pieces;
    private final SavedPrefixes prefixes;
    private final Programs programs;
    private final FlowTables flows;
    private final Stages stages;
    // What the last save made of each stage and program.
    private Map<Integer, SavedRules> savedRules = Map.of();
    private Map<BpfObject, Pieces.Piece> savedObjects = Map.of();
    /** Is set after maps have gone too, because a later map may get the same id. */
    private boolean entriesStale = true;

    SavedState(Path directory, Programs programs, FlowTables flows, Stages stages) throws IOException {
        this.directory = directory;
        this.programs = programs;
        this.flows = flows;
        this.stages = stages;
        files = new StateFiles(directory, RULES);
        pieces = new Pieces(files);
        prefixes = new SavedPrefixes(pieces);
    }

    SavedPrefixes prefixes() {
        return prefixes;
    }

    StateFiles files() {
        return files;
    }

    void programsChanged() {
        entriesStale = true;
    }

    void saveEntries() {
        entriesStale |= programs.maps().stream().anyMatch(SwitchMap::hasUnsavedEntries);
        if (entriesStale) {
            Out out = new Out();
            for (SwitchMap map : programs.maps()) {
                List<MapEntry> entries = map.takeEntriesToSave();
                out.u64(map.id()).u32(entries.size());
                entries.forEach(entry -> blob(blob(out, entry.key()), entry.value()));
            }
            files.write(ENTRIES, ENTRIES_FORMAT, out.toBytes());
            entriesStale = false;
        }
    }

    void save(Header header) {
        saveEntries();
        Out out = new Out().u64(header.stateId()).u16(header.bypassed().size());
        header.bypassed().forEach((stage, firstTable) -> out.string(stage).u8(firstTable));
        out.u16(programs.all().size());
        Map<BpfObject, Pieces.Piece> objects = new IdentityHashMap<>();
        Set<SwitchMap> named = new HashSet<>();
        for (LoadedProgram program : programs.all()) {
            Pieces.Piece elf = objects.computeIfAbsent(program.object(),
                object -> savedObjects.containsKey(object) ? savedObjects.get(object) : pieces.store(object.elf()));
            elf.writeTo(out.u16(program.id()).string(program.label()));
            for (SwitchMap map : program.maps()) {
                out.u64(map.id()).string(map.sharedName());
                if (map.holdsPrefixes() && named.add(map)) {
                    prefixes.write(map, out);
                }
            }
        }
        Map<Integer, SavedRules> rules = new HashMap<>();
        rules.computeIfAbsent(0, this::saveRules).piece().writeTo(out.u64(flows.nextId()));
        for (StageHeader stage : stages.inOrder()) {
            rules.computeIfAbsent(stage.id(), this::saveRules).piece().writeTo(out.bytes(StageCodec.write(stage, 0)));
        }
        files.write(RULES, RULES_FORMAT, out.toBytes());
        savedObjects = objects;
        savedRules = rules;
        pieces.keepOnly(Stream.concat(prefixes.keepOnly(named),
            Stream.concat(objects.values().stream(), rules.values().stream().map(SavedRules::piece))));
    }

    private SavedRules saveRules(int stage) {
        Map<Integer, List<Flow>> tables = flows.snapshot(stage);
        SavedRules last = savedRules.get(stage);
        if (last != null && last.tables().equals(tables)) {
            return last;
        }
        Out out = new Out();
        tables.values().stream().flatMap(List::stream).forEach(flow ->
            blob(out.u64(flow.id()).u64(flow.created()), FlowCodec.writeFlowMod(FlowMod.adding(flow), 0)));
        return new SavedRules(tables, pieces.store(out.toBytes()));
    }

    /** Loads what was saved, if anything was. Maps that the datapath kept are left as they are. */
    Optional<Header> restore(LongPredicate kept) throws IOException {
        Optional<StateFiles.Content> saved = files.read(RULES, RULES_FORMAT);
        if (saved.isEmpty()) {
            return Optional.empty();
        }
        boolean early = saved.get().format() == 1;
        try {
            In in = reader(saved.get().bytes());
            long stateId = in.u64();
            Map<String, Integer> bypassed = new HashMap<>();
            for (int count = early ? in.u8() : in.u16(); count > 0; count--) {
                bypassed.put(early ? Stage.valueOf(in.string()).id().name() : in.string(), in.u8());
            }
            List<LoadedProgram> loaded = new ArrayList<>();
            Set<SwitchMap> named = new HashSet<>();
            for (int count = in.u16(); count > 0; count--) {
                loaded.add(readProgram(in, early, named));
            }
            programs.restorePrefixes(loaded);
            loaded.forEach(programs::restore);
            flows.continueIdsAt(in.u64());
            restoreRules(early ? in.rest() : pieces.read(in));
            while (in.remaining() > 0) {
                stages.put(StageCodec.read(in).header());
                restoreRules(pieces.read(in));
            }
            Optional<StateFiles.Content> entries = files.read(ENTRIES, ENTRIES_FORMAT);
            if (entries.isPresent()) {
                restoreEntries(reader(entries.get().bytes()), kept);
            }
            return Optional.of(new Header(stateId, bypassed));
        } catch (Refusal | BpfException e) {
            throw new IOException("Cannot restore the state in " + directory + ": " + e.getMessage(), e);
        }
    }

    private LoadedProgram readProgram(In in, boolean early, Set<SwitchMap> named) throws Refusal, IOException {
        int id = in.u16();
        String label = in.string();
        BpfObject object = BpfObject.parse(early ? in.bytes(in.u32()) : pieces.read(in));
        List<SwitchMap> maps = new ArrayList<>();
        for (MapDef def : object.maps()) {
            maps.add(programs.restoreMap(id, in.u64(), in.string(), def));
            if (maps.getLast().holdsPrefixes() && named.add(maps.getLast())) {
                prefixes.read(maps.getLast(), in);
            }
        }
        return new LoadedProgram(id, label, object, List.copyOf(maps));
    }

    private void restoreRules(byte[] bytes) throws Refusal {
        In in = reader(ByteBuffer.wrap(bytes));
        while (in.remaining() > 0) {
            long id = in.u64();
            long created = in.u64();
            flows.restore(FlowCodec.readFlowMod(new Request(in.bytes(in.u32())), true).toFlow(id, created));
        }
    }

    private static In reader(ByteBuffer bytes) {
        return new In(bytes, ErrorCode.MALFORMED);
    }

    private void restoreEntries(In in, LongPredicate kept) throws Refusal {
        Map<Long, SwitchMap> maps = new HashMap<>();
        programs.maps().forEach(map -> maps.put(map.id(), map));
        while (in.remaining() > 0) {
            SwitchMap map = maps.get(in.u64());
            for (int count = in.u32(); count > 0; count--) {
                byte[] key = in.bytes(in.u32());
                byte[] value = in.bytes(in.u32());
                if (map != null && (kept.test(map.id()) || map.standsIn())) {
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
