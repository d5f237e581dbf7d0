package org.oko.antiddos.core.pattern;

import java.net.IDN;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.app.Names;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;

/** Reads a pattern as people type it: in any order, case and spacing. */
final class PatternParser {
    private static final int LONGEST_TEXT = 1024;
    private static final int LONGEST_ZONE = 253;
    private static final int SHORTEST_PACKET = 20;
    private static final int NOT_PAYLOAD_BYTES = 8;
    private static final java.util.regex.Pattern LIST =
        java.util.regex.Pattern.compile("(?i)= ?[\\w+-]+ ?, ?(\\d+|fin|syn|rst|psh|ack|urg)\\b");
    private static final String WORDS = "outbound, tcp, udp, icmp, other, and KEY=VALUE for " + Arrays.stream(
        Key.values()).skip(Key.PROTOCOL.ordinal()).map(Names::of).collect(Collectors.joining(", "));

    private PatternParser() {
    }

    static Pattern parse(String text) {
        require(text.length() <= LONGEST_TEXT, "A signature has at most " + LONGEST_TEXT + " characters");
        require(!LIST.matcher(text).find(), "A term has one value: join flags with +, give numbers as a range such as "
            + "80-443, or add a mitigation for each");
        String plain = text.toLowerCase(Locale.ROOT).replaceAll("[\\p{Z}\\p{Cf}\\s,]+", " ").replaceAll("\\p{Pd}", "-")
            .replaceAll(" ?= ?", "=").strip();
        require(!plain.isEmpty(), "A signature cannot be empty. It is made of " + WORDS);
        Pattern pattern = Pattern.of();
        for (String word : plain.split(" ")) {
            Term term = term(word);
            require(!pattern.has(term.key()), "A signature has one "
                + (term.key() == Key.FAMILY ? "protocol" : Names.of(term.key())) + ", and '" + word + "' is a second");
            pattern = pattern.with(term);
        }
        return consistent(pattern);
    }

    private static Term term(String word) {
        String[] parts = word.split("=", 2);
        if (word.equals("outbound")) {
            return new Term.Outbound();
        }
        if (word.matches("tcp|udp|icmp|other")) {
            return new Term.Of(Names.parse(Family.class, word));
        }
        Key key = Arrays.stream(Key.values()).skip(Key.PROTOCOL.ordinal())
            .filter(one -> parts.length == 2 && Names.of(one).equals(parts[0].replace('_', '-'))).findAny()
            .orElseThrow(() -> new IllegalArgumentException(
                "'" + word + "' is no part of a signature. Give p0f's form, or " + WORDS));
        try {
            return term(key, parts[1]);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("In '" + word + "': " + e.getMessage(), e);
        }
    }

    private static Term term(Key key, String value) {
        return switch (key) {
            case PROTOCOL -> Term.Span.of(key, number(value, 0, 0xff));
            case TTL -> span(key, value, 0xff);
            case SOURCE_PORT, PORT, LENGTH -> span(key, value, 0xffff);
            case FROM, TO -> new Term.Prefix(key, IpPrefix.parse(value));
            case PAYLOAD -> payload(key, value, Facts.PAYLOAD_BYTES);
            case NOT_PAYLOAD -> payload(key, value, NOT_PAYLOAD_BYTES);
            case IDLE -> new Term.Idle(number(value, 1, 0xffff));
            case FLAGS -> flags(value);
            case ZONE -> zone(value);
            case TYPE -> {
                String[] parts = value.split("/", 2);
                yield new Term.Type(number(parts[0], 0, 0xff), parts.length == 1 ? -1 : number(parts[1], 0, 0xff));
            }
            default -> {
                require(value.matches("any|later"), "give 'any' or 'later'");
                yield new Term.Fragment(value.equals("later"));
            }
        };
    }

    private static Term span(Key key, String value, int most) {
        String[] ends = value.split("-", 2);
        int low = number(ends[0], 0, most);
        return new Term.Span(key, low, ends.length == 1 ? low : number(ends[1], low, most));
    }

