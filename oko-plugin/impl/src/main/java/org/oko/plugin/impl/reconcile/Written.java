package org.oko.plugin.impl.reconcile;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.pipeline.MapEntry;

/**
 * The configured entries that one map holds, as far as the controller knows. A map also holds what programs and
 * operators put there, so only this tells which keys to take out when the config changes.
 *
 * @param digest what the map's note on the switch says while this is true
 * @param valuesKnown false if a value may differ, or an entry may be missing
 */
public record Written(long digest, Map<ByteBuffer, MapEntry> entries, boolean valuesKnown) {
    static final Written NOTHING = new Written(0, Map.of(), true);

    /**
     * A switch with stale verdicts can crash on any FLOW_MOD, so there the digest leaves out the values, and changing
     * one needs no new note.
     */
    static Written of(List<MapEntry> configured, Profile profile) {
        Map<ByteBuffer, MapEntry> entries = new LinkedHashMap<>();
        configured.forEach(entry -> entries.put(identity(entry), entry));
        long sum = profile.stateId();
        for (MapEntry entry : entries.values()) {
            sum += profile.capabilities().staleVerdicts() ? Digests.of(identity(entry).array(), 0)
                : Digests.of(entry.key(), entry.value());
        }
        // Even digests mean complete, and odd ones that writing has begun.
        return entries.isEmpty() ? NOTHING : new Written((sum | 2) & Cookie.DIGEST_MASK & ~1L, entries, true);
    }

    /** A map without keys, such as a Bloom filter, knows an entry by its value. */
    public static ByteBuffer identity(MapEntry entry) {
        return ByteBuffer.wrap(entry.key().length == 0 ? entry.value() : entry.key());
    }

    public Written withUnknownValues() {
        return new Written(digest, entries, false);
    }

    /** What the map may hold at any point on the way from an earlier state to this one. */
    Written comingFrom(Written earlier) {
        Map<ByteBuffer, MapEntry> both = new HashMap<>(earlier.entries);
        both.putAll(entries);
        return new Written(digest == earlier.digest ? digest : unfinishedDigest(), both, false);
    }

    long unfinishedDigest() {
        return digest | 1;
    }

    Set<ByteBuffer> keysNotIn(Written other) {
        return entries.keySet().stream().filter(key -> !other.entries.containsKey(key)).collect(Collectors.toSet());
    }

    List<MapEntry> entriesMissingFrom(Written other) {
        return entries.entrySet().stream()
            .filter(entry -> !other.valuesKnown || !entry.getValue().equals(other.entries.get(entry.getKey())))
            .map(Map.Entry::getValue).toList();
    }
}
