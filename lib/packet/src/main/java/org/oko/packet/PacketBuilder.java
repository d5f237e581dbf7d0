package org.oko.packet;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Builds Ethernet frames with right lengths and checksums. A builder may be changed and built again.
 *
 * <pre>
 * PacketBuilder.tcp("192.0.2.1", 40000, "192.0.2.2", 80).flags(Headers.SYN).options(new TcpOptions().mss(1460)).build()
 * </pre>
 */
public final class PacketBuilder {
    private static final byte[] NONE = {};

    private final int protocol;
    private final List<Integer> vlans = new ArrayList<>();
    private final List<Extension> extensions = new ArrayList<>();
    private IpAddress source;
    private IpAddress destination;
    private long sourceMac = 0x020000000001L;
    private long destinationMac = 0x020000000002L;
    private int ttl = 64;
    private int trafficClass;
    private int flowLabel;
    private int id = 1;
    private boolean dontFragment = true;
    private boolean fragment;
    private int fragmentOffset;
    private boolean moreFragments;
    private byte[] ipOptions = NONE;
    private int sourcePort;
    private int destinationPort;
    private long sequence;
    private long acknowledgement;
    private int flags = Headers.ACK;
    private int window = 65535;
    private int urgent;
    private byte[] tcpOptions = NONE;
    private int icmpTypeAndCode;
    private int icmpRest;
    private byte[] payload = NONE;

    private record Extension(int type, byte[] body) {
    }

    private PacketBuilder(IpAddress source, IpAddress destination, int protocol) {
        this.source = source;
        this.destination = destination;
        this.protocol = protocol;
    }

    /** Any protocol. One other than TCP, UDP and ICMP has only its payload. */
    public static PacketBuilder ip(IpAddress source, IpAddress destination, int protocol) {
        return new PacketBuilder(source, destination, protocol);
    }

    /** A plain ACK until {@link #flags} says otherwise. */
    public static PacketBuilder tcp(IpAddress source, int sourcePort, IpAddress destination, int destinationPort) {
        return ip(source, destination, Headers.TCP).ports(sourcePort, destinationPort);
    }

    public static PacketBuilder tcp(String source, int sourcePort, String destination, int destinationPort) {
        return tcp(IpAddress.parse(source), sourcePort, IpAddress.parse(destination), destinationPort);
    }

    public static PacketBuilder udp(IpAddress source, int sourcePort, IpAddress destination, int destinationPort) {
        return ip(source, destination, Headers.UDP).ports(sourcePort, destinationPort);
    }

    public static PacketBuilder udp(String source, int sourcePort, String destination, int destinationPort) {
        return udp(IpAddress.parse(source), sourcePort, IpAddress.parse(destination), destinationPort);
    }

    /** ICMP or ICMPv6, by the family of the addresses. */
    public static PacketBuilder icmp(IpAddress source, IpAddress destination, int type, int code) {
        PacketBuilder builder = ip(source, destination, source.isV4() ? Headers.ICMP : Headers.ICMPV6);
        builder.icmpTypeAndCode = type << 8 | code;
        return builder;
    }

    public static PacketBuilder icmp(String source, String destination, int type, int code) {
        return icmp(IpAddress.parse(source), IpAddress.parse(destination), type, code);
    }

    public PacketBuilder macs(long from, long to) {
        sourceMac = from;
        destinationMac = to;
        return this;
    }

    /** Adds a tag, outermost first. */
    public PacketBuilder vlan(int tag) {
        vlans.add(tag);
        return this;
    }

    public PacketBuilder source(IpAddress address) {
        source = address;
        return this;
    }

    public PacketBuilder destination(IpAddress address) {
        destination = address;
        return this;
    }

    public PacketBuilder ttl(int value) {
        ttl = value;
        return this;
    }

    /** DSCP and ECN. */
    public PacketBuilder trafficClass(int value) {
        trafficClass = value;
        return this;
    }

