package org.oko.vswitch.state;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.BiConsumer;
import org.oko.bpf.BpfMap;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.PrefixContents;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.Refusal;

/**
 * A map as controllers use it. With a state directory it remembers the entries that they wrote, because those are
 * policy, and must be back after a reboot.
 */
public final class SwitchMap {
    /** Starts the name of a map whose entries are no policy, and change too often to be saved. */
    private static final String UNSAVED = "oko_unsaved_";

    private final long id;
    private final String sharedName;
    private final MapDef def;
    private final BpfMap map;
    private final boolean remembers;
    private final SequencedMap<ByteBuffer, byte[]> written = new LinkedHashMap<>();
    private boolean unsaved;
    private PrefixTable prefixes = PrefixTable.EMPTY;
    private boolean unfilled;

    SwitchMap(long id, String sharedName, BpfMap map, boolean remembers) {
        this(id, sharedName, map.def(), map, remembers);
    }

    private SwitchMap(long id, String sharedName, MapDef def, BpfMap map, boolean remembers) {
        this.def = def;
        this.id = id;
        this.sharedName = sharedName;
        this.map = map;
        this.remembers = remembers && !def.name().startsWith(UNSAVED);
    }

    /** For a saved map that the datapath has no room for. It only keeps the saved entries for a later start. */
    static SwitchMap standIn(long id, String sharedName, MapDef def) {
        MapDef tiny = new MapDef(def.name(), def.type(), def.keySize(), def.valueSize(), 1, def.hashFunctions());
        return new SwitchMap(id, sharedName, def, BpfMap.create(tiny, () -> 0), true);
    }

    boolean standsIn() {
        return unfilled || def != map.def();
    }

    /** For a saved prefix map whose contents the datapath has no room for. It then stands in as well. */
    void leaveUnfilled() {
        unfilled = true;
    }

    public boolean holdsPrefixes() {
        return def.type() == MapType.PREFIX;
    }

    /** Empty for a map of another type. */
    public PrefixTable prefixes() {
        return prefixes;
    }

    void hold(PrefixTable contents) {
        prefixes = contents;
    }

    /** What lookups and dumps read. Of a prefix map it is the present version, which no later change touches. */
    public BpfMap readable() {
        return holdsPrefixes() ? new PrefixContents(def, prefixes) : map;
    }

    long id() {
        return id;
    }

    /** Empty if the map belongs to one program. */
    public String sharedName() {
        return sharedName;
    }

    public MapDef def() {
        return def;
    }

    public int size() {
        return readable().size();
    }

    public void requireSize(String what, int given, int expected) throws Refusal {
        if (given != expected) {
            throw ErrorCode.WRONG_SIZE.because(
                "A " + what + " of " + this + " has " + expected + " bytes, not " + Integer.toUnsignedString(given));
        }
    }

    public void requireDumpable() throws Refusal {
        if (!map.dumpable()) {
            throw ErrorCode.MAP_UNSUPPORTED.because("The entries of " + this + " cannot be listed");
        }
    }

    /** Passes the entry to the visitor if there is one. */
    public void lookup(byte[] key, BiConsumer<byte[], byte[]> visitor) {
        byte[] value = readable().lookup(key);
        if (value != null) {
            visitor.accept(key, value);
        }
    }

    public void update(byte[] key, byte[] value) throws Refusal {
        requireWritable();
        switch (map.update(key, value)) {
            case BpfMap.OK -> remember(key, value);
            case BpfMap.FULL -> throw ErrorCode.MAP_FULL.because(
                "There is no room in " + this + ", which holds " + def().maxEntries() + " entries");
            case BpfMap.OUT_OF_RANGE -> throw ErrorCode.MAP_FULL.because(
                "The index is past the end of " + this + ", which holds " + def().maxEntries() + " entries");
            default -> throw ErrorCode.MAP_UNSUPPORTED.because("A controller cannot write to " + this);
        }
    }

    public void delete(byte[] key) throws Refusal {
        requireWritable();
        if (map.delete(key) == BpfMap.UNSUPPORTED) {
            throw ErrorCode.MAP_UNSUPPORTED.because("Entries cannot be deleted from " + this);
        }
        unsaved |= written.remove(ByteBuffer.wrap(key)) != null;
    }

    /** As {@link BpfMap#scan}. */
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        return readable().scan(cursor, limit, visitor);
    }

    public void drain(BiConsumer<byte[], byte[]> visitor) throws Refusal {
        requireWritable();
        map.drain(visitor);
        unsaved |= !written.isEmpty();
        written.clear();
    }

    private void requireWritable() throws Refusal {
        if (holdsPrefixes()) {
            throw ErrorCode.MAP_UNSUPPORTED.because("The " + PrefixContents.whyFixed(def));
        }
    }

    void remember(byte[] key, byte[] value) {
        if (remembers) {
            written.putLast(ByteBuffer.wrap(key), value);
            // Entries also leave by expiry and by the program's hand, unseen; the oldest are the likeliest.
            if (written.size() > def().maxEntries()) {
                written.pollFirstEntry();
            }
            unsaved = true;
        }
    }

    boolean hasUnsavedEntries() {
        return unsaved;
    }

    List<MapEntry> takeEntriesToSave() {
        unsaved = false;
        return written.entrySet().stream().map(entry -> new MapEntry(entry.getKey().array(), entry.getValue()))
            .toList();
    }

    @Override
    public String toString() {
        return def().type().label() + " map '" + def().name() + "'";
    }
}
