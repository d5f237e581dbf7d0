package org.oko.packet;

/**
 * A reusable view of one Ethernet frame's headers. {@link #parse} allocates nothing and accepts any bytes. Offsets are
 * indexes into the array that was parsed. Read a layer's fields only after its {@code is…} method said yes.
 */
public final class Headers {
    public static final int ETHERNET_LENGTH = 14;
    public static final int ETH_IPV4 = 0x0800;
    public static final int ETH_ARP = 0x0806;
    public static final int ETH_VLAN = 0x8100;
    public static final int ETH_QINQ = 0x88a8;
    public static final int ETH_IPV6 = 0x86dd;

    public static final int ICMP = 1;
    public static final int TCP = 6;
    public static final int UDP = 17;
    public static final int ICMPV6 = 58;

    public static final int FIN = 0x01;
    public static final int SYN = 0x02;
    public static final int RST = 0x04;
    public static final int PSH = 0x08;
    public static final int ACK = 0x10;
    public static final int URG = 0x20;
    public static final int ECE = 0x40;
    public static final int CWR = 0x80;

    static final int HOP_BY_HOP = 0;
    static final int ROUTING = 43;
    static final int FRAGMENT = 44;
    static final int AUTHENTICATION = 51;
    static final int DESTINATION_OPTIONS = 60;

    private byte[] frame = new byte[0];
    private int etherType;
    private int vlan;
    private int version;
    private int network;
    private int protocol;
    private int transport;
    private int payload;
    private int end;
    private boolean fragment;
    private boolean laterFragment;

    public Headers parse(byte[] bytes) {
        return parse(bytes, 0, bytes.length);
    }

    public Headers parse(byte[] bytes, int offset, int length) {
        frame = bytes;
        end = offset + length;
        etherType = 0;
        vlan = -1;
        version = 0;
        protocol = -1;
        transport = -1;
        payload = -1;
        fragment = false;
        laterFragment = false;
        network = offset + ETHERNET_LENGTH;
        if (network > end) {
            return this;
        }
        etherType = Bytes.u16(bytes, network - 2);
        while ((etherType == ETH_VLAN || etherType == ETH_QINQ) && network + 4 <= end) {
            vlan = vlan < 0 ? Bytes.u16(bytes, network) & 0xfff : vlan;
            etherType = Bytes.u16(bytes, network + 2);
            network += 4;
        }
        if (etherType == ETH_IPV4) {
            parseV4();
        } else if (etherType == ETH_IPV6) {
            parseV6();
        }
        return this;
    }

    private void parseV4() {
        if (network + 20 > end || Bytes.u8(frame, network) >> 4 != 4) {
            return;
        }
        int headerLength = (frame[network] & 15) * 4;
        int total = Bytes.u16(frame, network + 2);
        // Segmentation offload leaves the length 0.
        int packetEnd = total == 0 ? end : Math.min(end, network + total);
        if (headerLength < 20 || network + headerLength > packetEnd) {
            return;
        }
        version = 4;
        end = packetEnd;
        protocol = Bytes.u8(frame, network + 9);
        int fragmentField = Bytes.u16(frame, network + 6);
        fragment = (fragmentField & 0x3fff) != 0;
        laterFragment = (fragmentField & 0x1fff) != 0;
        parseTransport(network + headerLength);
    }

    private void parseV6() {
        if (network + 40 > end || Bytes.u8(frame, network) >> 4 != 6) {
            return;
        }
        version = 6;
        int payloadLength = Bytes.u16(frame, network + 4);
        end = payloadLength == 0 ? end : Math.min(end, network + 40 + payloadLength);
        protocol = Bytes.u8(frame, network + 6);
        int at = network + 40;
        while (isExtension(protocol) && !laterFragment && at + 8 <= end) {
            int units = Bytes.u8(frame, at + 1);
            int size = protocol == AUTHENTICATION ? (units + 2) * 4 : (units + 1) * 8;
            if (protocol == FRAGMENT) {
                int fragmentField = Bytes.u16(frame, at + 2);
                fragment |= (fragmentField & 0xfff9) != 0;
                laterFragment = (fragmentField & 0xfff8) != 0;
                size = 8;
            }
            protocol = Bytes.u8(frame, at);
            at += size;
        }
        parseTransport(at);
    }