    public PacketBuilder flowLabel(int value) {
        flowLabel = value;
        return this;
    }

    /** The IPv4 id, or the id of an IPv6 fragment. */
    public PacketBuilder id(int value) {
        id = value;
        return this;
    }

    public PacketBuilder dontFragment(boolean value) {
        dontFragment = value;
        return this;
    }

    /** Marks a fragment at a byte offset. One past the start carries only the payload. */
    public PacketBuilder fragment(int offset, boolean more) {
        fragment = true;
        dontFragment = false;
        fragmentOffset = offset;
        moreFragments = more;
        return this;
    }

    /** IPv4 options, padded with zeros to whole words. */
    public PacketBuilder ipOptions(byte[] options) {
        ipOptions = padOptions(options);
        return this;
    }

    /** Adds an IPv6 extension header. The body follows its first two bytes, and is padded with zeros. */
    public PacketBuilder extension(int type, byte[] body) {
        extensions.add(new Extension(type, Arrays.copyOf(body, (body.length + 9 & ~7) - 2)));
        return this;
    }

    public PacketBuilder ports(int from, int to) {
        sourcePort = from;
        destinationPort = to;
        return this;
    }

    public PacketBuilder seq(long value) {
        sequence = value;
        return this;
    }

    public PacketBuilder ack(long value) {
        acknowledgement = value;
        return this;
    }

    public PacketBuilder flags(int value) {
        flags = value;
        return this;
    }

    public PacketBuilder window(int value) {
        window = value;
        return this;
    }

    public PacketBuilder urgent(int pointer) {
        urgent = pointer;
        return this;
    }

    public PacketBuilder options(TcpOptions options) {
        return options(options.toBytes());
    }

    public PacketBuilder options(byte[] options) {
        tcpOptions = padOptions(options);
        return this;
    }

    /** The second word of an ICMP header, such as an MTU. */
    public PacketBuilder icmpRest(int value) {
        icmpRest = value;
        return this;
    }

    public PacketBuilder echo(int identifier, int number) {
        return icmpRest(identifier << 16 | number);
    }

    public PacketBuilder payload(byte[] bytes) {
        payload = bytes.clone();
        return this;
    }

    /** That many zeros. */
    public PacketBuilder payload(int length) {
        payload = new byte[length];
        return this;
    }

    /** Takes the IP packet of a frame as the payload, as an ICMP error does. */
    public PacketBuilder quoting(byte[] frame) {
        return payload(Arrays.copyOfRange(frame, new Headers().parse(frame).networkOffset(), frame.length));
    }

    private static byte[] padOptions(byte[] options) {
        if (options.length > 40) {
            throw new IllegalArgumentException("Options take at most 40 bytes, not " + options.length);
        }
        return Arrays.copyOf(options, options.length + 3 & ~3);
    }

    public byte[] build() {
        if (source.isV4() != destination.isV4()) {
            throw new IllegalArgumentException(source + " and " + destination + " are of different families");
        }
        byte[] segment = fragmentOffset > 0 ? payload : segment();
        byte[] ip = source.isV4() ? v4Header(segment.length) : v6Header(segment.length);
        ByteBuffer frame = ByteBuffer.allocate(Headers.ETHERNET_LENGTH + 4 * vlans.size() + ip.length + segment.length);
        frame.putShort((short) (destinationMac >> 32)).putInt((int) destinationMac);
        frame.putShort((short) (sourceMac >> 32)).putInt((int) sourceMac);
        for (int tag : vlans) {
            frame.putShort((short) Headers.ETH_VLAN).putShort((short) tag);
        }
        frame.putShort((short) (source.isV4() ? Headers.ETH_IPV4 : Headers.ETH_IPV6));
        return frame.put(ip).put(segment).array();
    }

