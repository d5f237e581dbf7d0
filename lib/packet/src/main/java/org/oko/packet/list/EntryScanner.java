package org.oko.packet.list;

import org.oko.packet.PrefixSet;

/**
 * Reads one address, prefix or range into its own fields, so that a list of millions makes no objects. Addresses are
 * held as in {@link org.oko.packet.IpAddress}.
 */
final class EntryScanner {
    private static final long MAPPED = 0xffffL << 32;
    private static final int V4_OFFSET = 96;
    private static final char END = '\n';

    long lastHigh;
    long lastLow;
    boolean hostBits;
    /** Whether the entry is an address with no length and no end. */
    boolean bare;

    private final int[] groups = new int[9];
    private long firstHigh;
    private long firstLow;
    private char[] text = {};
    private int at;
    private int end;
    private long high;
    private long low;
    /** The bits that come before those which a length counts. */
    private int offset;

    /** Reads the entry that a field begins with. Quotes and spaces around it are passed. */
    boolean entry(char[] line, int from, int to) {
        open(line, from, to);
        if (!address()) {
            return false;
        }
        firstHigh = high;
        firstLow = low;
        lastHigh = high;
        lastLow = low;
        hostBits = false;
        bare = true;
        if (peek(0) == ':' && isDigit(peek(1))) {
            at++;
            return number(5) >= 0 && endsField();
        }
        int after = at;
        skipSpaces();
        if (peek(0) == '/' && peek(1) != '/') {
            at++;
            skipSpaces();
            return mask() && endsField();
        }
        boolean spaced = at > after;
        if (skipDash()) {
            skipSpaces();
            // After a spaced dash, words are a remark.
            if (!spaced || isDigit(peek(0)) || seemsV6()) {
                return last() && endsField();
            }
        }
        at = after;
        return endsField();
    }

    /** Makes a range of the bare address that was read, with the address in another field. */
    boolean lastIn(int from) {
        open(text, from, end);
        return last() && endsField();
    }

    /** Makes a prefix of the bare address that was read, with the length or netmask in another field. */
    boolean maskIn(int from) {
        open(text, from, end);
        at += peek(0) == '/' ? 1 : 0;
        return mask() && endsField();
    }

    /** Whether an address stands here. The entry that was read stays. */
    boolean addressAt(int from) {
        open(text, from, end);
        return address();
    }

    void addTo(PrefixSet.Builder prefixes) {
        if (isV4(firstHigh, firstLow)) {
            prefixes.addV4((int) firstLow, (int) lastLow);
        } else {
            prefixes.addRange(firstHigh, firstLow, lastHigh, lastLow);
        }
    }

    /** Where the entry's field ends, if nothing else is in it. */
    int position() {
        return at;
    }

    private void open(char[] line, int from, int to) {
        text = line;
        at = from;
        end = to;
        while (peek(0) == ' ' || peek(0) == '"' || peek(0) == '\'' || peek(0) == '=') {
            at++;
        }
    }

    private boolean endsField() {
        char next = peek(0);
        if (next != END && " \t\"',;|#".indexOf(next) < 0) {
            return false;
        }
        while (peek(0) == ' ' || peek(0) == '"' || peek(0) == '\'') {
            at++;
        }
        return true;
    }

    private boolean skipDash() {
        boolean word = peek(0) == 't' && peek(1) == 'o' && peek(2) == ' ';
        int width = peek(0) == '-' ? 1 : word ? 2 : 0;
        at += width;
        return width > 0;
    }

    private boolean seemsV6() {
        int digits = 0;
        while (hex(peek(digits)) >= 0) {
            digits++;
        }
        return peek(digits) == ':';
    }

    private boolean last() {
        if (!address() || isV4(high, low) != isV4(firstHigh, firstLow)) {
            return false;
        }
        lastHigh = high;
        lastLow = low;
        bare = false;
        return high == firstHigh ? Long.compareUnsigned(firstLow, low) <= 0 : Long.compareUnsigned(firstHigh, high) < 0;
    }

