package org.oko.firewall.core.policy;

import java.util.List;
import org.eclipse.jdt.annotation.Nullable;

/**
 * One rule. It matches a packet that is in any of its boxes and whose ends are in its sets. At an end that has a set,
 * a box holds every address of its IP version.
 */
public record Ace(String name, boolean accepts, @Nullable String zone, @Nullable Long ingressPort, List<Box> boxes,
        Ends ends) {
    public Ace {
        boxes = List.copyOf(boxes);
    }

    /** Whether a packet could fit both rules, sets and ingress ports aside. */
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
