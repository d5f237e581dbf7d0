package org.oko.sets.model;

import java.util.List;
import org.oko.packet.PrefixSet;

/** A set's next contents, and how they differ from the last. Each pass over a million prefixes counts. */
public record Revision(PrefixSet next, PrefixSet added, PrefixSet removed) {
    public static Revision between(PrefixSet before, PrefixSet next) {
        PrefixSet difference = before.xor(next);
        PrefixSet removed = before.isEmpty() ? before : difference.intersection(before);
        return new Revision(next, difference.without(removed), removed);
    }

    /** What goes leaves first, and then what comes joins. */
    public static Revision changing(PrefixSet before, PrefixSet going, PrefixSet coming) {
        PrefixSet present = before.intersection(going.union(coming));
        PrefixSet added = coming.without(present);
        PrefixSet removed = present.without(coming);
        return new Revision(before.xor(added.union(removed)), added, removed);
    }

    /** The addresses that were added or removed. */
    public PrefixSet difference() {
        return added.union(removed);
    }

    public Change report(List<String> warnings) {
        return new Change(next.size(), added.size(), removed.size(), warnings);
    }
}
