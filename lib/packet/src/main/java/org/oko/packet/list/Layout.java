package org.oko.packet.list;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Where a list has its entries. The first line with an address settles it, so that an address in a remark is never
 * taken for an entry. Columns count from 0, and a space as the separator stands for any run of white space.
 *
 * @param second the column that completes a bare address, as {@code joint} says
 */
record Layout(char separator, int column, Joint joint, int second) {
    private static final String SEPARATORS = "\t,;| ";
    private static final int MAX_COLUMNS = 100;
    private static final Pattern LAST_HEADING = Pattern.compile("\\b(end|last|to|stop)(ip|addr|address)?\\b");
    private static final Pattern MASK_HEADING = Pattern.compile("mask|cidr|prefix|length|bits");

    enum Joint {
        /** A further address right after the entry makes the line unreadable. */
        ALONE,
        /** The user has named the column, and the others do not matter. */
        CHOSEN,
        LAST,
        MASK
    }

    /**
     * The layout of this line, if it has an entry.
     *
     * @param heading the line before it that was no comment
     */
    static Optional<Layout> of(Lines line, String heading, Columns asked) {
        EntryScanner scanner = new EntryScanner();
        if (asked.first() > 0) {
            return SEPARATORS.chars().mapToObj(separator -> new Layout((char) separator, asked.first() - 1,
                    asked.last() > 0 ? Joint.LAST : Joint.CHOSEN, asked.last() - 1))
                .filter(layout -> layout.read(line, scanner)).findFirst();
        }
        if (scanner.entry(line.text, indent(line), line.length)) {
            return Optional.of(new Layout(separatorAt(line, scanner.position()), 0, Joint.ALONE, 0)
                .withNeighbour(line, heading));
        }
        // Not by spaces: a sentence that mentions an address is no row.
        for (char separator : SEPARATORS.replace(" ", "").toCharArray()) {
            List<Integer> found = new Layout(separator, 1, Joint.ALONE, 0).entries(line);
            if (!found.isEmpty()) {
                return Optional.of(new Layout(separator, found.getFirst(), Joint.ALONE, 0)
                    .withNeighbour(line, heading));
            }
        }
        return Optional.empty();
    }

    /** Reads the line's entry into the scanner. */
    boolean read(Lines line, EntryScanner scanner) {
        if (!scanner.entry(line.text, start(line, column), line.length)) {
            return false;
        }
        return switch (joint) {
            case ALONE -> column > 0 || !anotherFollows(line, scanner);
            case CHOSEN -> true;
            case LAST -> !scanner.bare || scanner.lastIn(start(line, second));
            case MASK -> !scanner.bare || scanner.maskIn(start(line, second));
        };
    }

    /** Whether a semicolon at the start of a line may follow an empty cell, rather than begin a comment. */
    boolean mayStartWithSemicolon() {
        return separator == ';' && column > 0;
    }

    private boolean anotherFollows(Lines line, EntryScanner scanner) {
        int at = scanner.position();
        if (at == line.length) {
            return false;
        }
        char next = line.text[at];
        return scanner.addressAt(next == separator || next == ',' || next == '\t' ? at + 1 : at);
    }

    private static char separatorAt(Lines line, int at) {
        boolean remark = at == line.length || line.text[at] == ';' && line.text[at - 1] == ' ';
        return remark || SEPARATORS.indexOf(line.text[at]) < 0 ? ' ' : line.text[at];
    }

    /** Decides what the next column means, and refuses to guess between two addresses. */
    private Layout withNeighbour(Lines line, String heading) {
        List<Integer> entries = entries(line).stream().filter(other -> other != column).toList();
        String title = cell(heading, column + 1).toLowerCase(Locale.ROOT).replace('_', ' ');
        Layout masked = new Layout(separator, column, Joint.MASK, column + 1);
        Layout ranged = new Layout(separator, column, Joint.LAST, column + 1);
        EntryScanner range = new EntryScanner();
        if (entries.isEmpty()) {
            return MASK_HEADING.matcher(title).find() && masked.read(line, range) ? masked : this;
        }
        if (entries.equals(List.of(column + 1)) && range.entry(line.text, start(line, column), line.length)
                && range.bare) {
            if (masked.read(line, range)) {
                return masked;
            }
            if (ranged.read(line, range) && (LAST_HEADING.matcher(title).find() || lengthConfirms(line, range))) {
                return ranged;
            }
        }
        throw new IllegalArgumentException("line " + line.number + " has addresses in columns " + (column + 1) + " and "
            + (entries.getFirst() + 1) + ": put one entry on each line, or say which counts with 'column', and with "
            + "'last-column' if they are a range");
    }

    /** DShield's rows are the start, the end and the length. */
    private boolean lengthConfirms(Lines line, EntryScanner range) {
        EntryScanner prefix = new EntryScanner();
        return new Layout(separator, column, Joint.MASK, column + 2).read(line, prefix)
            && prefix.lastHigh == range.lastHigh && prefix.lastLow == range.lastLow;
    }

    /** The columns before any remark that hold an entry and nothing else. */
    private List<Integer> entries(Lines line) {
        EntryScanner scanner = new EntryScanner();
        String text = new String(line.text, 0, line.length);
        int end = IntStream.of(text.indexOf(" #"), text.indexOf("\t#"), text.indexOf(" //"),
            separator == ';' ? -1 : text.indexOf(" ;"), separator == ' ' ? text.indexOf('#') : -1)
            .filter(at -> at >= 0).min().orElse(line.length);
        // By spaces, the end of the first entry's range would pass for a column.
        int rest = separator == ' ' && scanner.entry(line.text, indent(line), end) ? scanner.position() : 0;
        return IntStream.range(0, MAX_COLUMNS).filter(index -> start(line, index) >= rest
            && scanner.entry(line.text, start(line, index), end)
            && (separator == ' ' || scanner.position() == end || line.text[scanner.position()] == separator))
            .boxed().toList();
    }

    private String cell(String heading, int index) {
        char[] text = heading.toCharArray();
        int from = start(text, text.length, index);
        return heading.substring(from, start(text, text.length, index + 1));
    }

    private int start(Lines line, int index) {
        return start(line.text, line.length, index);
    }

    /** Where a column begins, or the line's length if it has none. */
    private int start(char[] text, int length, int index) {
        boolean bySpaces = separator == ' ';
        int at = column == 0 || bySpaces ? skipBlanks(text, 0, length) : 0;
        boolean quoted = false;
        for (int passed = 0; passed < index && at < length;) {
            char next = text[at++];
            quoted ^= next == '"';
            if (!quoted && (next == separator || bySpaces && next == '\t')) {
                passed++;
                at = bySpaces ? skipBlanks(text, at, length) : at;
            }
        }
        return at;
    }

    static int indent(Lines line) {
        return skipBlanks(line.text, 0, line.length);
    }

    private static int skipBlanks(char[] text, int from, int length) {
        int at = from;
        while (at < length && (text[at] == ' ' || text[at] == '\t')) {
            at++;
        }
        return at;
    }
}
