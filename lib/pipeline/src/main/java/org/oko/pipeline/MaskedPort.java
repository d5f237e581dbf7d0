package org.oko.pipeline;

import java.util.ArrayList;
import java.util.List;

/** An aligned block of transport ports, which one rule can match. */
public record MaskedPort(int value, int mask) {
    public static final MaskedPort ANY = new MaskedPort(0, 0);

    /** Returns the fewest blocks that cover a range, both ends included. */
    public static List<MaskedPort> covering(int first, int last) {
        if (first < 0 || last > 0xffff || first > last) {
            throw new IllegalArgumentException(first + "-" + last + " is no range of ports");
        }
        List<MaskedPort> blocks = new ArrayList<>();
        int port = first;
        while (port <= last) {
            int size = Math.min(Integer.lowestOneBit(port | 0x10000), Integer.highestOneBit(last - port + 1));
            blocks.add(new MaskedPort(port, -size & 0xffff));
            port += size;
        }
        return blocks;
    }
}
