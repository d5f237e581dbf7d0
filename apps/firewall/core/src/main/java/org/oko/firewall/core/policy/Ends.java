package org.oko.firewall.core.policy;

import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;

/** The sets that a packet's source and destination must be in. Null asks nothing of that end. */
public record Ends(@Nullable SetName source, @Nullable SetName destination) {
    public static final Ends ANY = new Ends(null, null);

    public boolean isAny() {
        return source == null && destination == null;
    }

    /** What the answers fit. */
    public Ends mirrored() {
        return new Ends(destination, source);
    }

    public Stream<SetName> sets() {
        return Stream.of(source, destination).filter(Objects::nonNull);
    }
}
