package org.oko.packet.list;

import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.oko.packet.PrefixSet;
import org.oko.packet.list.AddressList.Tally;

/** One pass over a list: sorts its lines into comments, headings, entries and those that cannot be read. */
final class ListReader {
    private static final int MAX_HEADINGS = 100;
    private static final String JSON_KEY = "\"cidr\"";
    /** A line like this above the first entry is a mistyped entry, and no heading. */
    private static final Pattern NEARLY_AN_ADDRESS = Pattern.compile(
        "^\\W*\\d+\\.\\d+\\.\\d+\\W*$|\\d\\.\\d+\\.\\d+[./]\\d|::|(\\p{XDigit}+:){4}|^\\W*\\d+\\W*$");

    private final Lines line;
    private final Columns columns;
    private final EntryScanner scanner = new EntryScanner();
    private final PrefixSet.Builder prefixes = PrefixSet.builder();
    private Optional<Layout> layout = Optional.empty();
    private String heading = "";
    private int headings;
    private boolean json;
    private boolean inQuotes;
    private int entries;
    private int unreadable;
    private int firstUnreadable;
    private int masked;
    private int firstMasked;

    ListReader(Lines lines, Columns columns) {
        this.line = lines;
        this.columns = columns;
    }

    AddressList read() throws IOException {
        while (line.next()) {
            int indent = Layout.indent(line);
            if (isBlank(indent) || isComment(indent)) {
                inQuotes = inQuotes && !line.oddQuotes;
            } else if (line.text[indent] == '{' && layout.isEmpty()) {
                readJson();
            } else {
                readRow(indent);
            }
        }
        if (entries == 0 && unreadable == 0 && (json || headings > 1)) {
            throw noAddresses();
        }
        return new AddressList(prefixes.build(), entries, new Tally(unreadable, firstUnreadable),
            new Tally(masked, firstMasked));
    }

    /** A spreadsheet writes an empty row as its separators. */
    private boolean isBlank(int indent) {
        for (int at = indent; at < line.length; at++) {
            if (" \t,;|\"".indexOf(line.text[at]) < 0) {
                return false;
            }
        }
        return true;
    }

    /** A spreadsheet quotes a comment that has a comma in it. */
    private boolean isComment(int indent) {
        int at = line.text[indent] == '"' ? indent + 1 : indent;
        return switch (line.text[at]) {
            case '#' -> true;
            case '/' -> at + 1 < line.length && line.text[at + 1] == '/';
            case ';' -> !layout.filter(known -> known.mayStartWithSemicolon() && known.read(line, scanner)).isPresent();
            default -> false;
        };
    }

    /** Spamhaus publishes an object a line. The last one describes the list. */
    private void readJson() {
        json = true;
        String object = new String(line.text, 0, line.length);
        int key = object.indexOf(JSON_KEY);
        if (key < 0) {
            return;
        }
        if (object.indexOf(JSON_KEY, key + 1) < 0
                && scanner.entry(line.text, object.indexOf(':', key) + 1, line.length)) {
            add();
        } else {
            refuse();
        }
    }

    private void readRow(int indent) {
        if (layout.isEmpty()) {
            if (line.text[indent] == '<' && entries == 0) {
                throw new IllegalArgumentException("the list is an HTML or XML page");
            }
            layout = Layout.of(line, heading, columns);
        }
        if (layout.isEmpty()) {
            readHeading();
        } else if (layout.get().read(line, scanner)) {
            add();
            inQuotes = line.oddQuotes;
        } else if (inQuotes) {
            inQuotes = !line.oddQuotes;
        } else {
            refuse();
        }
    }

    private void readHeading() {
        heading = new String(line.text, 0, Math.min(line.length, 1024));
        if (++headings > MAX_HEADINGS) {
            throw noAddresses();
        }
        if (entries > 0 || NEARLY_AN_ADDRESS.matcher(heading).find()) {
            refuse();
        }
    }

    private IllegalArgumentException noAddresses() {
        return new IllegalArgumentException(json ? "the list is JSON, which is read only as an object with "
            + JSON_KEY + " on each line" : "the list has no address " + (columns.first() > 0 ? "in column "
            + columns.first() : "at the start of a line or in a column of its own"));
    }

    private void add() {
        if (++entries > AddressList.MAX_ENTRIES) {
            throw new IllegalArgumentException("the list has more than " + AddressList.MAX_ENTRIES + " entries");
        }
        scanner.addTo(prefixes);
        if (scanner.hostBits && masked++ == 0) {
            firstMasked = line.number;
        }
    }

    private void refuse() {
        if (unreadable++ == 0) {
            firstUnreadable = line.number;
        }
    }
}
