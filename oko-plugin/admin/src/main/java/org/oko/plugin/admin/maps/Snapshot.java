package org.oko.plugin.admin.maps;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.pipeline.MapEntry;

/** One dump of a map, packed into chunks, so that a million entries cost their bytes and little more. */
final class Snapshot {
    private static final int CHUNK_BYTES = 64 << 10;

    private final String place;
    private final MapText text;
    private final int keySize;
    private final int entrySize;
    private final int entriesPerChunk;
    private final long maxBytes;
    private final List<byte[]> chunks = new ArrayList<>();
    private byte[] filling = new byte[0];
    private int filled;
    private int size;
    private boolean overflowed;

    Snapshot(String place, MapText text, long maxBytes) {
        this.place = place;
        this.text = text;
        this.maxBytes = maxBytes;
        keySize = text.key().size();
        entrySize = keySize + text.value().size();
        entriesPerChunk = Math.max(1, CHUNK_BYTES / entrySize);
    }

    void add(List<MapEntry> entries) {
        overflowed |= (long) (size + entries.size()) * entrySize > maxBytes;
        if (overflowed) {
            return;
        }
        for (MapEntry entry : entries) {
            if (filled == filling.length) {
                filling = new byte[entriesPerChunk * entrySize];
                filled = 0;
                chunks.add(filling);
            }
            System.arraycopy(entry.key(), 0, filling, filled, keySize);
            System.arraycopy(entry.value(), 0, filling, filled + keySize, entrySize - keySize);
            filled += entrySize;
        }
        size += entries.size();
    }

    List<MapText.Shown> page(int from, int to) {
        return text.show(IntStream.range(from, to).mapToObj(index -> {
            byte[] chunk = chunks.get(index / entriesPerChunk);
            int start = index % entriesPerChunk * entrySize;
            return new MapEntry(Arrays.copyOfRange(chunk, start, start + keySize),
                Arrays.copyOfRange(chunk, start + keySize, start + entrySize));
        }).toList());
    }

    String place() {
        return place;
    }

    int size() {
        return size;
    }

    int fieldsPerEntry() {
        return text.key().fields().size() + text.value().fields().size();
    }

    int entrySize() {
        return entrySize;
    }

    int bytes() {
        return chunks.size() * entriesPerChunk * entrySize;
    }

    boolean overflowed() {
        return overflowed;
    }
}
