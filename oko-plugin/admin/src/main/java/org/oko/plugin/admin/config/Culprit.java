package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Finds the place that a refusal is about. An app's check gives only words, so parts of the config are left out in
 * turn: what can go without changing those words is innocent, and what takes them with it is searched further.
 */
final class Culprit {
    /** When either runs out, the place found so far is given. */
    private static final int MAX_CHECKS = 400;
    private static final Duration MAX_TIME = Duration.ofSeconds(30);

    /** What becomes of the refusal without some part. */
    private enum Without { SAME, OTHER, NONE }

    /** A part that cannot go without changing the refusal. */
    private record Suspect(String step, Shape shape, JsonNode value, Without result) {
    }

    private final ObjectNode config;
    private final String refusal;
    private final Function<ObjectNode, Optional<String>> check;
    private final long start = System.nanoTime();
    private int checks;

    private Culprit(ObjectNode config, String refusal, Function<ObjectNode, Optional<String>> check) {
        this.config = config;
        this.refusal = refusal;
        this.check = check;
    }

    /** A JSON pointer into the config. The check gives its refusal, if it has one. */
    static String find(Shape top, ObjectNode config, String refusal, Function<ObjectNode, Optional<String>> check) {
        Culprit search = new Culprit(config.deepCopy(), refusal, check);
        return search.below(top, search.config);
    }

    private String below(Shape shape, JsonNode node) {
        List<Suspect> suspects = new ArrayList<>();
        if (node instanceof ObjectNode members) {
            tryMembers(shape, members, suspects);
        } else if (node instanceof ArrayNode entries && shape.kind() != Shape.Kind.LEAF) {
            new Entries(shape, entries, suspects).halve(0, entries.size());
        }
        List<Suspect> cures = suspects.stream().filter(suspect -> suspect.result() == Without.NONE).toList();
        List<Suspect> likely = cures.isEmpty() ? suspects : cures;
        // Of entries that clash the later one is blamed, and of members that clash their parent.
        if (exhausted() || likely.isEmpty() || likely.size() > 1 && node.isObject()) {
            return "";
        }
        Suspect culprit = likely.getLast();
        return "/" + culprit.step() + below(culprit.shape(), culprit.value());
    }

    private void tryMembers(Shape shape, ObjectNode members, List<Suspect> suspects) {
        // The last first: what refers to something mostly stands after it, and must go before that can.
        for (Shape child : List.copyOf(shape.children().values()).reversed()) {
            if (!members.has(child.name()) || shape.keys().contains(child.name()) || exhausted()) {
                continue;
            }
            JsonNode value = members.remove(child.name());
            Without result = judge();
            if (result != Without.SAME) {
                members.set(child.name(), value);
                // That a required leaf cannot go says little, unless the refusal quotes it.
                if (!child.required() || refusal.contains(value.asText())) {
                    suspects.add(new Suspect(child.name(), child, value, result));
                }
            }
        }
    }

    /** Drops the innocent entries of one list, by halves. */
    private final class Entries {
        private final Shape shape;
        private final ArrayNode array;
        private final List<JsonNode> all;
        private final boolean[] dropped;
        private final List<Suspect> suspects;

        Entries(Shape shape, ArrayNode array, List<Suspect> suspects) {
            this.shape = shape;
            this.array = array;
            this.suspects = suspects;
            all = array.valueStream().toList();
            dropped = new boolean[all.size()];
        }

        void halve(int from, int to) {
            if (from == to || exhausted()) {
                return;
            }
            drop(from, to, true);
            Without result = judge();
            if (result == Without.SAME) {
                return;
            }
            drop(from, to, false);
            if (to - from == 1) {
                suspects.addFirst(new Suspect(Integer.toString(from), shape, all.get(from), result));
            } else {
                int middle = (from + to) >>> 1;
                halve(middle, to);
                halve(from, middle);
            }
        }

        private void drop(int from, int to, boolean gone) {
            Arrays.fill(dropped, from, to, gone);
            array.removeAll();
            IntStream.range(0, all.size()).filter(index -> !dropped[index]).forEach(index -> array.add(all.get(index)));
        }
    }

    private Without judge() {
        checks++;
        return check.apply(config).map(words -> words.equals(refusal) ? Without.SAME : Without.OTHER)
            .orElse(Without.NONE);
    }

    private boolean exhausted() {
        return checks >= MAX_CHECKS || System.nanoTime() - start > MAX_TIME.toNanos();
    }
}
