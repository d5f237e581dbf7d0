package org.oko.plugin.northbound.inspect;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.pipeline.MapEntry;
import org.oko.plugin.northbound.model.MapText;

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
        for (MapEntry entry : entries) {
            if ((long) (size + 1) * entrySize > maxBytes) {
                overflowed = true;
                return;
            }
            if (size % entriesPerChunk == 0) {
                chunks.add(new byte[entriesPerChunk * entrySize]);
            }
            ByteBuffer.wrap(chunks.getLast(), offset(size++), entrySize).put(entry.key()).put(entry.value());
        }
    }

    List<MapText.Shown> page(int from, int to) {
        return text.show(IntStream.range(from, to).mapToObj(index -> {
            byte[] chunk = chunks.get(index / entriesPerChunk);
            int start = offset(index);
            return new MapEntry(Arrays.copyOfRange(chunk, start, start + keySize),
                Arrays.copyOfRange(chunk, start + keySize, start + entrySize));
        }).toList());
    }

    private int offset(int index) {
        return index % entriesPerChunk * entrySize;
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
