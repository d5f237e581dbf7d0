package org.oko.pipeline;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.oko.packet.IpPrefix;

/**
 * Masked header fields, immutable and compared by content. Each {@code with}-style method returns a narrower copy, and
 * throws {@link IllegalArgumentException} if the field's prerequisite is missing or it contradicts an earlier field.
 *
 * <pre>Match.ANY.destination(address, 24).tcp().destinationPort(80).syn()</pre>
 */
public final class Match {
    public static final Match ANY = new Match(0, new long[Field.KEY_WORDS], new long[Field.KEY_WORDS]);

    public static final int IPV4 = 0x0800;
    public static final int ARP = 0x0806;
    public static final int IPV6 = 0x86dd;
    public static final int ICMP = 1;
    public static final int TCP = 6;
    public static final int UDP = 17;
    public static final int ICMPV6 = 58;
    public static final int SCTP = 132;
    public static final int VLAN_PRESENT = 0x1000;

    private static final Field[] FIELDS = Field.values();

    private final int present;
    private final long[] values;
    private final long[] masks;

    private Match(int present, long[] values, long[] masks) {
        this.present = present;
        this.values = values;
        this.masks = masks;
    }

    public Match inPort(int port) {
        return with(Field.IN_PORT, Integer.toUnsignedLong(port));
    }

    public Match metadata(long value, long mask) {
        return with(Field.METADATA, value, mask);
    }

    public Match vlan(int id) {
        if (id < 0 || id >= VLAN_PRESENT) {
            throw new IllegalArgumentException(id + " is no VLAN id");
        }
        return with(Field.VLAN_VID, VLAN_PRESENT | id);
    }

    public Match ethType(int type) {
        return with(Field.ETH_TYPE, type);
    }

    public Match ipv4() {
        return ethType(IPV4);
    }

    public Match ipv6() {
        return ethType(IPV6);
    }

    public Match arp() {
        return ethType(ARP);
    }

    public Match source(IpPrefix prefix) {
        return source(prefix.address().bytes(), prefix.length());
    }

    /** Matches a source prefix, given as 4 or 16 bytes, and with it the IP version. */
    public Match source(byte[] address, int prefixLength) {
        return prefix(Field.IPV4_SRC, Field.IPV6_SRC, address, prefixLength);
    }

    public Match destination(IpPrefix prefix) {
        return destination(prefix.address().bytes(), prefix.length());
    }

    /** Matches a destination prefix, given as 4 or 16 bytes, and with it the IP version. */
    public Match destination(byte[] address, int prefixLength) {
        return prefix(Field.IPV4_DST, Field.IPV6_DST, address, prefixLength);
    }

    /** Needs the IP version first, as do {@link #tcp()}, {@link #udp()} and {@link #icmp()}. */
    public Match protocol(int protocol) {
        return with(Field.IP_PROTO, protocol);
    }

    public Match tcp() {
        return protocol(TCP);
    }

    public Match udp() {
        return protocol(UDP);
    }

    /** Matches ICMP or ICMPv6, whichever fits the IP version. */
    public Match icmp() {
        return protocol(is(Field.ETH_TYPE, IPV6) ? ICMPV6 : ICMP);
    }

    public Match icmpType(int type) {
        return icmp().with(is(Field.ETH_TYPE, IPV6) ? Field.ICMPV6_TYPE : Field.ICMPV4_TYPE, type);
    }

    public Match icmpCode(int code) {
        return icmp().with(is(Field.ETH_TYPE, IPV6) ? Field.ICMPV6_CODE : Field.ICMPV4_CODE, code);
    }

    public Match sourcePort(int port) {
        return sourcePort(new MaskedPort(port, 0xffff));
    }

    public Match sourcePort(MaskedPort ports) {
        return with(portField(Field.TCP_SRC, Field.UDP_SRC, Field.SCTP_SRC), ports.value(), ports.mask());
    }

    public Match destinationPort(int port) {
        return destinationPort(new MaskedPort(port, 0xffff));
    }

    public Match destinationPort(MaskedPort ports) {
        return with(portField(Field.TCP_DST, Field.UDP_DST, Field.SCTP_DST), ports.value(), ports.mask());
    }

    public Match tcpFlags(int value, int mask) {
        return tcp().with(Field.TCP_FLAGS, value, mask);
    }

