package org.oko.firewall.core.policy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.eclipse.jdt.annotation.Nullable;

/** The changes between two policies, one line each: {@code +} added, {@code -} removed, {@code ~} changed. */
public final class PolicyDiff {
    /** Of the prefixes that one set gains or loses, the rest are only counted. */
    private static final int MAX_PREFIX_LINES = 1000;

    private final List<String> lines = new ArrayList<>();

    private PolicyDiff() {
    }

    public static List<String> between(@Nullable PolicyDocument from, PolicyDocument to) {
        PolicyDiff diff = new PolicyDiff();
        diff.members("", from == null ? MissingNode.getInstance() : from.json(), to.json());
        return List.copyOf(diff.lines);
    }

    private void members(String path, JsonNode from, JsonNode to) {
        Set<String> names = new TreeSet<>();
        from.fieldNames().forEachRemaining(names::add);
        to.fieldNames().forEachRemaining(names::add);
        names.forEach(name -> compare(path.isEmpty() ? name : path + "/" + name, from.path(name), to.path(name)));
    }

    private void compare(String path, JsonNode from, JsonNode to) {
        if (from.isContainerNode() && from.equals(to)) {
            return;
        }
        if (from.size() + to.size() > MAX_PREFIX_LINES && path.startsWith("address-set=")
                && path.endsWith("/prefix")) {
            prefixes("- " + path, from, byKey(to).keySet());
            prefixes("+ " + path, to, byKey(from).keySet());
        } else if (from.isArray() || to.isArray()) {
            lists(path, byKey(from), byKey(to));
        } else if (!from.isEmpty() || !to.isEmpty() || from.isObject() && to.isObject()) {
            members(path, from, to);
        } else if (from.isMissingNode()) {
            lines.add("+ " + path + ": " + to);
        } else if (to.isMissingNode()) {
            lines.add("- " + path + ": " + from);
        } else if (!from.asText().equals(to.asText())) {
            lines.add("~ " + path + ": " + from + " -> " + to);
        }
    }

    private void lists(String path, Map<String, JsonNode> from, Map<String, JsonNode> to) {
        Map<String, Integer> oldPlaces = new HashMap<>();
        from.forEach((key, element) -> {
            oldPlaces.put(key, oldPlaces.size());
            if (!to.containsKey(key) && isLarge(element)) {
                members(path + "=" + key, element, MissingNode.getInstance());
            } else if (!to.containsKey(key)) {
                lines.add("- " + path + ": " + element);
            }
        });
        List<String> keys = List.copyOf(to.keySet());
        BitSet unmoved = Orderings.longestRising(
            keys.stream().mapToInt(key -> oldPlaces.getOrDefault(key, -1)).toArray());
        for (int at = 0; at < keys.size(); at++) {
            String key = keys.get(at);
            String place = at == 0 ? "first" : "after " + keys.get(at - 1);
            if (!from.containsKey(key) && isLarge(to.get(key))) {
                members(path + "=" + key, MissingNode.getInstance(), to.get(key));
                continue;
            }
            if (!from.containsKey(key)) {
                lines.add("+ " + path + (path.equals("aces/ace") ? " (" + place + ")" : "") + ": " + to.get(key));
                continue;
            }
            if (!unmoved.get(at)) {
                lines.add("~ " + path + "=" + key + ": now " + place);
            }
            members(path + "=" + key, from.get(key), to.get(key));
        }
    }

    private void prefixes(String start, JsonNode list, Set<String> except) {
        List<JsonNode> changed = byKey(list).values().stream().filter(each -> !except.contains(each.asText())).toList();
        changed.stream().limit(MAX_PREFIX_LINES).forEach(prefix -> lines.add(start + ": " + prefix));
        if (changed.size() > MAX_PREFIX_LINES) {
            lines.add(start + ": " + (changed.size() - MAX_PREFIX_LINES) + " more");
        }
    }

    private static boolean isLarge(JsonNode entry) {
        return entry.path("prefix").size() > MAX_PREFIX_LINES;
    }

    private static Map<String, JsonNode> byKey(JsonNode list) {
        Map<String, JsonNode> elements = new LinkedHashMap<>();
        list.forEach(element -> elements.put((element.isObject() ? element.path("name") : element).asText(), element));
        return elements;
    }
}
