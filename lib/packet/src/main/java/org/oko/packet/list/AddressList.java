package org.oko.packet.list;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.zip.ZipException;
import org.oko.packet.PrefixSet;

/**
 * What a list of addresses, prefixes and ranges holds. A list that is refused throws an
 * {@link IllegalArgumentException}. No message quotes the list, which may be a file or a page that its reader was not
 * meant to see.
 *
 * @param entries how many lines were read, before overlaps were merged
 */
public record AddressList(PrefixSet prefixes, int entries, Tally unreadable, Tally hostBits) {
    public static final int MAX_ENTRIES = 4_000_000;
    public static final long MAX_BYTES = 256L << 20;

    /** Lines of one kind: how many, and the number of the first. */
    public record Tally(int count, int first) {
        String lines(String one, String several) {
            return "line " + first + (count == 1 ? " " + one : " and " + (count - 1) + " more " + several);
        }
    }

    /** Reads a list of which every line must make sense, and closes the stream. */
    public static AddressList read(InputStream in) throws IOException {
        return read(in, Columns.ANY);
    }

    public static AddressList read(InputStream in, Columns columns) throws IOException {
        return readLeniently(in, columns, MAX_BYTES).withUnreadableUpTo(0);
    }

    public static AddressList read(byte[] list, Columns columns) {
        try {
            return read(new ByteArrayInputStream(list), columns);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Counts the lines that it cannot read, and goes on. */
    public static AddressList readLeniently(InputStream in, Columns columns, long maxBytes) throws IOException {
        try (Lines lines = new Lines(in, maxBytes)) {
            return new ListReader(lines, columns).read();
        } catch (ZipException | EOFException e) {
            throw new IllegalArgumentException("the gzip data is cut short or damaged", e);
        }
    }

    /** Reads entries that were given one by one, as in config. A refusal quotes the entry. */
    public static PrefixSet of(Collection<String> entries) {
        PrefixSet.Builder prefixes = PrefixSet.builder();
        EntryScanner scanner = new EntryScanner();
        for (String entry : entries) {
            if (!scanner.entry(entry.toCharArray(), 0, entry.length()) || scanner.position() < entry.length()) {
                throw new IllegalArgumentException("'" + entry + "' is not an address, a prefix or a rising range");
            }
            scanner.addTo(prefixes);
        }
        return prefixes.build();
    }

    /** A list with a prefix a line, in order. */
    public static byte[] text(PrefixSet prefixes) {
        StringBuilder text = new StringBuilder();
        prefixes.stream().forEach(prefix -> text.append(prefix).append('\n'));
        return text.toString().getBytes(StandardCharsets.US_ASCII);
    }

    /** This list, unless more lines than that could not be read. */
    public AddressList withUnreadableUpTo(int most) {
        if (unreadable.count > most) {
            throw new IllegalArgumentException(unreadable.lines("is", "are")
                + " not an address, a prefix or a rising range, one a line");
        }
        return this;
    }

    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (unreadable.count > 0) {
            warnings.add(unreadable.lines("was", "were") + " left out: not an address, a prefix or a rising range");
        }
        if (hostBits.count > 0) {
            warnings.add(hostBits.lines("has host bits set, and is", "have host bits set, and are")
                + " read as the whole network");
        }
        return warnings;
    }
}