    private static boolean isExtension(int next) {
        return next == HOP_BY_HOP || next == ROUTING || next == FRAGMENT || next == AUTHENTICATION
            || next == DESTINATION_OPTIONS;
    }

    private void parseTransport(int at) {
        if (laterFragment || at > end) {
            return;
        }
        transport = at;
        if (protocol == TCP && at + 20 <= end) {
            int headerLength = (Bytes.u8(frame, at + 12) >> 4) * 4;
            payload = headerLength >= 20 && at + headerLength <= end ? at + headerLength : -1;
        } else if ((protocol == UDP || protocol == (version == 4 ? ICMP : ICMPV6)) && at + 8 <= end) {
            payload = at + 8;
        }
    }

    /** The type after all VLAN tags; 0 for a runt. */
    public int etherType() {
        return etherType;
    }

    /** The outermost VLAN id, or -1. */
    public int vlan() {
        return vlan;
    }

    /** 4 or 6, or 0 without a whole IP header. */
    public int ipVersion() {
        return version;
    }

    public boolean isIp() {
        return version != 0;
    }

    public int networkOffset() {
        return network;
    }

    /** The protocol after all IPv6 extension headers, or -1. */
    public int protocol() {
        return protocol;
    }

    public int ttl() {
        return Bytes.u8(frame, network + (version == 4 ? 8 : 7));
    }

    /** Any fragment of a larger packet. An IPv6 atomic fragment is none. */
    public boolean isFragment() {
        return fragment;
    }

    /** A fragment without the transport header. */
    public boolean isLaterFragment() {
        return laterFragment;
    }

    /** 4 or 16. */
    public int addressLength() {
        return version == 4 ? 4 : 16;
    }

    public int sourceOffset() {
        return network + (version == 4 ? 12 : 8);
    }

    public int destinationOffset() {
        return sourceOffset() + addressLength();
    }

    /** Allocates; hot paths use {@link #sourceOffset}. */
    public IpAddress source() {
        return IpAddress.of(frame, sourceOffset(), addressLength());
    }

    public IpAddress destination() {
        return IpAddress.of(frame, destinationOffset(), addressLength());
    }

    /** Where the transport header starts, or -1. */
    public int transportOffset() {
        return transport;
    }

    /** A whole TCP header, options included, is there. */
    public boolean isTcp() {
        return protocol == TCP && payload >= 0;
    }

    public boolean isUdp() {
        return protocol == UDP && payload >= 0;
    }

    /** ICMP in IPv4 or ICMPv6 in IPv6. */
    public boolean isIcmp() {
        return (protocol == ICMP || protocol == ICMPV6) && payload >= 0;
    }

    public int sourcePort() {
        return Bytes.u16(frame, transport);
    }

    public int destinationPort() {
        return Bytes.u16(frame, transport + 2);
    }

    public long sequence() {
        return Bytes.u32(frame, transport + 4);
    }

    public long acknowledgement() {
        return Bytes.u32(frame, transport + 8);
    }

    /** The twelve flag bits. */
    public int tcpFlags() {
        return Bytes.u16(frame, transport + 12) & 0xfff;
    }

    /** TCP with SYN set and ACK clear. Safe on any frame. */
    public boolean isSyn() {
        return isTcp() && (tcpFlags() & (SYN | ACK)) == SYN;
    }

    /** Safe on any frame. */
    public boolean isSynAck() {
        return isTcp() && (tcpFlags() & (SYN | ACK)) == (SYN | ACK);
    }

    public int window() {
        return Bytes.u16(frame, transport + 14);
    }

    public int icmpType() {
        return Bytes.u8(frame, transport);
    }

    public int icmpCode() {
        return Bytes.u8(frame, transport + 1);
    }

    /** Where the TCP, UDP or ICMP payload starts, or -1. */
    public int payloadOffset() {
        return payload;
    }

    /** Without Ethernet padding. */
    public int payloadLength() {
        return payload < 0 ? 0 : end - payload;
    }
}
