package org.oko.firewall.core.stage;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.firewall.core.policy.Orderings;

/** Gives rules falling priorities with gaps, and keeps as many as it can from before, so that an edit moves few. */
final class Priorities {
    /** Both are outside the range that rules get. */
    static final int CEILING = 29_990;
    static final int FLOOR = 10;

    private Priorities() {
    }

    static Map<String, Integer> assign(List<String> names, Map<String, Integer> previous) {
        // Depths rise where priorities fall.
        int[] depths = names.stream().mapToInt(name -> previous.getOrDefault(name, CEILING))
            .map(priority -> priority > FLOOR && priority < CEILING ? CEILING - priority : -1).toArray();
        BitSet kept = Orderings.longestRising(depths);
        int from = kept.nextClearBit(0);
        while (from < depths.length) {
            int to = kept.nextSetBit(from) < 0 ? depths.length : kept.nextSetBit(from);
            for (int reach = 1; !spread(depths, from, to, reach == 1 ? 1 : 2); reach *= 2) {
                // No room: take in neighbours, and leave gaps this time so that the next edit here is cheap.
                from = Math.max(0, from - reach);
                to = to + reach >= depths.length || kept.nextSetBit(to + reach) < 0 ? depths.length
                    : kept.nextSetBit(to + reach);
            }
            from = kept.nextClearBit(to);
        }
        Map<String, Integer> priorities = new HashMap<>();
        for (int at = 0; at < depths.length; at++) {
            priorities.put(names.get(at), CEILING - depths[at]);
        }
        return priorities;
    }

    private static boolean spread(int[] depths, int from, int to, int leastGap) {
        int above = from == 0 ? 0 : depths[from - 1];
        int room = (to == depths.length ? CEILING - FLOOR : depths[to]) - above;
        int gaps = to - from + 1;
        if (room < gaps * leastGap) {
            return false;
        }
        for (int at = from; at < to; at++) {
            depths[at] = above + (int) ((long) room * (at - from + 1) / gaps);
        }
        return true;
    }
}
