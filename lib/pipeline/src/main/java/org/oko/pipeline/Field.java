package org.oko.pipeline;

import java.util.Locale;

/**
 * The fields that a rule can match, each with its OXM identity and its place in a flow key. A flow key is
 * {@link #KEY_WORDS} 64-bit words; fields whose prerequisites exclude each other share bits. Prerequisites come first
 * in this order, as OpenFlow wants them on the wire.
 */
public enum Field {
    IN_PORT(0, 4, 32, 1, 32, false),
    METADATA(2, 8, 64, 0, 0, true),
    ETH_DST(3, 6, 48, 4, 0, true),
    ETH_SRC(4, 6, 48, 5, 0, true),
    /** The type after all VLAN tags. */
    ETH_TYPE(5, 2, 16, 1, 16, false),
    /** The outer tag's id, with 0x1000 set if there is a tag. */
    VLAN_VID(6, 2, 13, 2, 0, true),
    VLAN_PCP(7, 1, 3, 2, 13, false),
    IP_DSCP(8, 1, 6, 1, 2, false),
    IP_ECN(9, 1, 2, 1, 0, false),
    /** For IPv6 the protocol after the extension headers, and 44 in a fragment other than the first. */
    IP_PROTO(10, 1, 8, 1, 8, false),
    IPV4_SRC(11, 4, 32, 3, 32, true),
    IPV4_DST(12, 4, 32, 3, 0, true),
    TCP_SRC(13, 2, 16, 2, 48, true),
    TCP_DST(14, 2, 16, 2, 32, true),
    UDP_SRC(15, 2, 16, 2, 48, true),
    UDP_DST(16, 2, 16, 2, 32, true),
    SCTP_SRC(17, 2, 16, 2, 48, true),
    SCTP_DST(18, 2, 16, 2, 32, true),
    ICMPV4_TYPE(19, 1, 8, 2, 48, false),
    ICMPV4_CODE(20, 1, 8, 2, 32, false),
    ARP_OP(21, 2, 16, 4, 48, false),
    ARP_SPA(22, 4, 32, 3, 32, true),
    ARP_TPA(23, 4, 32, 3, 0, true),
    IPV6_SRC(26, 16, 128, 6, 0, true),
    IPV6_DST(27, 16, 128, 8, 0, true),
    ICMPV6_TYPE(29, 1, 8, 2, 48, false),
    ICMPV6_CODE(30, 1, 8, 2, 32, false),
    /** Field 42 of the ONF experimenter class. */
    TCP_FLAGS(42, 2, 12, 2, 16, true),
    /** Field 26 of Nicira's class 1: bit 0 is set in any fragment, and bit 1 in all but the first. */
    IP_FRAG(26, 1, 2, 2, 28, true),
    /** Field 29 of Nicira's class 1, and IPv6's hop limit. It needs {@link Capabilities.Feature#LENGTH_AND_TTL}. */
    IP_TTL(29, 1, 8, 5, 48, true),
    /** Field 1 of Oko's experimenter class: IPv4's total length or IPv6's payload length. It needs the same. */
    IP_LENGTH(1, 2, 16, 4, 48, true);

    public static final int KEY_WORDS = 10;
    public static final int CLASS_BASIC = 0x8000;
    public static final int CLASS_NICIRA = 0x0001;
    public static final int CLASS_EXPERIMENTER = 0xffff;
    public static final int ONF_EXPERIMENTER = 0x4f4e4600;
    public static final int OKO_EXPERIMENTER = 0x00024f4b;

    private final int oxmField;
    private final int bytes;
    private final int bits;
    private final int word;
    private final int shift;
    private final boolean maskable;

    Field(int oxmField, int bytes, int bits, int word, int shift, boolean maskable) {
        this.oxmField = oxmField;
        this.bytes = bytes;
        this.bits = bits;
        this.word = word;
        this.shift = shift;
        this.maskable = maskable;
    }

    public int oxmClass() {
        return switch (this) {
            case TCP_FLAGS, IP_LENGTH -> CLASS_EXPERIMENTER;
            case IP_FRAG, IP_TTL -> CLASS_NICIRA;
            default -> CLASS_BASIC;
        };
    }

    /** The id that follows the header of a field of the experimenter class, or 0. */
    public int experimenter() {
        return switch (this) {
            case TCP_FLAGS -> ONF_EXPERIMENTER;
            case IP_LENGTH -> OKO_EXPERIMENTER;
            default -> 0;
        };
    }

    public int oxmField() {
        return oxmField;
    }

    /** The size of the value on the wire. */
    public int bytes() {
        return bytes;
    }

    public int bits() {
        return bits;
    }

    /** The word of the flow key that holds the field. An IPv6 address has its high half there, and its low next. */
    public int word() {
        return word;
    }

    public int shift() {
        return shift;
    }

    public boolean maskable() {
        return maskable;
    }

    /** The mask of an exact match, or of either half of an IPv6 address. */
    public long fullMask() {
        return bits >= Long.SIZE ? -1L : (1L << bits) - 1;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