    private static int number(String digits, int least, int most) {
        int number = digits.matches("[0-9]{1,6}") ? Integer.parseInt(digits) : -1;
        require(number >= least && number <= most, "'" + digits + "' is no number from " + least + " to " + most);
        return number;
    }

    private static Term payload(Key key, String value, int most) {
        String digits = value.replaceFirst("^0x", "").replace(":", "");
        require(digits.matches("([0-9a-f]{2}|xx){1," + most + "}") && !digits.matches("x*"),
            "give up to " + most + " bytes in hexadecimal, with xx for any byte");
        return new Term.Payload(key, digits.replaceFirst("(xx)+$", ""));
    }

    private static Term flags(String value) {
        int bits = 0;
        for (String name : value.equals("none") ? new String[0] : value.split("\\+", -1)) {
            require(Term.Flags.NAMES.contains(name), "give 'none', or some of " + String.join("+", Term.Flags.NAMES));
            bits |= 1 << Term.Flags.NAMES.indexOf(name);
        }
        return new Term.Flags(bits);
    }

    private static Term zone(String value) {
        String ascii = IDN.toASCII(value.replaceFirst("^\\*\\.", "").replaceFirst("\\.$", ""));
        List<String> labels = List.of(ascii.split("\\.", -1));
        require(ascii.length() <= LONGEST_ZONE && labels.stream().allMatch(Term.Zone::isLabel), "this is no DNS name");
        return new Term.Zone(labels);
    }

    /** Adds what the terms imply, and refuses what no packet can have. */
    private static Pattern consistent(Pattern given) {
        Pattern pattern = given;
        Optional<Family> numbered = given.only(Key.PROTOCOL).map(Family::of);
        if (numbered.isPresent()) {
            pattern = implying(pattern, Key.PROTOCOL, numbered.get());
            pattern = numbered.get() == Family.OTHER ? pattern : pattern.without(Key.PROTOCOL);
        }
        if (pattern.has(Key.IDLE)) {
            require(!pattern.isOutbound() && (pattern.takesSyns() || !pattern.has(Key.FLAGS)),
                "'idle' is for inbound SYNs");
            pattern = implying(pattern, Key.IDLE, Family.TCP).with(new Term.Flags(Headers.SYN));
        }
        pattern = implying(implying(implying(pattern, Key.FLAGS, Family.TCP), Key.TYPE, Family.ICMP), Key.ZONE,
            Family.UDP);
        require(!pattern.isOutbound() || !pattern.has(Key.ZONE), "'zone' is for inbound queries");
        require(!pattern.isOutbound() || pattern.family().orElse(null) != Family.TCP || pattern.takesSyns(),
            "Of outbound TCP only SYNs can be stopped: add flags=syn");
        require(!pattern.has(Key.PORT) && !pattern.has(Key.SOURCE_PORT)
            || pattern.family().filter(family -> family == Family.TCP || family == Family.UDP).isPresent(),
            "A port needs 'tcp' or 'udp'");
        require(!pattern.terms().contains(new Term.Fragment(true)) || !pattern.needsTransport(),
            "A later fragment has no ports, flags, type or payload to match");
        require(pattern.terms().stream().noneMatch(term -> term instanceof Term.Span span && span.key() == Key.LENGTH
            && span.high() < SHORTEST_PACKET), "'length' is that of the IP packet, so at least " + SHORTEST_PACKET);
        require(Stream.of(Key.FROM, Key.TO).map(pattern::prefix).flatMap(Optional::stream).map(IpPrefix::isV4)
            .distinct().count() < 2, "'from' and 'to' are of different IP versions");
        return pattern;
    }

    private static Pattern implying(Pattern pattern, Key key, Family family) {
        if (!pattern.has(key)) {
            return pattern;
        }
        require(pattern.family().orElse(family) == family, "'" + Names.of(key) + "' here needs " + Names.of(family));
        return pattern.with(new Term.Of(family));
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
