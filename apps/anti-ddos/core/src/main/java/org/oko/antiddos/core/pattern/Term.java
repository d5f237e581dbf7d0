package org.oko.antiddos.core.pattern;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;

/** One condition of a pattern. Its text is {@code key=value}, or a bare word. */
public sealed interface Term {
    /** A pattern has at most one term of each key, in this order. */
    enum Key {
        OUTBOUND, FAMILY, PROTOCOL, FRAGMENT, FLAGS, TYPE, FROM, SOURCE_PORT, TO, PORT, LENGTH, TTL, PAYLOAD,
        NOT_PAYLOAD, ZONE, IDLE
    }

    Key key();

    boolean matches(Facts packet);

    String value();

    /** Sent by the service, and not to it. */
    record Outbound() implements Term {
        @Override
        public Key key() {
            return Key.OUTBOUND;
        }

        @Override
        public boolean matches(Facts packet) {
            return true;
        }

        @Override
        public String value() {
            return "outbound";
        }
    }

    record Of(Family family) implements Term {
        @Override
        public Key key() {
            return Key.FAMILY;
        }

        @Override
        public boolean matches(Facts packet) {
            return packet.family() == family;
        }

        @Override
        public String value() {
            return family.name().toLowerCase(Locale.ROOT);
        }
    }

    record Fragment(boolean onlyLater) implements Term {
        @Override
        public Key key() {
            return Key.FRAGMENT;
        }

        @Override
        public boolean matches(Facts packet) {
            return onlyLater ? packet.isLaterFragment() : packet.isFragment();
        }

        @Override
        public String value() {
            return onlyLater ? "later" : "any";
        }
    }

    /** Exactly these of TCP's six flags. */
    record Flags(int bits) implements Term {
        public static final int MASK = 0x3f;
        /** From the lowest bit. */
        public static final List<String> NAMES = List.of("fin", "syn", "rst", "psh", "ack", "urg");

        public boolean isSyn() {
            return (bits & (Headers.SYN | Headers.ACK)) == Headers.SYN;
        }

        @Override
        public Key key() {
            return Key.FLAGS;
        }

        @Override
        public boolean matches(Facts packet) {
            return (packet.control() & MASK) == bits;
        }

        @Override
        public String value() {
            return bits == 0 ? "none" : IntStream.range(0, NAMES.size()).filter(bit -> (bits >> bit & 1) != 0)
                .mapToObj(NAMES::get).collect(Collectors.joining("+"));
        }
    }

    /** An ICMP type, and its code or -1 for any. */
    record Type(int type, int code) implements Term {
        @Override
        public Key key() {
            return Key.TYPE;
        }

        @Override
        public boolean matches(Facts packet) {
            return packet.control() >> Byte.SIZE == type && (code < 0 || (packet.control() & 0xff) == code);
        }

        @Override
        public String value() {
            return type + (code < 0 ? "" : "/" + code);
        }
    }

    record Prefix(Key key, IpPrefix prefix) implements Term {
        @Override
        public boolean matches(Facts packet) {
            return prefix.contains(key == Key.FROM ? packet.source() : packet.destination());
        }

        @Override
        public String value() {
            return prefix.isHost() ? prefix.address().toString() : prefix.toString();
        }
    }

    /** A number from {@code low} to {@code high}. */
    record Span(Key key, int low, int high) implements Term {
        public static Span of(Key key, int only) {
            return new Span(key, only, only);
        }

        public static int read(Key key, Facts packet) {
            return switch (key) {
                case PROTOCOL -> packet.protocol();
                case SOURCE_PORT -> packet.sourcePort();
                case PORT -> packet.destinationPort();
                case LENGTH -> packet.length();
                case TTL -> packet.ttl();
                default -> throw new IllegalArgumentException(key + " is no number");
            };
        }

        @Override
        public boolean matches(Facts packet) {
            return read(key, packet) >= low && read(key, packet) <= high;
        }

        @Override
        public String value() {
            return low == high ? Integer.toString(low) : low + "-" + high;
        }
    }

    /** How the payload starts, or does not: hexadecimal, with {@code xx} for any byte. */
    record Payload(Key key, String value) implements Term {
        public static final String ANY = "xx";

        public int size() {
            return value.length() / 2;
        }

        /** -1 for any. */
        public int byteAt(int index) {
            return value.startsWith(ANY, 2 * index) ? -1 : HexFormat.fromHexDigits(value, 2 * index, 2 * index + 2);
        }

        @Override
        public boolean matches(Facts packet) {
            byte[] bytes = packet.payload();
            boolean starts = bytes.length >= size() || key == Key.NOT_PAYLOAD;
            for (int index = 0; starts && index < size(); index++) {
                starts = byteAt(index) < 0 || byteAt(index) == (index < bytes.length ? bytes[index] & 0xff : 0);
            }
            return starts == (key == Key.PAYLOAD);
        }
    }

    /** DNS queries for names under a zone. The switch spares those that have had a real answer. */
    record Zone(List<String> labels) implements Term {
        /** Other bytes have no place in a signature's text. */
        public static boolean isLabel(String label) {
            return label.matches("[a-z0-9_-]{1,63}");
        }

        @Override
        public Key key() {
            return Key.ZONE;
        }

        @Override
        public boolean matches(Facts packet) {
            List<String> name = packet.name();
            return name.subList(Math.max(0, name.size() - labels.size()), name.size()).equals(labels);
        }

        @Override
        public String value() {
            return String.join(".", labels);
        }
    }

    /** From a source with at least this many connections that it has never used. Only the switch can tell. */
    record Idle(int connections) implements Term {
        @Override
        public Key key() {
            return Key.IDLE;
        }

        @Override
        public boolean matches(Facts packet) {
            return false;
        }

        @Override
        public String value() {
            return Integer.toString(connections);
        }
    }
}
