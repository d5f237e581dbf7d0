package org.oko.firewall.core.policy;

import java.util.List;
import org.eclipse.jdt.annotation.Nullable;

/** One rule, with its address sets resolved. It matches a packet that is in any of its boxes. */
public record Ace(String name, boolean accepts, @Nullable String zone, @Nullable Long ingressPort, List<Box> boxes) {
    public Ace {
        boxes = List.copyOf(boxes);
    }
}