    /** Matches TCP with SYN set and ACK clear. */
    public Match syn() {
        return tcpFlags(0x02, 0x12);
    }

    /** Matches every fragment, or every packet that is none. */
    public Match fragment(boolean fragment) {
        return with(Field.IP_FRAG, fragment ? 1 : 0, 1);
    }

    public Match firstFragment() {
        return with(Field.IP_FRAG, 1, 3);
    }

    /** Matches the fragments that have no transport header. Their ports and flags read as 0. */
    public Match laterFragment() {
        return with(Field.IP_FRAG, 3, 3);
    }

    public Match with(Field field, long value) {
        return with(field, value, field.fullMask());
    }

    /** Matches the masked bits of a field of up to 64 bits. An empty mask changes nothing. */
    public Match with(Field field, long value, long mask) {
        if (field.bits() > Long.SIZE || (value & mask & ~field.fullMask()) != 0
                || mask == field.fullMask() && (value & ~mask) != 0) {
            throw new IllegalArgumentException(value + " is no value of " + field.label());
        }
        long used = mask & field.fullMask();
        if (used != 0 && used != field.fullMask() && !field.maskable()) {
            throw new IllegalArgumentException(field.label() + " cannot have a mask");
        }
        return narrow(field, new long[] {value << field.shift()}, new long[] {used << field.shift()});
    }

    /** Matches a field given as on the wire: big-endian, in {@link Field#bytes()} bytes. */
    public Match with(Field field, byte[] value, byte[] mask) {
        if (value.length != field.bytes() || mask.length != field.bytes()) {
            throw new IllegalArgumentException(field.label() + " has " + field.bytes() + " bytes, not " + value.length);
        }
        if (field.bits() <= Long.SIZE) {
            return with(field, number(value, 0, value.length), number(mask, 0, mask.length));
        }
        return narrow(field, new long[] {number(value, 0, 8), number(value, 8, 16)},
            new long[] {number(mask, 0, 8), number(mask, 8, 16)});
    }

    public boolean has(Field field) {
        return (present & 1 << field.ordinal()) != 0;
    }

    /** The matched fields, prerequisites first. */
    public List<Field> fields() {
        List<Field> fields = new ArrayList<>();
        for (int rest = present; rest != 0; rest &= rest - 1) {
            fields.add(FIELDS[Integer.numberOfTrailingZeros(rest)]);
        }
        return fields;
    }

    /** The value of a field of up to 64 bits, or 0 if it is not matched. */
    public long value(Field field) {
        return has(field) ? values[field.word()] >>> field.shift() & field.fullMask() : 0;
    }

    public long mask(Field field) {
        return has(field) ? masks[field.word()] >>> field.shift() & field.fullMask() : 0;
    }

    public byte[] valueBytes(Field field) {
        return bytes(field, value(field), values);
    }

    public byte[] maskBytes(Field field) {
        return bytes(field, mask(field), masks);
    }

    /** Whether every bit of the field is matched, so that it needs no mask on the wire. */
    public boolean isExact(Field field) {
        return mask(field) == field.fullMask() && (field.bits() <= Long.SIZE || masks[field.word() + 1] == -1L);
    }

    /** One word of the flow key that a packet must have under {@link #maskWord}. */
    public long valueWord(int word) {
        return values[word];
    }

    public long maskWord(int word) {
        return masks[word];
    }

    public boolean matches(long[] flowKey) {
        for (int word = 0; word < Field.KEY_WORDS; word++) {
            if ((flowKey[word] & masks[word]) != values[word]) {
                return false;
            }
        }
        return true;
    }

    /** Whether this matches every packet that the other does. */
    public boolean covers(Match other) {
        for (int word = 0; word < Field.KEY_WORDS; word++) {
            if ((masks[word] & ~other.masks[word]) != 0) {
                return false;
            }
        }
        return matches(other.values);
    }

    /** Whether some packet matches both. */
    public boolean overlaps(Match other) {
        for (int word = 0; word < Field.KEY_WORDS; word++) {
            if (((values[word] ^ other.values[word]) & masks[word] & other.masks[word]) != 0) {
                return false;
            }
        }
        return true;
    }

