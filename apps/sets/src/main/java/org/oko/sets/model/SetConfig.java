package org.oko.sets.model;

import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.list.AddressList;

/** One set as the user defined it. */
public record SetConfig(String name, List<String> prefix, List<String> neverBlock, @Nullable Stored uploaded,
        @Nullable Feed feed) {
    public static final int MAX_LISTED = 10_000;

    public SetConfig {
        prefix = checked(name, "prefix", prefix);
        neverBlock = checked(name, "never-block", neverBlock);
        if (feed != null) {
            try {
                feed.check();
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("set '" + name + "', feed: " + e.getMessage(), e);
            }
        }
    }

    private static List<String> checked(String name, String leaf, List<String> entries) {
        String place = "set '" + name + "', " + leaf + ": ";
        if (entries.size() > MAX_LISTED) {
            throw new IllegalArgumentException(place + "config lists at most " + MAX_LISTED + " entries, not "
                + entries.size() + "; larger lists go through upload-set");
        }
        try {
            AddressList.of(entries);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(place + e.getMessage(), e);
        }
        return entries.stream().sorted().toList();
    }

    /** Where its addresses come from, without any secret. */
    public List<String> origins() {
        return Stream.of(prefix.isEmpty() ? "" : "config", uploaded == null ? "" : "upload",
            feed == null ? "" : feed.toString()).filter(origin -> !origin.isEmpty()).toList();
    }
}
