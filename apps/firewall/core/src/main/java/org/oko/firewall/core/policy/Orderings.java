package org.oko.firewall.core.policy;

import java.util.BitSet;

/** Finds which rules kept their order through an edit. */
public final class Orderings {
    private Orderings() {
    }

    /** The positions of a longest strictly rising run, not necessarily contiguous. Negative values are in none. */
    public static BitSet longestRising(int[] values) {
        int[] tails = new int[values.length];
        int[] before = new int[values.length];
        int length = 0;
        for (int at = 0; at < values.length; at++) {
            if (values[at] < 0) {
                continue;
            }
            int low = 0;
            int high = length;
            while (low < high) {
                int middle = (low + high) >>> 1;
                if (values[tails[middle]] < values[at]) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            before[at] = low == 0 ? -1 : tails[low - 1];
            tails[low] = at;
            length = Math.max(length, low + 1);
        }
        BitSet run = new BitSet();
        for (int at = length == 0 ? -1 : tails[length - 1]; at >= 0; at = before[at]) {
            run.set(at);
        }
        return run;
    }
}