    /** Whether the fields so far imply the header that holds this field. */
    public boolean allows(Field field) {
        return switch (field) {
            case IN_PORT, METADATA, ETH_DST, ETH_SRC, ETH_TYPE, VLAN_VID -> true;
            case VLAN_PCP -> (value(Field.VLAN_VID) & VLAN_PRESENT) != 0;
            case IP_DSCP, IP_ECN, IP_PROTO, IP_FRAG, IP_TTL, IP_LENGTH ->
                is(Field.ETH_TYPE, IPV4) || is(Field.ETH_TYPE, IPV6);
            case IPV4_SRC, IPV4_DST -> is(Field.ETH_TYPE, IPV4);
            case IPV6_SRC, IPV6_DST -> is(Field.ETH_TYPE, IPV6);
            case ARP_OP, ARP_SPA, ARP_TPA -> is(Field.ETH_TYPE, ARP);
            case TCP_SRC, TCP_DST, TCP_FLAGS -> is(Field.IP_PROTO, TCP);
            case UDP_SRC, UDP_DST -> is(Field.IP_PROTO, UDP);
            case SCTP_SRC, SCTP_DST -> is(Field.IP_PROTO, SCTP);
            case ICMPV4_TYPE, ICMPV4_CODE -> is(Field.ETH_TYPE, IPV4) && is(Field.IP_PROTO, ICMP);
            case ICMPV6_TYPE, ICMPV6_CODE -> is(Field.ETH_TYPE, IPV6) && is(Field.IP_PROTO, ICMPV6);
        };
    }

    private boolean is(Field field, long value) {
        return has(field) && value(field) == value;
    }

    private Field portField(Field tcp, Field udp, Field sctp) {
        if (is(Field.IP_PROTO, SCTP)) {
            return sctp;
        }
        return is(Field.IP_PROTO, UDP) ? udp : tcp;
    }

    private Match prefix(Field ipv4Field, Field ipv6Field, byte[] address, int length) {
        if (length < 0 || length > address.length * Byte.SIZE) {
            throw new IllegalArgumentException("/" + length + " is no prefix of a " + address.length + "-byte address");
        }
        byte[] mask = new byte[address.length];
        for (int bit = 0; bit < length; bit++) {
            mask[bit / Byte.SIZE] |= (byte) (0x80 >> bit % Byte.SIZE);
        }
        return address.length == 4 ? ipv4().with(ipv4Field, address, mask) : ipv6().with(ipv6Field, address, mask);
    }

    private Match narrow(Field field, long[] value, long[] mask) {
        if (mask[0] == 0 && mask[mask.length - 1] == 0) {
            return this;
        }
        if (!allows(field)) {
            throw new IllegalArgumentException(field.label() + " needs its protocol matched first, in: " + this);
        }
        long[] newValues = values.clone();
        long[] newMasks = masks.clone();
        for (int index = 0; index < value.length; index++) {
            int word = field.word() + index;
            if (((values[word] ^ value[index]) & masks[word] & mask[index]) != 0) {
                throw new IllegalArgumentException(field.label() + " is matched twice, with two values, in: " + this);
            }
            newValues[word] |= value[index] & mask[index];
            newMasks[word] |= mask[index];
        }
        return new Match(present | 1 << field.ordinal(), newValues, newMasks);
    }

    private static long number(byte[] bytes, int from, int to) {
        long number = 0;
        for (int index = from; index < to; index++) {
            number = number << Byte.SIZE | bytes[index] & 0xff;
        }
        return number;
    }

    private static byte[] bytes(Field field, long narrow, long[] words) {
        if (field.bits() > Long.SIZE) {
            return ByteBuffer.allocate(16).putLong(words[field.word()]).putLong(words[field.word() + 1]).array();
        }
        return Arrays.copyOfRange(ByteBuffer.allocate(8).putLong(narrow).array(), 8 - field.bytes(), 8);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Match that && present == that.present && Arrays.equals(values, that.values)
            && Arrays.equals(masks, that.masks);
    }

    @Override
    public int hashCode() {
        long hash = present;
        for (int word = 0; word < Field.KEY_WORDS; word++) {
            hash = (hash ^ hash >>> 32 ^ values[word]) * 0x9e3779b97f4a7c15L + masks[word];
        }
        return Long.hashCode(hash);
    }

    /** Prints as {@code eth_type=0x800,ip_proto=6,ipv4_dst=10.0.0.0/24}; equal matches print the same. */
    @Override
    public String toString() {
        return present == 0 ? "any"
            : fields().stream().map(field -> FieldText.of(this, field)).collect(Collectors.joining(","));
    }
}
