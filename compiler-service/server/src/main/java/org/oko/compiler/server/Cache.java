package org.oko.compiler.server;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Answers by the hash of their input. Past its size it forgets the least recently used. */
final class Cache {
    /** What an entry takes beside its answer. */
    private static final int OVERHEAD = 200;

    private final Map<String, byte[]> answers = new LinkedHashMap<>(16, 0.75f, true);
    private final long capacity;
    private long bytes;

    Cache(long capacity) {
        this.capacity = capacity;
    }

    synchronized Optional<byte[]> get(String key) {
        return Optional.ofNullable(answers.get(key));
    }

    synchronized void put(String key, byte[] answer) {
        if (answers.putIfAbsent(key, answer) == null) {
            bytes += answer.length + OVERHEAD;
        }
        var oldestFirst = answers.values().iterator();
        while (bytes > capacity) {
            bytes -= oldestFirst.next().length + OVERHEAD;
            oldestFirst.remove();
        }
    }

    synchronized long bytes() {
        return bytes;
    }
}
