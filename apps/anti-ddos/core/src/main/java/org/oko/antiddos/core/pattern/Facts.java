package org.oko.antiddos.core.pattern;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;

/**
 * What a pattern can ask of a packet, as {@code facts.h} reads it.
 *
 * @param hasTransport whether a whole TCP, UDP or ICMP header is there
 * @param control TCP's flags, or ICMP's type and code
 * @param length of the IP packet
 * @param payload its first bytes, up to {@link #PAYLOAD_BYTES}
 * @param name the labels of a DNS query's name, in lower case; empty for any other packet
 */
public record Facts(IpAddress source, IpAddress destination, int protocol, boolean isFragment, boolean isLaterFragment,
        boolean hasTransport, int sourcePort, int destinationPort, int control, int length, int ttl, byte[] payload,
        List<String> name) {
    public static final int PAYLOAD_BYTES = 32;
    private static final int DNS_HEADER = 12;
    private static final int LONGEST_LABEL = 63;

    /** Empty unless the frame is IP. */
    public static Optional<Facts> of(byte[] frame) {
        Headers headers = new Headers().parse(frame);
        if (!headers.isIp()) {
            return Optional.empty();
        }
        int ip = headers.networkOffset();
        boolean four = headers.ipVersion() == 4;
        int stated = Bytes.u16(frame, ip + (four ? 2 : 4));
        int length = stated == 0 && four ? frame.length - ip : stated + (four ? 0 : 40);
        int end = Math.min(frame.length, ip + length);
        boolean whole = headers.payloadOffset() >= 0;
        int behindIp = headers.transportOffset() >= 0 ? headers.transportOffset()
            : ip + (four ? (frame[ip] & 15) * 4 : 48);
        int start = Math.min(end, whole ? headers.payloadOffset() : behindIp);
        boolean ports = headers.isTcp() || headers.isUdp();
        int control = headers.isTcp() ? headers.tcpFlags() & 0xff
            : headers.isIcmp() ? headers.icmpType() << Byte.SIZE | headers.icmpCode() : 0;
        return Optional.of(new Facts(headers.source(), headers.destination(), headers.protocol(), headers.isFragment(),
            headers.isLaterFragment(), whole, ports ? headers.sourcePort() : 0, ports ? headers.destinationPort() : 0,
            control, length, headers.ttl(), Arrays.copyOfRange(frame, start, Math.min(end, start + PAYLOAD_BYTES)),
            headers.isUdp() ? question(frame, start, end) : List.of()));
    }

    public Family family() {
        return Family.of(protocol);
    }

    public boolean isSyn() {
        return protocol == Headers.TCP && (control & (Headers.SYN | Headers.ACK)) == Headers.SYN;
    }

    public boolean isEchoRequest() {
        return family() == Family.ICMP && control >> Byte.SIZE == (source.isV4() ? 8 : 128);
    }

    private static List<String> question(byte[] frame, int start, int end) {
        if (start + DNS_HEADER + 5 > end || (Bytes.u16(frame, start + 2) & 0xf840) != 0
                || Bytes.u16(frame, start + 4) != 1 || Bytes.u32(frame, start + 6) != 0) {
            return List.of();
        }
        List<String> labels = new ArrayList<>();
        for (int at = start + DNS_HEADER; at + 5 <= end;) {
            int size = Bytes.u8(frame, at++);
            if (size == 0) {
                return List.copyOf(labels);
            }
            if (size > LONGEST_LABEL || at + size > end) {
                break;
            }
            labels.add(new String(frame, at, size, StandardCharsets.ISO_8859_1).toLowerCase(Locale.ROOT));
            at += size;
        }
        return List.of();
    }
}
