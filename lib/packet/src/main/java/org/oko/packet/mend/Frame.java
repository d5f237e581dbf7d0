package org.oko.packet.mend;

import org.oko.packet.Bytes;
import org.oko.packet.Headers;

/** One frame while it is held back, with what the mending needs to know of it. Frames are reused. */
final class Frame {
    static final int IPV6_HEADER = 40;

    private static final int SMALLEST_ARRAY = 96;
    private static final int TCP_HEADER = 20;
    /** Of a packet that is not TCP, this much tells it from others. */
    private static final int TELLING_BYTES = 64;

    byte[] bytes = new byte[SMALLEST_ARRAY];
    /** How much of {@link #bytes} is the frame's. */
    int kept;
    int captured;
    int length;
    long number;
    long time;
    /** The bits of its {@link Reason}s. */
    int reasons;

    /** 4 or 6. The fields below hold only if it is not 0. */
    int version;
    int network;
    /** The frame's length by its IP header, or 0 if that says 0. */
    int claimed;
    int ipId;
    /** The same for both directions, on any VLAN. */
    long connection;
    boolean fromLowerEnd;
    /** A hash of all that neither a bridge nor a router changes. */
    long content;
    /** A hash of the place of recording and of what a router changes. */
    int hop;
    /** The VLAN ids, the outer one in the upper half. */
    int tags;
    /** A hash of the ids of the virtual networks that it was taken out of, or 0. */
    int overlay;
    boolean fragment;
    /** Where TCP starts, or -1. It may be cut or malformed. */
    int tcp;
    /** Where the TCP header ends, or 0 if it is malformed. */
    int tcpEnd;
    int seq;
    int ack;
    boolean acks;
    /** The sequence numbers that it takes. */
    int span;

    /** Takes a frame that has zeros for what was not captured, and has just been parsed. */
    void fill(byte[] buffer, int offset, Headers headers, int place, boolean headersOnly) {
        version = headers.ipVersion();
        tcp = -1;
        tcpEnd = 0;
        span = 0;
        claimed = 0;
        fragment = headers.isFragment();
        if (version != 0) {
            describe(buffer, offset, headers, place);
        }
        kept = headersOnly && tcpEnd > 0 ? Math.min(captured, tcpEnd) : captured;
        if (kept > bytes.length || bytes.length > 4 * Math.max(kept, SMALLEST_ARRAY)) {
            bytes = new byte[Math.max(kept, SMALLEST_ARRAY)];
        }
        System.arraycopy(buffer, offset, bytes, 0, kept);
    }

    private void describe(byte[] buffer, int offset, Headers headers, int place) {
        int ip = headers.networkOffset();
        network = ip - offset;
        int stated = Bytes.u16(buffer, offset + lengthField());
        claimed = stated == 0 ? 0 : lengthBase() + stated;
        tags = network == Headers.ETHERNET_LENGTH ? 0 : (Bytes.u16(buffer, offset + 14) & 0xfff) << 16
            | (network == Headers.ETHERNET_LENGTH + 4 ? 0 : Bytes.u16(buffer, offset + 18) & 0xfff);
        hop = (int) mix(Bytes.i64(buffer, offset) + place, Bytes.u32(buffer, offset + 8) << 8 | headers.ttl());
        long from;
        long to;
        if (version == 4) {
            ipId = Bytes.u16(buffer, ip + 4);
            from = Bytes.u32(buffer, ip + 12) << 16;
            to = Bytes.u32(buffer, ip + 16) << 16;
            content = Bytes.i64(buffer, ip) & 0xffff_ffff_ffffL;
        } else {
            ipId = 0;
            from = mix(mix(0, Bytes.i64(buffer, ip + 8)), Bytes.i64(buffer, ip + 16));
            to = mix(mix(0, Bytes.i64(buffer, ip + 24)), Bytes.i64(buffer, ip + 32));
            content = Bytes.i64(buffer, ip) & 0xf_ffff_ffff_ff00L;
        }
        int transport = headers.transportOffset();
        boolean isTcp = headers.protocol() == Headers.TCP && transport >= 0;
        if (headers.isUdp() || isTcp && transport + 4 <= offset + length) {
            from ^= headers.sourcePort();
            to ^= headers.destinationPort();
        }
        fromLowerEnd = from < to;
        connection = mix(mix(headers.protocol(), Math.min(from, to)), Math.max(from, to));
        content = mix(connection + (fromLowerEnd ? 1 : 0), content);
        tcp = isTcp ? transport - offset : -1;
        if (isTcp && tcp + TCP_HEADER <= length) {
            describeTcp(buffer, transport, offset + captured);
        } else {
            // Offloading changes a checksum, so that of UDP is left out.
            int start = headers.isUdp() ? headers.payloadOffset() : headers.destinationOffset();
            hash(buffer, start, Math.min(start + TELLING_BYTES, offset + Math.min(captured, packetEnd())));
        }
    }

    private void describeTcp(byte[] buffer, int at, int capturedEnd) {
        seq = Bytes.i32(buffer, at + 4);
        ack = Bytes.i32(buffer, at + 8);
        int flags = buffer[at + 13];
        acks = (flags & Headers.ACK) != 0;
        int headerLength = (Bytes.u8(buffer, at + 12) >> 4) * 4;
        if (headerLength >= TCP_HEADER && tcp + headerLength <= packetEnd()) {
            tcpEnd = tcp + headerLength;
            span = packetEnd() - tcpEnd + Integer.bitCount(flags & (Headers.SYN | Headers.FIN));
        }
        content = mix(mix(content, Bytes.i64(buffer, at + 4)), Bytes.u32(buffer, at + 12));
        hash(buffer, at + TCP_HEADER, Math.min(at + headerLength, capturedEnd));
    }

    private void hash(byte[] buffer, int start, int end) {
        int size = end - start;
        if (size >= Long.BYTES) {
            // The last word may overlap the one before it. TCP's time stamps then need no loop.
            content = mix(mix(content, Bytes.i64(buffer, start)), Bytes.i64(buffer, end - Long.BYTES));
            for (int at = start + Long.BYTES; at < end - Long.BYTES; at += Long.BYTES) {
                content = mix(content, Bytes.i64(buffer, at));
            }
        } else {
            for (int at = start; at < end; at++) {
                content = mix(content, buffer[at]);
            }
        }
    }

    private int packetEnd() {
        return claimed == 0 ? length : claimed;
    }

    boolean isTcp() {
        return tcpEnd > 0 && !fragment;
    }

    int lengthField() {
        return network + (version == 4 ? 2 : 4);
    }

    /** Where the IP length counts from. */
    int lengthBase() {
        return network + (version == 4 ? 0 : IPV6_HEADER);
    }

    void note(Reason reason) {
        reasons |= reason.bit();
    }

    boolean has(Reason reason) {
        return (reasons & reason.bit()) != 0;
    }

    static long mix(long hash, long word) {
        long product = (hash ^ word) * 0x9e3779b97f4a7c15L;
        return product ^ product >>> 32;
    }
}
