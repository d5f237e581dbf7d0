package org.oko.p0f;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The {@code olayout} field.
 *
 * @param kinds the option kinds in order
 * @param padding the bytes after the end-of-list option, or 0 without one
 */
public record OptionLayout(List<Integer> kinds, int padding) {
    public static final int MAX_OPTIONS = 24;
    public static final int EOL = 0;
    public static final int NOP = 1;
    public static final int MSS = 2;
    public static final int WINDOW_SCALE = 3;
    public static final int SACK_PERMITTED = 4;
    public static final int SACK = 5;
    public static final int TIMESTAMP = 8;

    static final Map<Integer, String> NAMES =
        Map.of(NOP, "nop", MSS, "mss", WINDOW_SCALE, "ws", SACK_PERMITTED, "sok", SACK, "sack", TIMESTAMP, "ts");

    public OptionLayout {
        kinds = List.copyOf(kinds);
        if (kinds.size() > MAX_OPTIONS || kinds.stream().anyMatch(kind -> kind < 0 || kind > 255)) {
            throw new IllegalArgumentException("no layout is " + kinds);
        }
    }

    /** The size that p0f assumes whatever the option's length byte says, or 0 if it goes by that byte. */
    public static int fixedSize(int kind) {
        return switch (kind) {
            case NOP -> 1;
            case SACK_PERMITTED -> 2;
            case WINDOW_SCALE -> 3;
            case MSS -> 4;
            case TIMESTAMP -> 10;
            default -> 0;
        };
    }

    /** The least that the length byte of an option without a fixed size may say. */
    public static int shortest(int kind) {
        return kind == SACK ? 10 : 2;
    }

    /** The most that it may say. */
    public static int longest(int kind) {
        return kind == SACK ? 34 : 40;
    }

    @Override
    public String toString() {
        return kinds.stream().map(kind -> kind == EOL ? "eol+" + padding : NAMES.getOrDefault(kind, "?" + kind))
            .collect(Collectors.joining(","));
    }
}
