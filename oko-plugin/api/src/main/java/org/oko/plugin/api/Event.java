package org.oko.plugin.api;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;

/**
 * Something that an operator should hear of: {@code KIND.about("feed", name).saying(why).with("prefixes", 12)}. Texts
 * may be users' own. Each is made one line, and cut to {@value #MAX_TEXT} characters.
 *
 * @param subject what it is about. With the kind, this tells one alarm from another
 * @param details further texts for scripts
 * @param figures measured numbers for scripts
 */
public record Event(Kind kind, Map<String, String> subject, String message, Map<String, String> details,
        Map<String, Long> figures) {
    public static final int MAX_TEXT = 1024;

    private static final int MAX_FIELDS = 16;
    /** Fit for a Prometheus label once its hyphens are replaced, and for a parameter of syslog. */
    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9-]{0,31}");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\uFFFE\\uFFFF]");

    /** From the least to the most urgent. */
    public enum Severity { INFO, WARNING, CRITICAL }

    /** An alarm is raised and later cleared. Any other event is told once. */
    public record Kind(String name, Severity severity, boolean alarm) {
        public Kind {
            checked(name);
        }

        public static Kind alarm(String name, Severity severity) {
            return new Kind(name, severity, true);
        }

        public static Kind oneOff(String name, Severity severity) {
            return new Kind(name, severity, false);
        }

        public Event saying(String message) {
            return new Event(this, Map.of(), message, Map.of(), Map.of());
        }

        public Event about(String field, String value) {
            return saying("").about(field, value);
        }
    }

    /** What tells one alarm from another. */
    public record Key(String kind, Map<String, String> subject) {
    }

    public Event {
        subject = fields(subject, Event::line);
        message = line(message);
        details = fields(details, Event::line);
        figures = fields(figures, figure -> figure);
    }

    public Key key() {
        return new Key(kind.name, subject);
    }

    /** Whether the subject has this value. */
    public boolean concerns(String field, String value) {
        return line(value).equals(subject.get(field));
    }

    /** The subject in one line: {@code port=2 switch=openflow:1}. */
    public String subjectLine() {
        return subject.entrySet().stream().map(field -> field.getKey() + "=" + field.getValue())
            .collect(Collectors.joining(" "));
    }

    /** The subject, then the figures, then the details. */
    public Map<String, String> allFields() {
        Map<String, String> all = new LinkedHashMap<>(subject);
        figures.forEach((field, figure) -> all.putIfAbsent(field, figure.toString()));
        details.forEach(all::putIfAbsent);
        return all;
    }

    public Event about(String field, String value) {
        return new Event(kind, plus(subject, field, value), message, details, figures);
    }

    public Event saying(String text) {
        return new Event(kind, subject, text, details, figures);
    }

    /** Adds a detail, unless it is null or empty. */
    public Event with(String field, @Nullable String value) {
        return value == null || value.isEmpty() ? this
            : new Event(kind, subject, message, plus(details, field, value), figures);
    }

    public Event with(String field, long value) {
        return new Event(kind, subject, message, details, plus(figures, field, value));
    }

    private static <V> Map<String, V> plus(Map<String, V> fields, String field, V value) {
        Map<String, V> more = new TreeMap<>(fields);
        more.put(field, value);
        return more;
    }

    private static <V> Map<String, V> fields(Map<String, V> given, UnaryOperator<V> clean) {
        if (given.size() > MAX_FIELDS) {
            throw new IllegalArgumentException("an event has at most " + MAX_FIELDS + " fields of each sort");
        }
        Map<String, V> sorted = new TreeMap<>();
        given.forEach((field, value) -> sorted.put(checked(field), clean.apply(value)));
        return Collections.unmodifiableMap(sorted);
    }

    private static String checked(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("'" + name + "' is no name for a kind or a field of an event: it takes "
                + "up to 32 small letters, digits and hyphens, and starts with a letter");
        }
        return name;
    }

    private static String line(String text) {
        return UNPRINTABLE.matcher(text.substring(0, Math.min(text.length(), MAX_TEXT))).replaceAll(" ");
    }
}
