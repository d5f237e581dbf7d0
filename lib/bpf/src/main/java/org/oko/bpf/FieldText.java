package org.oko.bpf;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Turns fields into text and back. */
final class FieldText {
    private static final byte[] MAPPED_PREFIX = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1};
    private static final Pattern IPV4 = Pattern.compile("(0|[1-9]\\d{0,2})(\\.(0|[1-9]\\d{0,2})){3}");
    private static final Pattern IPV6 = Pattern.compile("[0-9a-f]*:[0-9a-f:.]+");
    private static final Pattern INVISIBLE = Pattern.compile("\\p{Cf}");
    private static final Pattern QUOTES = Pattern.compile("[\"'\u2018\u2019\u201c\u201d]");
    private static final int LONGEST_NUMBER = 40;

    private FieldText() {
    }

    /** Removes what editors and pasting add: odd spaces, byte order marks and quotes. */
    static String clean(String text) {
        String visible = INVISIBLE.matcher(Normalizer.normalize(text, Normalizer.Form.NFKC)).replaceAll("");
        return QUOTES.matcher(visible).replaceAll("").strip();
    }

    static byte[] mapped(byte[] ipv4) {
        return ByteBuffer.allocate(16).put(MAPPED_PREFIX).put(ipv4).array();
    }

    static String format(Field field, byte[] data) {
        byte[] bytes = field.bytes(data);
        return switch (field.kind()) {
            case UNSIGNED, BIG_ENDIAN -> field.names().getOrDefault(field.get(data),
                Long.toUnsignedString(field.get(data)));
            case SIGNED -> field.names().getOrDefault(field.get(data), Long.toString(field.get(data)));
            case IPV4 -> dotted(bytes, 0);
            case IPV6 -> colons(bytes);
            case IP -> Arrays.equals(bytes, 0, 12, MAPPED_PREFIX, 0, 12) ? dotted(bytes, 12) : colons(bytes);
            case MAC -> HexFormat.ofDelimiter(":").formatHex(bytes);
            case BYTES -> HexFormat.of().formatHex(bytes);
        };
    }

    static void parse(Field field, String given, byte[] data) {
        String text = clean(given).toLowerCase(Locale.ROOT);
        try {
            switch (field.kind()) {
                case UNSIGNED, SIGNED, BIG_ENDIAN -> field.set(data, number(field, text));
                case IPV4 -> field.setBytes(data, ipv4(text));
                case IPV6 -> field.setBytes(data, ipv6(text));
                case IP -> field.setBytes(data, text.contains(":") ? ipv6(text) : ipv4(text));
                default -> field.setBytes(data, HexFormat.of().parseHex(text.replaceAll("^0x|[\\s:.-]", "")));
            }
        } catch (IllegalArgumentException | UnknownHostException | BpfException e) {
            String shown = given.length() > 80 ? given.substring(0, 80) + "..." : given;
            throw new BpfException("field '" + field.name() + "': '" + shown + "' is not " + expected(field), e);
        }
    }

    private static String expected(Field field) {
        return switch (field.kind()) {
            case UNSIGNED, SIGNED, BIG_ENDIAN -> "a number from " + min(field) + " to " + max(field)
                + (field.names().isEmpty() ? "" : " or one of " + field.names().values());
            case IPV4 -> "an IPv4 address";
            case IPV6 -> "an IPv6 address";
            case IP -> "an IP address";
            case MAC -> "a MAC address";
            case BYTES -> field.size() + " bytes in hex";
        };
    }

    private static BigInteger min(Field field) {
        return field.kind() == Field.Kind.SIGNED ? max(field).not() : BigInteger.ZERO;
    }

    private static BigInteger max(Field field) {
        int bits = field.size() * Byte.SIZE - (field.kind() == Field.Kind.SIGNED ? 1 : 0);
        return BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
    }

    private static long number(Field field, String text) {
        for (Map.Entry<Long, String> name : field.names().entrySet()) {
            if (name.getValue().equalsIgnoreCase(text)) {
                return name.getKey();
            }
        }
        require(text.length() <= LONGEST_NUMBER);
        BigInteger value = text.startsWith("0x") ? new BigInteger(text.substring(2), 16) : new BigInteger(text);
        require(value.compareTo(min(field)) >= 0 && value.compareTo(max(field)) <= 0);
        return value.longValue();
    }

    private static byte[] ipv4(String text) {
        require(IPV4.matcher(text).matches());
        byte[] address = new byte[4];
        String[] parts = text.split("\\.");
        for (int i = 0; i < address.length; i++) {
            int part = Integer.parseInt(parts[i]);
            require(part <= 0xff);
            address[i] = (byte) part;
        }
        return address;
    }

    private static byte[] ipv6(String text) throws UnknownHostException {
        require(IPV6.matcher(text).matches());
        // In brackets it can only be a literal, so no name is ever resolved.
        byte[] address = InetAddress.getByName("[" + text + "]").getAddress();
        return address.length == 4 ? mapped(address) : address;
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException();
        }
    }

    private static String dotted(byte[] bytes, int from) {
        return (bytes[from] & 0xff) + "." + (bytes[from + 1] & 0xff) + "." + (bytes[from + 2] & 0xff) + "."
            + (bytes[from + 3] & 0xff);
    }

    /** The form of RFC 5952: the first longest run of two or more zero groups is left out. */
    private static String colons(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        List<String> groups = new ArrayList<>();
        int run = 0;
        int longest = 0;
        int end = 0;
        while (buffer.hasRemaining()) {
            int group = buffer.getChar();
            groups.add(Integer.toHexString(group));
            run = group == 0 ? run + 1 : 0;
            if (run > longest) {
                longest = run;
                end = groups.size();
            }
        }
        if (longest < 2) {
            return String.join(":", groups);
        }
        return String.join(":", groups.subList(0, end - longest)) + "::"
            + String.join(":", groups.subList(end, groups.size()));
    }
}
