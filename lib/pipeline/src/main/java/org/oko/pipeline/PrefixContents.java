package org.oko.pipeline;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.BiConsumer;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfMap;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.Prefixes;
import org.oko.packet.IpAddress;
import org.oko.packet.PrefixTable;

/**
 * One version of a prefix map, as programs search it and as the control plane reads it. A dump lists prefixes that do
 * not overlap: the key is the first address, and the value holds the prefix's value and length. A lookup takes any
 * address, and gives the value of the listed prefix that holds it.
 */
public record PrefixContents(MapDef def, PrefixTable table) implements BpfMap, Prefixes {
    public PrefixContents {
        requireFit(def, table);
    }

    /** Throws a {@link BpfException} if the map cannot hold the table. */
    public static void requireFit(MapDef def, PrefixTable table) {
        if (def.type() != MapType.PREFIX) {
            throw new BpfException("map '" + def.name() + "' has the type " + def.type().label()
                + ", and only a prefix map takes prefixes");
        }
        // So a map holds any prefixes up to its capacity, however they cut each other.
        if (table.steps() > 2L * def.maxEntries()) {
            throw new BpfException("prefix map '" + def.name() + "' has room for " + def.maxEntries()
                + " prefixes, and its contents need " + Math.ceilDiv(table.steps(), 2));
        }
    }

    /** What a map of the virtual machine holds now. */
    static PrefixContents in(BpfMap map) {
        return ((BpfMap.InMemory) map).prefixes() instanceof PrefixContents contents ? contents
            : new PrefixContents(map.def(), PrefixTable.EMPTY);
    }

    /** Makes these the contents of a map of the virtual machine. */
    public void fill(BpfMap map) {
        ((BpfMap.InMemory) map).fill(this);
    }

    /** Why entries cannot be written or taken out one by one. */
    public static String whyFixed(MapDef map) {
        return "prefix map '" + map.name() + "' takes its contents whole, as a set of prefixes, and not entry by entry";
    }

    @Override
    public int valueOf(long high, long low) {
        return table.valueOf(new IpAddress(high, low));
    }

    @Override
    public byte @Nullable [] lookup(byte[] key) {
        return table.entryOf(IpAddress.of(def.requireSize("key", key, def.keySize()))).map(PrefixContents::value)
            .orElse(null);
    }

    @Override
    public int update(byte[] key, byte[] value) {
        return UNSUPPORTED;
    }

    @Override
    public int delete(byte[] key) {
        return UNSUPPORTED;
    }

    @Override
    public int add(byte[] value) {
        return UNSUPPORTED;
    }

    @Override
    public int size() {
        return table.size();
    }

    @Override
    public void clear() {
        throw new BpfException(whyFixed(def));
    }

    /** It ends a run of addresses with one value, which may take it some 250 entries past the limit. */
    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        int[] visited = {0};
        int step = cursor;
        for (; step < table.steps() && visited[0] < limit; step++) {
            table.entriesOfStep(step, entry -> {
                visitor.accept(entry.prefix().address().mappedBytes(), value(entry));
                visited[0]++;
            });
        }
        return step < table.steps() ? step : -1;
    }

    private static byte[] value(PrefixTable.Entry entry) {
        return ByteBuffer.allocate(MapDef.PREFIX_VALUE_SIZE).order(ByteOrder.LITTLE_ENDIAN).putInt(entry.value())
            .putInt(entry.prefix().length()).array();
    }
}
