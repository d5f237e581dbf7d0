package org.oko.sets.store;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.PrefixSet;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.api.BulkStore;
import org.oko.sets.model.Revision;
import org.oko.sets.model.Stored;

/** Reads and writes addresses in the bulk store. What someone still holds is not read twice. Methods block. */
public final class SetStore {
    public static final int MAX_PREFIXES = 1 << 21;
    public static final int MAX_TOTAL = 4 * MAX_PREFIXES;

    /** A difference that has grown past this part of its base makes a new base. */
    private static final int FOLD = 4;

    private final BulkStore bulk;
    private final Cache<String, PrefixSet> bases = CacheBuilder.newBuilder().weakValues().build();
    private final Cache<Stored, Loaded> loaded = CacheBuilder.newBuilder().weakValues().build();
    private volatile long total;

    /** Stored addresses in memory, with the base that the next change is measured from. */
    public record Loaded(Stored stored, PrefixSet base, PrefixSet difference, PrefixSet prefixes) {
        public static PrefixSet prefixesOf(Optional<Loaded> loaded) {
            return loaded.map(Loaded::prefixes).orElse(PrefixSet.EMPTY);
        }
    }

    public SetStore(BulkStore bulk) {
        this.bulk = bulk;
    }

    public Optional<Loaded> load(@Nullable Stored stored) {
        if (stored == null) {
            return Optional.empty();
        }
        Loaded known = loaded.getIfPresent(stored);
        if (known != null) {
            return Optional.of(known);
        }
        PrefixSet base = Optional.ofNullable(bases.getIfPresent(stored.base())).orElseGet(() -> read(stored.base()));
        PrefixSet difference = Optional.ofNullable(stored.difference()).map(this::read).orElse(PrefixSet.EMPTY);
        return Optional.of(remember(stored, base, difference, difference.isEmpty() ? base : base.xor(difference)));
    }

    /** As {@link #load}, for a caller that is about to replace them: contents that are lost count as none. */
    public Optional<Loaded> loadToReplace(@Nullable Stored stored) {
        try {
            return load(stored);
        } catch (NoSuchElementException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** Stores addresses that replace earlier ones, and gives those back if nothing differs. */
    public Loaded save(Optional<Loaded> earlier, PrefixSet next) {
        return save(earlier, Revision.between(Loaded.prefixesOf(earlier), next));
    }

    /** The same, for a revision of those very addresses. */
    public Loaded save(Optional<Loaded> earlier, Revision revision) {
        PrefixSet next = revision.next();
        checkSize(next, next.size() - Loaded.prefixesOf(earlier).size());
        if (earlier.isPresent()) {
            Loaded old = earlier.get();
            PrefixSet changed = revision.difference();
            if (changed.isEmpty()) {
                return old;
            }
            PrefixSet difference = old.difference.xor(changed);
            if (difference.size() < old.base.size() / FOLD) {
                return remember(new Stored(old.stored.base(), difference.isEmpty() ? null : write(difference)),
                    old.base, difference, next);
            }
        }
        return remember(new Stored(write(next), null), next, PrefixSet.EMPTY, next);
    }

    /** Takes note of how many prefixes all sets hold, which bounds the heap that they take. */
    void count(long prefixes) {
        total = prefixes;
    }

    private void checkSize(PrefixSet set, int growth) {
        if (set.size() > MAX_PREFIXES) {
            throw new IllegalArgumentException("a set holds at most " + MAX_PREFIXES + " prefixes, not " + set.size());
        }
        if (growth > 0 && total + growth > MAX_TOTAL) {
            throw new IllegalArgumentException("all sets together hold at most " + MAX_TOTAL + " prefixes, and this "
                + "would make " + (total + growth));
        }
    }

    private Loaded remember(Stored stored, PrefixSet base, PrefixSet difference, PrefixSet prefixes) {
        Loaded made = new Loaded(stored, base, difference, prefixes);
        bases.put(stored.base(), base);
        loaded.put(stored, made);
        return made;
    }

    private PrefixSet read(String id) {
        return PrefixSet.fromBytes(bulk.get(new BulkId(id)));
    }

    private String write(PrefixSet set) {
        return bulk.put(set.toBytes()).text();
    }
}
