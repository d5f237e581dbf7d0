package org.oko.firewall.core.policy;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.oko.packet.IpPrefix;

/** The boxes of some rules by their prefixes, so that a search does not grow with the number of rules. */
final class BoxIndex {
    /** A box, with its rule and that rule's place in the policy. */
    record Entry(int place, Ace ace, Box box) {
    }

    private final Map<IpPrefix, Map<IpPrefix, List<Entry>>> byDestination = new HashMap<>();
    private final BitSet sourceLengths = new BitSet();
    private final BitSet destinationLengths = new BitSet();

    void add(int place, Ace ace) {
        for (Box box : ace.boxes()) {
            byDestination.computeIfAbsent(box.destination(), key -> new HashMap<>())
                .computeIfAbsent(box.source(), key -> new ArrayList<>()).add(new Entry(place, ace, box));
            sourceLengths.set(box.source().length());
            destinationLengths.set(box.destination().length());
        }
    }

    /** Visits the boxes whose prefixes contain these two, in lists that are each in the policy's order. */
    void containing(IpPrefix source, IpPrefix destination, Consumer<List<Entry>> visitor) {
        for (int length = destinationLengths.previousSetBit(destination.length()); length >= 0;
                length = destinationLengths.previousSetBit(length - 1)) {
            Map<IpPrefix, List<Entry>> bySource = byDestination.get(new IpPrefix(destination.address(), length));
            if (bySource == null) {
                continue;
            }
            for (int bits = sourceLengths.previousSetBit(source.length()); bits >= 0;
                    bits = sourceLengths.previousSetBit(bits - 1)) {
                List<Entry> entries = bySource.get(new IpPrefix(source.address(), bits));
                if (entries != null) {
                    visitor.accept(entries);
                }
            }
        }
    }
}
