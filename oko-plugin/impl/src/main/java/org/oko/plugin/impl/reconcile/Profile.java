package org.oko.plugin.impl.reconcile;

import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Capabilities.Feature;

/**
 * What the reconciler must know about one switch.
 *
 * @param capabilities with the rule budget of an empty switch
 * @param maxBatch the most bytes in an atomic batch
 * @param stateId changes when the switch loses its map contents but may have kept its rules
 */
public record Profile(Capabilities capabilities, long maxBatch, long stateId) {
    public static final Profile UPSTREAM = new Profile(Capabilities.UPSTREAM, 0, 0);

    /** The fixed bytes of a dialect dump of one map. */
    private static final int DUMP_OVERHEAD = 20 + 16;

    public boolean has(Feature feature) {
        return capabilities.has(feature);
    }

    public boolean hasRuleBudget() {
        return capabilities.ruleBudget() != Integer.MAX_VALUE;
    }

    /** Why this map cannot be dumped here, or empty if it can. */
    public String whyNoDump(MapDef map) {
        boolean large = has(Feature.LARGE_DUMPS);
        if (map.type() == MapType.BLOOM_FILTER || map.type() == MapType.COUNT_MIN
                || map.type() == MapType.ARRAY && !large) {
            return "this switch cannot dump a map of type " + map.type().label();
        }
        long bytes = DUMP_OVERHEAD + (long) map.maxEntries() * (map.keySize() + map.valueSize());
        return large || bytes <= capabilities.maxDumpBytes() ? "" : "its dump could take " + bytes
            + " bytes, and more than " + capabilities.maxDumpBytes() + " would corrupt this switch's channel";
    }

    /** Whether keys can be taken out. An array's entry is zeroed instead, which any switch can do. */
    boolean canRemoveKeys(MapDef map) {
        return map.type() == MapType.ARRAY
            || has(Feature.MAP_LOOKUP_DELETE) && (map.type() == MapType.HASH || map.type() == MapType.EXPIRING_HASH);
    }
}
