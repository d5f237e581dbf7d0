package org.oko.plugin.impl.reconcile;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.Optional;
import org.oko.packet.PrefixTable;

/**
 * The bytes that give a prefix map new contents: their difference from the old ones, or all if that is shorter.
 *
 * @param written how many prefixes get a new value
 * @param deleted how many lose theirs, as far as the old contents are known
 */
record PrefixTransfer(boolean isDifference, byte[] bytes, int written, int deleted) {
    /** One set goes to hundreds of switches at once, which could not each have a copy of its megabytes. */
    private static final Cache<Digested, PrefixTransfer> UNDER_WAY = CacheBuilder.newBuilder().weakValues().build();

    private record Digested(long from, long to) { }

    static PrefixTransfer of(Optional<PrefixTable> held, PrefixTable wanted) {
        PrefixTable base = held.orElse(PrefixTable.EMPTY);
        return UNDER_WAY.asMap().computeIfAbsent(new Digested(base.digest(), wanted.digest()),
            key -> between(base, wanted));
    }

    private static PrefixTransfer between(PrefixTable base, PrefixTable wanted) {
        PrefixTable difference = wanted.xor(base);
        int deleted = base.isEmpty() ? 0
            : (int) difference.stream().filter(entry -> wanted.valueOf(entry.prefix().address()) == 0).count();
        boolean shorter = difference.steps() < wanted.steps();
        return new PrefixTransfer(shorter, (shorter ? difference : wanted).toBytes(), difference.size() - deleted,
            deleted);
    }
}
