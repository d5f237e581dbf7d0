package org.oko.pipeline;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;

/** Checks entries that a {@link ProgramInstance} is to have. The messages go after the map's name. */
public final class ConfiguredEntries {
    private ConfiguredEntries() {
    }

    public static void requireTakenBy(MapDef map) {
        if (map.type().isSketch() || map.type() == MapType.QUEUE) {
            throw new IllegalArgumentException("a " + map.type().label() + " map takes no configured entries");
        }
    }

    public static void requireRoom(MapDef map, List<MapEntry> entries) {
        for (MapEntry entry : map.type() == MapType.ARRAY ? entries : List.<MapEntry>of()) {
            long index = ByteBuffer.wrap(Arrays.copyOf(entry.key(), Long.BYTES)).order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
            if (Long.compareUnsigned(index, map.maxEntries()) >= 0) {
                throw new IllegalArgumentException(
                    "has the keys 0 to " + (map.maxEntries() - 1) + ", not " + Long.toUnsignedString(index));
            }
        }
        if (entries.size() > map.maxEntries()) {
            throw new IllegalArgumentException("has room for " + map.maxEntries() + " entries, not " + entries.size());
        }
    }
}
