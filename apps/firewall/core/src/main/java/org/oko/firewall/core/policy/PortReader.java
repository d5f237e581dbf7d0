package org.oko.firewall.core.policy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the ports at one end of a rule, as ranges in rising order that do not touch. */
final class PortReader {
    private static final int MAX_SETS = 10_000;
    private static final int MAX_PORT = Range.ANY.high();
    private static final Pattern ENTRY = Pattern.compile("([0-9]{1,5})(?: *[-\u2013] *([0-9]{1,5}))?");

    private final Map<String, List<Range>> sets = new HashMap<>();

    PortReader(JsonFields policy) {
        for (JsonFields set : policy.entries("port-set", "port-set", MAX_SETS)) {
            sets.put(set.name(), list(set));
            set.finish();
        }
    }

    List<Range> read(JsonFields fields) {
        int lower = fields.integer("lower-port", 0, MAX_PORT, -1);
        int upper = fields.integer("upper-port", 0, MAX_PORT, -1);
        int port = fields.integer("port", 0, MAX_PORT, -1);
        String operator = fields.choice("operator", "eq", "neq", "lte", "gte");
        boolean listed = fields.has("ports");
        String set = fields.text("port-set").orElse(null);
        fields.finish();
        if (listed || set != null) {
            if (listed && set != null || lower >= 0 || upper >= 0 || port >= 0 || fields.has("operator")) {
                throw fields.refuse((listed ? "ports" : "port-set") + " needs nothing beside it");
            }
            return set == null ? requireSome(fields) : named(fields, set);
        }
        if (lower >= 0 || upper >= 0) {
            if (lower < 0 || upper < lower || port >= 0 || fields.has("operator")) {
                throw fields.refuse("a range needs lower-port, an upper-port that is not below it, and nothing else");
            }
            return List.of(new Range(lower, upper));
        }
        if (port < 0) {
            if (fields.has("operator")) {
                throw fields.refuse("an operator needs a port");
            }
            return List.of(Range.ANY);
        }
        return switch (operator) {
            case "lte" -> List.of(new Range(0, port));
            case "gte" -> List.of(new Range(port, MAX_PORT));
            case "neq" -> Stream.of(new Range(0, port - 1), new Range(port + 1, MAX_PORT))
                .filter(range -> range.low() <= range.high()).toList();
            default -> List.of(Range.of(port));
        };
    }

    private List<Range> named(JsonFields fields, String set) {
        if (!sets.containsKey(set)) {
            throw fields.refuse("there is no port-set '" + set + "'", "port-set");
        }
        return sets.get(set);
    }

    private static List<Range> requireSome(JsonFields fields) {
        List<Range> ranges = list(fields);
        if (ranges.isEmpty()) {
            throw fields.refuse("'ports' is empty; leave it out to match every port", "ports");
        }
        return ranges;
    }

    private static List<Range> list(JsonFields fields) {
        List<Range> merged = new ArrayList<>();
        for (Range next : fields.values("ports", PortReader::entry).stream()
                .sorted(Comparator.comparingInt(Range::low)).toList()) {
            if (merged.isEmpty() || merged.getLast().high() + 1 < next.low()) {
                merged.add(next);
            } else {
                Range last = merged.removeLast();
                merged.add(new Range(last.low(), Math.max(last.high(), next.high())));
            }
        }
        return merged;
    }

    private static Range entry(String text) {
        Matcher parts = ENTRY.matcher(text);
        if (parts.matches()) {
            int low = Integer.parseInt(parts.group(1));
            int high = parts.group(2) == null ? low : Integer.parseInt(parts.group(2));
            if (low <= high && high <= MAX_PORT) {
                return new Range(low, high);
            }
        }
        throw new IllegalArgumentException("expected a port up to " + MAX_PORT
            + " or a rising range such as 8000-8099, not '" + JsonFields.cut(text) + "'");
    }
}
