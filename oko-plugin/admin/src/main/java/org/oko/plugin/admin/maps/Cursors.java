package org.oko.plugin.admin.maps;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The dumps that are being read page by page. Room is made at the cost of the owner that holds the most, so that one
 * tenant's dumps end only its own cursors.
 */
final class Cursors<T> {
    private record Held<T>(String owner, T dump, long bytes, long turn) {
    }

    private final long maxBytes;
    private final Cache<String, Held<T>> held;
    private long turns;

    Cursors(long maxBytes, Duration life) {
        this.maxBytes = maxBytes;
        held = CacheBuilder.newBuilder().expireAfterAccess(life).build();
    }

    Optional<T> find(String id) {
        return Optional.ofNullable(held.getIfPresent(id)).map(Held::dump);
    }

    synchronized void keep(String id, String owner, T dump, long bytes) {
        held.put(id, new Held<>(owner, dump, bytes, turns++));
        while (true) {
            Map<String, Long> byOwner = held.asMap().values().stream()
                .collect(Collectors.toMap(Held::owner, Held::bytes, Long::sum));
            if (byOwner.values().stream().mapToLong(Long::longValue).sum() <= maxBytes) {
                return;
            }
            String greatest = Collections.max(byOwner.entrySet(), Map.Entry.comparingByValue()).getKey();
            held.asMap().entrySet().stream().filter(one -> one.getValue().owner().equals(greatest))
                .min(Comparator.comparingLong(one -> one.getValue().turn()))
                .ifPresent(oldest -> held.invalidate(oldest.getKey()));
        }
    }

    /** Frees the dumps whose cursors have expired. */
    void tidy() {
        held.cleanUp();
    }
}
