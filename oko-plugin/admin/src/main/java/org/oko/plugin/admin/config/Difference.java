package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What changes between two configs that are in the order of {@link Authorship#usersPart}. It shows no secret. */
final class Difference {
    private static final int SHOWN_LINES = 20;
    private static final int SHOWN_CHARACTERS = 400;
    private static final String HIDDEN = "(secret)";

    enum Kind { ADDED, REMOVED, CHANGED }

    /** The path is as in RESTCONF, without its escapes. */
    record Change(Kind kind, String path, String detail) {
    }

    private final Set<String> secrets;
    private final List<Change> changes = new ArrayList<>();

    private Difference(Set<String> secrets) {
        this.secrets = secrets;
    }

    /** Values among {@code secrets} are hidden as those that the model marks are. */
    static List<Change> between(Shape top, JsonNode before, JsonNode after, Set<String> secrets) {
        Difference difference = new Difference(secrets);
        difference.members(top, before, after, "");
        return difference.changes;
    }

    private void members(Shape shape, JsonNode before, JsonNode after, String path) {
        shape.children().forEach((name, child) -> node(child, before.path(name), after.path(name), path + name));
    }

    private void node(Shape shape, JsonNode before, JsonNode after, String path) {
        if (before.equals(after)) {
            return;
        }
        switch (shape.kind()) {
            case LIST -> entries(shape, before, after, path);
            case LEAF_LIST -> changes.add(new Change(kind(before, after), path,
                lines(values(shape, before), values(shape, after))));
            case CONTAINER, LEAF -> {
                boolean mapping = before.isObject() || after.isObject();
                if (mapping && (kind(before, after) == Kind.CHANGED || !shape.presence())) {
                    members(shape, before, after, path + "/");
                } else {
                    changes.add(new Change(kind(before, after), path, detail(shape, before, after)));
                }
            }
        }
    }

    private void entries(Shape list, JsonNode before, JsonNode after, String path) {
        Map<List<String>, JsonNode> old = list.byKey(before);
        Map<List<String>, JsonNode> wanted = list.byKey(after);
        List<String> previous = List.of();
        for (Map.Entry<List<String>, JsonNode> entry : wanted.entrySet()) {
            List<String> key = entry.getKey();
            if (!old.containsKey(key)) {
                String position = !list.userOrdered() ? ""
                    : previous.isEmpty() ? "first, " : "after " + String.join(",", previous) + ", ";
                changes.add(new Change(Kind.ADDED, path + "=" + String.join(",", key),
                    position + detail(list, MissingNode.getInstance(), entry.getValue())));
            } else if (!old.get(key).equals(entry.getValue())) {
                members(list, old.get(key), entry.getValue(), path + "=" + String.join(",", key) + "/");
            }
            previous = key;
        }
        old.keySet().stream().filter(key -> !wanted.containsKey(key))
            .forEach(key -> changes.add(new Change(Kind.REMOVED, path + "=" + String.join(",", key), "")));
        List<List<String>> was = old.keySet().stream().filter(wanted::containsKey).toList();
        List<List<String>> now = wanted.keySet().stream().filter(old::containsKey).toList();
        IntStream.range(0, was.size()).filter(index -> !was.get(index).equals(now.get(index))).findFirst()
            .ifPresent(index -> changes.add(new Change(Kind.CHANGED, path, "the order changes: "
                + String.join(",", now.get(index)) + " comes before " + String.join(",", was.get(index)))));
    }

    private static Kind kind(JsonNode before, JsonNode after) {
        return before.isMissingNode() ? Kind.ADDED : after.isMissingNode() ? Kind.REMOVED : Kind.CHANGED;
    }

    private String detail(Shape shape, JsonNode before, JsonNode after) {
        if (isSecret(shape, before) || isSecret(shape, after)) {
            return HIDDEN;
        }
        if (kind(before, after) != Kind.CHANGED) {
            return Ascii.truncate(show(shape, before.isMissingNode() ? after : before), SHOWN_CHARACTERS, "...");
        }
        if (shape.fileSuffix().isPresent() && isText(before) && isText(after)) {
            return lines(text(before).lines().toList(), text(after).lines().toList());
        }
        return Stream.of(before, after).map(value -> Ascii.truncate(show(shape, value), SHOWN_CHARACTERS, "..."))
            .collect(Collectors.joining(" -> "));
    }

    private boolean isSecret(Shape shape, JsonNode value) {
        return value.isValueNode() && !value.isBinary() && (shape.isSecret(value) || secrets.contains(value.asText()));
    }

    private String show(Shape shape, JsonNode value) {
        if (value.isObject()) {
            return value.propertyStream().filter(member -> !shape.keys().contains(member.getKey()))
                .map(member -> member.getKey() + ": " + show(shape.children().get(member.getKey()), member.getValue()))
                .collect(Collectors.joining(", ", "{", "}"));
        }
        if (value.isArray()) {
            return value.valueStream().limit(SHOWN_LINES)
                .map(entry -> (entry.isObject() ? String.join(",", shape.keyOf(entry)) + " " : "") + show(shape, entry))
                .collect(Collectors.joining(", ", "[", value.size() > SHOWN_LINES ? ", ...]" : "]"));
        }
        if (isSecret(shape, value)) {
            return HIDDEN;
        }
        if (value.isBinary() || shape.fileSuffix().isPresent()) {
            byte[] content = bytes(value);
            return "(" + content.length + " bytes, SHA-256 "
                + Hashing.sha256().hashBytes(content).toString().substring(0, 8) + ")";
        }
        return value.asText().chars().anyMatch(Character::isISOControl) ? value.toString() : value.asText();
    }

    private List<String> values(Shape list, JsonNode values) {
        return values.valueStream().map(value -> show(list, value)).toList();
    }

    /** The lines that go and those that come, each on a line of its own below the path. */
    private static String lines(List<String> before, List<String> after) {
        int same = 0;
        while (same < before.size() && same < after.size() && before.get(same).equals(after.get(same))) {
            same++;
        }
        Multiset<String> gone = LinkedHashMultiset.create(before.subList(same, before.size()));
        List<String> come = new ArrayList<>();
        for (String line : after.subList(same, after.size())) {
            if (!gone.remove(line)) {
                come.add(line);
            }
        }
        if (gone.isEmpty() && come.isEmpty()) {
            return "the same lines, in another order or with other line ends";
        }
        return side("- ", List.copyOf(gone)) + side("+ ", come);
    }

    private static String side(String sign, List<String> lines) {
        return lines.stream().limit(SHOWN_LINES)
            .map(line -> "\n" + sign + Ascii.truncate(line, SHOWN_CHARACTERS, "..."))
            .collect(Collectors.joining())
            + (lines.size() > SHOWN_LINES ? "\n" + sign + "and " + (lines.size() - SHOWN_LINES) + " more" : "");
    }

    private static boolean isText(JsonNode value) {
        byte[] content = bytes(value);
        return IntStream.range(0, content.length).noneMatch(index -> content[index] == 0);
    }

    private static String text(JsonNode value) {
        return new String(bytes(value), StandardCharsets.UTF_8);
    }

    private static byte[] bytes(JsonNode value) {
        return value instanceof BinaryNode binary ? binary.binaryValue()
            : value.asText().getBytes(StandardCharsets.UTF_8);
    }
}