    private byte[] v4Header(int segmentLength) {
        int length = 20 + ipOptions.length;
        int fragmentField = (dontFragment ? 0x4000 : 0) | (moreFragments ? 0x2000 : 0) | fragmentOffset / 8;
        byte[] header = ByteBuffer.allocate(length).put((byte) (0x40 | length / 4)).put((byte) trafficClass)
            .putShort(lengthField(length + segmentLength)).putShort((short) id).putShort((short) fragmentField)
            .put((byte) ttl).put((byte) protocol).putShort((short) 0).put(source.bytes()).put(destination.bytes())
            .put(ipOptions).array();
        Bytes.put16(header, 10, checksum(sum(header)));
        return header;
    }

    private byte[] v6Header(int segmentLength) {
        List<Extension> chain = new ArrayList<>(extensions);
        if (fragment) {
            short position = (short) (fragmentOffset | (moreFragments ? 1 : 0));
            chain.add(new Extension(Headers.FRAGMENT, ByteBuffer.allocate(6).putShort(position).putInt(id).array()));
        }
        int chainLength = chain.stream().mapToInt(extension -> extension.body.length + 2).sum();
        ByteBuffer header = ByteBuffer.allocate(40 + chainLength).putInt(6 << 28 | trafficClass << 20 | flowLabel)
            .putShort(lengthField(chainLength + segmentLength)).put((byte) protocol).put((byte) ttl)
            .put(source.bytes()).put(destination.bytes());
        int nextHeaderAt = 6;
        for (Extension extension : chain) {
            header.put(nextHeaderAt, (byte) extension.type);
            nextHeaderAt = header.position();
            int size = extension.body.length + 2;
            int units = extension.type == Headers.AUTHENTICATION ? size / 4 - 2 : size / 8 - 1;
            header.put((byte) protocol).put((byte) units).put(extension.body);
        }
        return header.array();
    }

    /** Past 16 bits the field is 0, as Linux leaves it in offloaded segments. */
    private static short lengthField(int length) {
        return (short) (length > 0xffff ? 0 : length);
    }

    private byte[] segment() {
        return switch (protocol) {
            case Headers.TCP -> checksummed(16, withPorts(20 + tcpOptions.length).putInt((int) sequence)
                .putInt((int) acknowledgement).putShort((short) (5 + tcpOptions.length / 4 << 12 | flags))
                .putShort((short) window).putShort((short) 0).putShort((short) urgent).put(tcpOptions));
            case Headers.UDP -> checksummed(6, withPorts(8).putShort(lengthField(8 + payload.length))
                .putShort((short) 0));
            case Headers.ICMP, Headers.ICMPV6 -> checksummed(2, ByteBuffer.allocate(8 + payload.length)
                .putInt(icmpTypeAndCode << 16).putInt(icmpRest));
            default -> payload;
        };
    }

    private ByteBuffer withPorts(int headerLength) {
        return ByteBuffer.allocate(headerLength + payload.length).putShort((short) sourcePort)
            .putShort((short) destinationPort);
    }

    private byte[] checksummed(int at, ByteBuffer header) {
        byte[] segment = header.put(payload).array();
        long pseudoHeader = protocol == Headers.ICMP ? 0
            : sum(source.bytes()) + sum(destination.bytes()) + protocol + segment.length;
        int checksum = checksum(pseudoHeader + sum(segment));
        // In UDP, 0 means that there is no checksum.
        Bytes.put16(segment, at, checksum == 0 && protocol == Headers.UDP ? 0xffff : checksum);
        return segment;
    }

    private static long sum(byte[] bytes) {
        long sum = bytes.length % 2 == 0 ? 0 : Bytes.u8(bytes, bytes.length - 1) << 8;
        for (int at = 0; at + 1 < bytes.length; at += 2) {
            sum += Bytes.u16(bytes, at);
        }
        return sum;
    }

    private static int checksum(long sum) {
        long folded = sum;
        while (folded > 0xffff) {
            folded = (folded & 0xffff) + (folded >> 16);
        }
        return (int) ~folded & 0xffff;
    }
}
