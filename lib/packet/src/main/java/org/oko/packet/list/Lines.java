package org.oko.packet.list;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.GZIPInputStream;

/** The lines of a text, which may be gzipped, one at a time in the same array. */
final class Lines implements Closeable {
    private static final int MAX_LINE = 1 << 16;
    private static final int BUFFER = 1 << 16;
    private static final Map<String, String> OTHER_PACKERS =
        Map.of("504b0304", "zip", "fd377a58", "xz", "28b52ffd", "zstd", "425a6839", "bzip2");

    final char[] text = new char[MAX_LINE];
    int length;
    /** From 1. */
    int number;
    /** Whether a quoted field begins or ends on this line and not both. */
    boolean oddQuotes;

    private final Reader reader;
    private final char[] buffer = new char[BUFFER];
    private final long maxChars;
    private long chars;
    private int at;
    private int end;
    private boolean afterReturn;

    Lines(InputStream raw, long maxChars) throws IOException {
        this.maxChars = maxChars;
        InputStream in = new BufferedInputStream(raw);
        if (magic(in).startsWith("1f8b")) {
            in = new BufferedInputStream(new GZIPInputStream(in, BUFFER));
        }
        String magic = magic(in);
        if (OTHER_PACKERS.containsKey(magic)) {
            throw new IllegalArgumentException("the list is packed with " + OTHER_PACKERS.get(magic)
                + ", and only plain text and gzip are read");
        }
        Charset charset =
            magic.startsWith("fffe") || magic.startsWith("feff") ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
        reader = new InputStreamReader(in, charset);
    }

    private static String magic(InputStream in) throws IOException {
        in.mark(4);
        byte[] first = in.readNBytes(4);
        in.reset();
        return HexFormat.of().formatHex(first);
    }

    boolean next() throws IOException {
        length = 0;
        oddQuotes = false;
        number++;
        while (at < end || fill()) {
            char next = buffer[at++];
            boolean secondHalf = afterReturn && next == '\n';
            afterReturn = next == '\r';
            if (next != '\n' && next != '\r') {
                append(next > '"' && next < 128 ? next : plain(next));
            } else if (!secondHalf) {
                return true;
            }
        }
        return length > 0;
    }

    private void append(char next) {
        if (length == MAX_LINE) {
            throw new IllegalArgumentException("line " + number + " is longer than " + MAX_LINE
                + " characters: a list has one entry a line");
        }
        text[length++] = next;
    }

    /** Word processors and web pages leave spaces and dashes of their own. */
    private char plain(char special) {
        oddQuotes ^= special == '"';
        return switch (special) {
            case 0 -> throw new IllegalArgumentException("line " + number
                + " is not text: a list is UTF-8, or UTF-16 with a byte order mark");
            case '\ufeff', '\u00a0', '\u200b', '\u202f', '\u001a' -> ' ';
            case '\u2013', '\u2014' -> '-';
            default -> special;
        };
    }

    private boolean fill() throws IOException {
        at = 0;
        end = reader.read(buffer);
        chars += Math.max(end, 0);
        if (chars > maxChars) {
            throw new IllegalArgumentException("the list is larger than " + (maxChars >> 20) + " MiB unpacked");
        }
        return end > 0;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
