package org.oko.app;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.oko.packet.IpPrefix;

/** Finds the prefixes with host bits in config or input. They are accepted, though a typing mistake looks the same. */
public final class HostBits {
    private static final int SHOWN = 20;
    private static final int LONGEST_PREFIX = 50;

    private HostBits() {
    }

    /** A warning for each, with the name of its leaf, in a stable order. The last one counts those past twenty. */
    public static List<String> in(JsonNode tree) {
        SortedSet<String> found = new TreeSet<>();
        collect("", tree, found);
        List<String> warnings = new ArrayList<>(found.stream().limit(SHOWN).toList());
        if (found.size() > SHOWN) {
            warnings.add(found.size() - SHOWN + " more prefixes have host bits set");
        }
        return warnings;
    }

    private static void collect(String leaf, JsonNode node, SortedSet<String> found) {
        if (node.isObject()) {
            node.properties().forEach(member -> collect(member.getKey(), member.getValue(), found));
        } else if (node.isArray()) {
            node.forEach(element -> collect(leaf, element, found));
        } else if (node.isTextual() && node.textValue().length() <= LONGEST_PREFIX
                && node.textValue().indexOf('/') > 0) {
            warning(node.textValue()).ifPresent(warning -> found.add(leaf + ": " + warning));
        }
    }

    /** A URL or a remark may have a slash too. */
    private static Optional<String> warning(String text) {
        try {
            return IpPrefix.hostBitsWarning(text);
        } catch (IllegalArgumentException noPrefix) {
            return Optional.empty();
        }
    }
}