    private boolean mask() {
        int start = at;
        int length = number(3);
        if (peek(0) == '.') {
            at = start;
            if (offset != V4_OFFSET || !v4()) {
                return false;
            }
            length = Integer.bitCount((int) low);
            if (Integer.numberOfLeadingZeros(~(int) low) != length) {
                return false;
            }
        }
        int bits = offset + length;
        boolean four = isV4(firstHigh, firstLow);
        if (length < 0 || bits > 128 || four && bits < V4_OFFSET) {
            return false;
        }
        long highMask = leadingOnes(bits);
        long lowMask = leadingOnes(bits - 64);
        hostBits = (firstHigh & ~highMask | firstLow & ~lowMask) != 0;
        firstHigh &= highMask;
        firstLow &= lowMask;
        lastHigh = firstHigh | ~highMask;
        lastLow = firstLow | ~lowMask;
        if (!four && isV4(lastHigh, lastLow)) {
            // The mapped addresses at its end stand for IPv4, which an IPv6 prefix never holds.
            lastLow = MAPPED - 1;
        }
        bare = false;
        return true;
    }

    private boolean address() {
        int start = at;
        offset = V4_OFFSET;
        if (v4()) {
            return true;
        }
        offset = 0;
        boolean bracketed = start < end && text[start] == '[';
        at = bracketed ? start + 1 : start;
        if (!v6() || bracketed && peek(0) != ']') {
            return false;
        }
        at += bracketed ? 1 : 0;
        return true;
    }

    /** Some tools read a leading zero as octal, so zeros pass only where they pad every octet to three digits. */
    private boolean v4() {
        int start = at;
        long address = 0;
        boolean padded = false;
        for (int octet = 0; octet < 4; octet++) {
            if (octet > 0) {
                if (peek(0) != '.') {
                    return false;
                }
                at++;
            }
            padded |= peek(0) == '0' && isDigit(peek(1));
            int value = number(3);
            if (value < 0 || value > 255) {
                return false;
            }
            address = address << 8 | value;
        }
        high = 0;
        low = MAPPED | address;
        return !padded || at - start == "000.000.000.000".length();
    }

    private boolean v6() {
        int count = 0;
        int gap = -1;
        if (peek(0) == ':' && peek(1) == ':') {
            at += 2;
            gap = 0;
        }
        while (count < 8 && hex(peek(0)) >= 0) {
            int start = at;
            int value = 0;
            for (; at - start < 4 && hex(peek(0)) >= 0; at++) {
                value = value << 4 | hex(peek(0));
            }
            if (peek(0) == '.') {
                at = start;
                if (!v4()) {
                    return false;
                }
                groups[count++] = (int) low >>> 16;
                groups[count++] = (int) low & 0xffff;
                break;
            }
            groups[count++] = value;
            if (peek(0) == ':' && peek(1) == ':' && gap < 0) {
                gap = count;
                at += 2;
            } else if (peek(0) == ':' && hex(peek(1)) >= 0 && count < 8) {
                at++;
            } else {
                break;
            }
        }
        if (peek(0) == ':' || (gap < 0 ? count != 8 : count > 7)) {
            return false;
        }
        assemble(count, gap < 0 ? count : gap);
        return true;
    }

    private void assemble(int count, int gap) {
        int zeros = 8 - count;
        for (int index = 0; index < 8; index++) {
            high = high << 16 | low >>> 48;
            low = low << 16 | (index < gap ? groups[index] : index < gap + zeros ? 0 : groups[index - zeros]);
        }
    }

    /** A decimal number of at most that many digits, or -1. */
    private int number(int digits) {
        int start = at;
        int value = 0;
        for (; at - start <= digits && isDigit(peek(0)); at++) {
            value = 10 * value + text[at] - '0';
        }
        return at == start || at - start > digits ? -1 : value;
    }

    private void skipSpaces() {
        while (peek(0) == ' ') {
            at++;
        }
    }

    private char peek(int ahead) {
        return at + ahead < end ? text[at + ahead] : END;
    }

    private static boolean isDigit(char next) {
        return next >= '0' && next <= '9';
    }

    private static int hex(char next) {
        return next < 128 ? Character.digit(next, 16) : -1;
    }

    private static boolean isV4(long upper, long lower) {
        return upper == 0 && lower >>> 32 == 0xffff;
    }

    private static long leadingOnes(int count) {
        return count <= 0 ? 0 : -1L << 64 - Math.min(count, 64);
    }
}
