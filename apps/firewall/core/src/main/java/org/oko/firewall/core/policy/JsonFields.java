package org.oko.firewall.core.policy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;

/** Reads the members of one JSON object. Every refusal is a {@link PolicyException} that names the place. */
public final class JsonFields {
    private static final int MAX_NAME = 64;
    private static final int MAX_SHOWN = 60;
    private static final int MAX_WARNINGS = 20;

    /** What the readers of one document have noticed. */
    private static final class Warnings {
        private final List<Warning> first = new ArrayList<>();
        private int more;
    }

    private final JsonNode node;
    private final String place;
    private final List<String> path;
    private final Warnings warnings;
    private final Set<String> known = new TreeSet<>();

    /** A missing node reads as an empty object. */
    public JsonFields(JsonNode node, String place) {
        this(node, place, List.of(), new Warnings());
    }

    private JsonFields(JsonNode node, String place, List<String> path, Warnings warnings) {
        this.node = node;
        this.place = place;
        this.path = path;
        this.warnings = warnings;
        if (!node.isObject() && !node.isMissingNode()) {
            throw refuse("expected an object, not " + shown(node));
        }
    }

    /** The steps lead from this object to the mistake. */
    public PolicyException refuse(String why, String... steps) {
        return new PolicyException(pathTo(steps), placed(why));
    }

    /** The warnings about the whole document so far. */
    List<Warning> warnings() {
        return warnings.more == 0 ? List.copyOf(warnings.first) : Stream.concat(warnings.first.stream(),
            Stream.of(new Warning(List.of(), warnings.more + " more warnings"))).toList();
    }

    public boolean has(String name) {
        return !member(name).isMissingNode();
    }

    /** As {@link #has}, for a member that is not to be offered as a choice. */
    boolean mentions(String name) {
        return node.has(name);
    }

    public Optional<String> text(String name) {
        return has(name) ? Optional.of(textOf(name, member(name))) : Optional.empty();
    }

    public String required(String name) {
        return text(name).orElseThrow(() -> refuse("'" + name + "' is required"));
    }

    /** Converts a member's text, and adds the place to what the conversion refuses. */
    public <T> Optional<T> parsed(String name, Function<String, T> conversion) {
        return text(name).map(text -> convert(text, conversion, name));
    }

    public @Nullable IpPrefix prefix(String name) {
        return parsed(name, text -> prefixOf(text, name)).orElse(null);
    }

    List<IpPrefix> prefixes(String name) {
        return values(name, text -> prefixOf(text, name, text));
    }

    public Optional<Long> number(String name, long min, long max) {
        return parsed(name, text -> numberOf(text, min, max));
    }

    public int integer(String name, int min, int max, int absent) {
        return number(name, min, max).map(Long::intValue).orElse(absent);
    }

    public boolean flag(String name) {
        return choice(name, "false", "true").equals("true");
    }

    /** One of the words, in any case and with any module prefix. The first stands for an absent member. */
    public String choice(String name, String... words) {
        String given = text(name).orElse(words[0]);
        String word = given.substring(given.indexOf(':') + 1).toLowerCase(Locale.ROOT);
        if (!List.of(words).contains(word)) {
            throw refuse("'" + name + "' must be " + String.join(" or ", words) + ", not " + shown(member(name)),
                name);
        }
        return word;
    }

    public <T> List<T> values(String name, Function<String, T> conversion) {
        return elements(name).stream().map(value -> textOf(name, value))
            .map(text -> convert(text, conversion, name, text)).toList();
    }

    Set<Long> numbers(String name, long min, long max) {
        return Set.copyOf(values(name, text -> numberOf(text, min, max)));
    }

    public JsonFields object(String name) {
        return new JsonFields(member(name), place.isEmpty() ? name : place + ", " + name, pathTo(name), warnings);
    }

    /** The entries of a list whose key is {@code name}. */
    List<JsonFields> entries(String list, String noun, int max) {
        List<JsonNode> elements = elements(list);
        if (elements.size() > max) {
            throw refuse(elements.size() + " entries in '" + list + "' are more than the limit of " + max, list);
        }
        Set<String> names = new HashSet<>();
        List<JsonFields> entries = new ArrayList<>();
        for (JsonNode element : elements) {
            String name = new JsonFields(element, noun + " number " + (entries.size() + 1), pathTo(list), warnings)
                .name();
            if (!names.add(name)) {
                throw refuse("two entries of '" + list + "' are named '" + name + "'", list, name);
            }
            entries.add(new JsonFields(element, noun + " '" + name + "'", pathTo(list, name), warnings));
        }
        return entries;
    }

    String name() {
        return name("name");
    }

    String name(String member) {
        String name = required(member);
        if (name.isEmpty() || name.length() > MAX_NAME || name.startsWith("(")
                || name.chars().anyMatch(Character::isISOControl)) {
            throw refuse("a name has 1 to " + MAX_NAME + " printable characters and does not start with '(', unlike "
                + shown(member(member)), member);
        }
        return name;
    }

    /** Refuses any member that nobody has asked for, since a misspelt condition would widen a rule. */
    void finish() {
        node.fieldNames().forEachRemaining(name -> {
            if (!known.contains(name)) {
                throw refuse("unknown member '" + cut(name) + "'; expected one of " + String.join(", ", known), name);
            }
        });
    }

    /** Lets the member be there, whatever it holds. */
    void ignore(String name) {
        known.add(name);
    }

    private JsonNode member(String name) {
        known.add(name);
        return node.has(name) ? node.get(name) : MissingNode.getInstance();
    }

    private List<JsonNode> elements(String name) {
        JsonNode list = member(name);
        if (!list.isArray() && !list.isMissingNode()) {
            throw refuse("'" + name + "' must be a list, not " + shown(list), name);
        }
        List<JsonNode> elements = new ArrayList<>();
        list.forEach(elements::add);
        return elements;
    }

    private String textOf(String name, JsonNode value) {
        if (value.isContainerNode() || value.isNull()) {
            throw refuse("'" + name + "' cannot be " + shown(value), name);
        }
        return value.asText().strip();
    }

    private <T> T convert(String text, Function<String, T> conversion, String... steps) {
        try {
            return conversion.apply(text);
        } catch (IllegalArgumentException e) {
            throw refuse(steps[0] + ": " + e.getMessage(), steps);
        }
    }

    private IpPrefix prefixOf(String text, String... steps) {
        IpPrefix.hostBitsWarning(text).ifPresent(warning -> warn(warning, steps));
        return IpPrefix.parse(text);
    }

    void warn(String warning, String... steps) {
        if (warnings.first.size() < MAX_WARNINGS) {
            warnings.first.add(new Warning(pathTo(steps), placed(warning)));
        } else {
            warnings.more++;
        }
    }

    private String placed(String text) {
        return place.isEmpty() ? text : place + ": " + text;
    }

    private List<String> pathTo(String... steps) {
        return Stream.concat(path.stream(), Stream.of(steps)).toList();
    }

    private static long numberOf(String text, long min, long max) {
        if (!text.matches("[0-9]{1,12}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
            throw new IllegalArgumentException("expected a number from " + min + " to " + max + ", not " + cut(text));
        }
        return Long.parseLong(text);
    }

    private static String shown(JsonNode value) {
        return cut(value.toString());
    }

    static String cut(String text) {
        return text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
    }
}
