package org.oko.bpf.vm;

import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** The printf helper's formats: integers only, on one line of bounded length. */
public final class Printf {
    public static final int MAX_FORMAT = 80;

    private static final Pattern CONVERSION = Pattern.compile("%(?:%|(0?[1-9]?)(l{0,2})([diux]))");

    private Printf() {
    }

    public static String format(byte[] memory, int from, long... arguments) {
        int end = from;
        while (end < memory.length && end - from < MAX_FORMAT && memory[end] != 0) {
            end++;
        }
        String format = new String(memory, from, end - from, StandardCharsets.UTF_8).replaceAll("\\p{Cntrl}", " ");
        Iterator<Long> values = LongStream.of(arguments).iterator();
        return CONVERSION.matcher(format.strip()).replaceAll(match -> {
            if (match.group(3) == null || !values.hasNext()) {
                return match.group(3) == null ? "%" : match.group();
            }
            long value = values.next();
            boolean wide = !match.group(2).isEmpty();
            String digits = switch (match.group(3)) {
                case "u" -> Long.toUnsignedString(wide ? value : value & 0xffff_ffffL);
                case "x" -> Long.toHexString(wide ? value : value & 0xffff_ffffL);
                default -> Long.toString(wide ? value : (int) value);
            };
            int width = Integer.parseInt("0" + match.group(1));
            return (match.group(1).startsWith("0") ? "0" : " ").repeat(Math.max(0, width - digits.length())) + digits;
        });
    }
}
