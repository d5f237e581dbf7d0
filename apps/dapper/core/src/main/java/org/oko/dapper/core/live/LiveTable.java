package org.oko.dapper.core.live;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Opening;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.FlowPage;
import org.oko.dapper.core.query.Overview;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Sort;

/**
 * The flows in memory. What pages sort and filter by is copied into dense arrays: a pass over one of those is so quick
 * that no index has to be kept in order as records arrive.
 */
final class LiveTable {
    private static final Sort[] SORTS = Sort.values();
    private static final Limit[] LIMITS = Limit.values();
    private static final int LIMIT_MASK = 3;
    private static final int SLOW = 4;
    private static final int CLOSED = 8;
    private static final int UNOPENED = 16;
    private static final int SECONDARY = 32;
    private static final int TAGS = 64;

    private final Map<Long, LiveFlow> byId = new HashMap<>();
    private final List<LiveFlow> rows = new ArrayList<>();
    private final long[][] keys = new long[SORTS.length][16];
    private long[] ids = new long[16];
    private byte[] tags = new byte[16];
    private final int[] countByTag = new int[TAGS];

    @Nullable LiveFlow get(long id) {
        return byId.get(id);
    }

    /** A removal moves the last row into the gap, so walk this backwards to remove on the way. */
    List<LiveFlow> rows() {
        return Collections.unmodifiableList(rows);
    }

    void add(LiveFlow row) {
        row.slot = rows.size();
        if (row.slot == ids.length) {
            ids = Arrays.copyOf(ids, 2 * row.slot);
            tags = Arrays.copyOf(tags, ids.length);
            Arrays.setAll(keys, sort -> Arrays.copyOf(keys[sort], ids.length));
        }
        rows.add(row);
        byId.put(row.flow.id(), row);
        ids[row.slot] = row.flow.id();
        tags[row.slot] = 0;
        countByTag[0]++;
    }

    /** Call after each change of a flow, and after adding it. */
    Summary refresh(LiveFlow row) {
        Summary summary = row.summary();
        for (Sort sort : SORTS) {
            keys[sort.ordinal()][row.slot] = sort.key(summary);
        }
        countByTag[tags[row.slot]]--;
        tags[row.slot] = (byte) (summary.verdict().limit().ordinal() | (summary.slow() ? SLOW : 0)
            | (summary.live() ? 0 : CLOSED) | (summary.figures().opening() == Opening.OPEN ? 0 : UNOPENED)
            | (row.secondary ? SECONDARY : 0));
        countByTag[tags[row.slot]]++;
        return summary;
    }

    /** Whose fault it is that the flow is slow, or null if it is not. */
    @Nullable Limit blame(LiveFlow row) {
        return (tags[row.slot] & SLOW) == 0 ? null : LIMITS[tags[row.slot] & LIMIT_MASK];
    }

    void remove(LiveFlow row) {
        byId.remove(row.flow.id());
        countByTag[tags[row.slot]]--;
        LiveFlow moved = rows.removeLast();
        if (moved != row) {
            for (long[] column : keys) {
                column[row.slot] = column[moved.slot];
            }
            ids[row.slot] = ids[moved.slot];
            tags[row.slot] = tags[moved.slot];
            moved.slot = row.slot;
            rows.set(row.slot, moved);
        }
    }

    Overview overview() {
        return new Overview(Arrays.stream(countByTag, 0, CLOSED).sum(), slow(Limit.SENDER), slow(Limit.NETWORK),
            slow(Limit.RECEIVER), slow(Limit.UNKNOWN), Arrays.stream(countByTag, UNOPENED, SECONDARY).sum(),
            page(Overview.SLOWEST));
    }

    int slow(Limit limit) {
        return countByTag[limit.ordinal() | SLOW] + countByTag[limit.ordinal() | SLOW | UNOPENED];
    }

    FlowPage page(Query query) {
        long[] column = keys[query.sort().ordinal()];
        long sign = query.ascending() ? -1 : 1;
        Comparator<Integer> worstFirst = (a, b) -> column[a] != column[b]
            ? Long.compare(sign * column[a], sign * column[b]) : Long.compare(ids[b], ids[a]);
        PriorityQueue<Integer> best = new PriorityQueue<>(worstFirst);
        long wantedTags = wantedTags(query.filter());
        boolean byEnds = query.filter().restrictsEnds();
        long worstKey = Long.MIN_VALUE;
        long worstId = 0;
        int total = 0;
        int size = rows.size();
        // Rows lie roughly in the order of their arrival. In that order each would displace an earlier one, so a
        // stride near the golden section, prime to the size, mixes them.
        int stride = strideFor(size);
        for (int step = 0, slot = 0; step < size; step++, slot += stride - (slot + stride >= size ? size : 0)) {
            if ((wantedTags >> tags[slot] & 1) == 0 || byEnds && !query.filter().matches(rows.get(slot).flow.ends())) {
                continue;
            }
            total++;
            long key = sign * column[slot];
            if (key > worstKey || key == worstKey && ids[slot] < worstId) {
                best.add(slot);
                if (best.size() > query.count()) {
                    best.poll();
                    worstKey = sign * column[best.element()];
                    worstId = ids[best.element()];
                }
            }
        }
        return new FlowPage(
            best.stream().sorted(worstFirst.reversed()).map(slot -> rows.get(slot).summary()).toList(),
            total, false);
    }

    private static int strideFor(int size) {
        int stride = Math.max(1, (int) (size * 0.618));
        while (BigInteger.valueOf(stride).gcd(BigInteger.valueOf(size)).intValue() > 1) {
            stride--;
        }
        return stride;
    }

    /** The flows that match, in no order. */
    List<Summary> select(Filter filter) {
        long wantedTags = wantedTags(filter);
        return rows.stream().filter(row -> (wantedTags >> tags[row.slot] & 1) != 0 && filter.matches(row.flow.ends()))
            .map(LiveFlow::summary).toList();
    }

    /** A bit for each tag that the filter lets through. */
    private static long wantedTags(Filter filter) {
        long wanted = 0;
        for (int tag = 0; tag < TAGS; tag++) {
            wanted |= filter.matches(LIMITS[tag & LIMIT_MASK], (tag & SLOW) != 0, (tag & UNOPENED) != 0)
                && filter.admits((tag & SECONDARY) != 0) ? 1L << tag : 0;
        }
        return wanted;
    }
}
