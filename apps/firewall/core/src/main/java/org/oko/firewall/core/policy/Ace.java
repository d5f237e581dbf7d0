package org.oko.firewall.core.policy;

import java.util.List;
import org.eclipse.jdt.annotation.Nullable;

/**
 * One rule. It matches a packet that is in any of its boxes, has its traits, and whose ends are in its sets. At an end
 * that has a set, a box holds every address of its IP version.
 */
public record Ace(String name, Handling handling, @Nullable String zone, @Nullable Long ingressPort, List<Box> boxes,
        Ends ends, Traits traits) {
    public Ace {
        boxes = List.copyOf(boxes);
    }

    public boolean accepts() {
        return handling.accepts();
    }

    /** Whether it asks what a connection's addresses and ports do not tell. */
    public boolean looksAtThePacket() {
        return ingressPort != null || !traits.isAny();
    }

    /** A packet must have one of these. */
    public List<Traits> askedTraits() {
        return handling.untracked() ? List.of(traits) : traits.askedOfAnySegment();
    }

    /** Whether a packet could fit both rules, sets, traits and ingress ports aside. */
    boolean overlaps(Ace other) {
        for (Box box : boxes) {
            for (Box otherBox : other.boxes) {
                if (box.overlaps(otherBox)) {
                    return zone == null || other.zone == null || zone.equals(other.zone);
                }
            }
        }
        return false;
    }
}
