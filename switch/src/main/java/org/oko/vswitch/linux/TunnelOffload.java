package org.oko.vswitch.linux;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.vswitch.jvm.Frame;

/**
 * Does the checksum and segmentation work that is owed on a packet inside a tunnel. The offload header describes such a
 * packet as plain TCP or UDP, so Linux would apply the work to the outer headers, or drop the frame.
 *
 * <pre>
 * | Ethernet | outer IP, or MPLS | UDP, GRE or nothing | anything | inner IP | TCP or UDP | payload |
 *                                                                 ^ inner    ^ transport  ^ payload
 * </pre>
 *
 * The inner IP header is found from the start of the checksum backwards, so the tunnel's own format does not matter.
 */
final class TunnelOffload {
    private static final VarHandle NATIVE16 =
        MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.nativeOrder());
    // Offsets in struct virtio_net_hdr, and its values.
    private static final int FLAGS = 0;
    private static final int SEGMENTATION = 1;
    private static final int SEGMENT_SIZE = 4;
    private static final int CHECKSUM_START = 6;
    private static final int CHECKSUM_OFFSET = 8;
    private static final int NEEDS_CHECKSUM = 1;

    private static final int MPLS = 0x8847;
    private static final int GRE = 47;
    private static final int GRE_HAS_CHECKSUM = 0x80;
    private static final int IPV4_HEADER = 20;
    private static final int IPV6_HEADER = 40;
    private static final int TCP_HEADER = 20;
    private static final int UDP_HEADER = 8;
    private static final int TCP_CHECKSUM = 16;
    private static final int UDP_CHECKSUM = 6;

    private final Headers outer = new Headers();
    private final Frame finished = new Frame();
    private byte[] piece = new byte[0];
    // These count from the start of the frame.
    private int inner;
    private int transport;
    private int payload;
    private boolean tcp;

    /** Hands over the frames that go on the wire. Returns false, having done nothing, if Linux can do the work. */
    boolean finish(Frame frame, Consumer<Frame> wire) {
        if (!frame.hasOffloadHeader() || (offload8(frame, FLAGS) & NEEDS_CHECKSUM) == 0 || !locate(frame)) {
            return false;
        }
        int total = frame.length() - payload;
        int most = offload8(frame, SEGMENTATION) == 0 ? total : Math.max(1, offload16(frame, SEGMENT_SIZE));
        int done = 0;
        do {
            int size = Math.min(most, total - done);
            wire.accept(cut(frame, done, size, done == 0 ? 0 : done / most));
            done += size;
        } while (done < total);
        return true;
    }

    private boolean locate(Frame frame) {
        int start = frame.offset();
        outer.parse(frame.data(), start, frame.length());
        int tunnel = (outer.etherType() == MPLS ? outer.networkOffset() : outer.transportOffset()) - start;
        int field = offload16(frame, CHECKSUM_OFFSET);
        transport = offload16(frame, CHECKSUM_START);
        tcp = field == TCP_CHECKSUM;
        int least = transport + (tcp ? TCP_HEADER : UDP_HEADER);
        if (tunnel < 0 || transport <= tunnel || !tcp && field != UDP_CHECKSUM || least > frame.length()) {
            return false;
        }
        payload = tcp ? transport + (Bytes.u8(frame.data(), start + transport + 12) >> 4) * 4 : least;
        // Every header is of an even size, which the shortcut for the outer checksum relies on.
        inner = transport - IPV4_HEADER;
        while (inner >= tunnel && !isInnerHeader(frame)) {
            inner -= 2;
        }
        return inner >= tunnel && transport % 2 == 0 && payload >= least && payload <= frame.length();
    }

    private boolean isInnerHeader(Frame frame) {
        byte[] data = frame.data();
        int at = frame.offset() + inner;
        int first = Bytes.u8(data, at);
        int rest = frame.length() - inner;
        if (first >> 4 == 4) {
            return (first & 15) * 4 == transport - inner && Bytes.u16(data, at + 2) == lengthField(rest)
                && Bytes.u8(data, at + 9) == (tcp ? Headers.TCP : Headers.UDP);
        }
        return first >> 4 == 6 && transport - inner >= IPV6_HEADER && (transport - inner) % 8 == 0
            && Bytes.u16(data, at + 4) == lengthField(rest - IPV6_HEADER);
    }

    /** The frame with the given part of its payload, which is segment number {@code index}. */
    private Frame cut(Frame frame, int from, int size, int index) {
        int length = payload + size;
        if (piece.length < length) {
            piece = new byte[length];
        }
        System.arraycopy(frame.data(), frame.offset(), piece, 0, payload);
        System.arraycopy(frame.data(), frame.offset() + payload + from, piece, payload, size);
        resizeIp(inner, length, index);
        if (tcp) {
            Bytes.put32(piece, transport + 4, Bytes.i32(piece, transport + 4) + from);
            int onlyFirst = from == 0 ? 0 : Headers.CWR;
            int onlyLast = length + from == frame.length() ? 0 : Headers.FIN | Headers.PSH;
            piece[transport + 13] &= (byte) ~(onlyFirst | onlyLast);
        } else {
            Bytes.put16(piece, transport + 4, length - transport);
        }
        // The field holds the sum of the pseudo-header, with the length of the whole.
        int field = transport + (tcp ? TCP_CHECKSUM : UDP_CHECKSUM);
        int pseudoHeader = fold(Bytes.u16(piece, field) + negate(frame.length() - transport) + length - transport);
        store(field, transport, length, pseudoHeader, !tcp);
        if (outer.isIp()) {
            resizeTunnel(frame.offset(), length, index, negate(pseudoHeader));
        }
        return finished.set(frame.inPort(), piece, 0, length, false);
    }

    /** The inner transport header and its payload are known to sum to {@code innerSum}, and are not read again. */
    private void resizeTunnel(int start, int length, int index, int innerSum) {
        int tunnel = outer.transportOffset() - start;
        resizeIp(outer.networkOffset() - start, length, index);
        if (outer.protocol() == Headers.UDP) {
            Bytes.put16(piece, tunnel + 4, length - tunnel);
            if (Bytes.u16(piece, tunnel + UDP_CHECKSUM) != 0) {
                int addresses = outer.sourceOffset() - start;
                long pseudoHeader =
                    sum(addresses, addresses + 2 * outer.addressLength()) + Headers.UDP + length - tunnel;
                store(tunnel + UDP_CHECKSUM, tunnel, transport, pseudoHeader + innerSum, true);
            }
        } else if (outer.protocol() == GRE && (piece[tunnel] & GRE_HAS_CHECKSUM) != 0) {
            // Two reserved bytes follow the checksum, and Linux has set neither.
            Bytes.put32(piece, tunnel + 4, 0);
            store(tunnel + 4, tunnel, transport, innerSum, false);
        }
    }

    private void resizeIp(int at, int end, int index) {
        if (Bytes.u8(piece, at) >> 4 == 6) {
            Bytes.put16(piece, at + 4, end - at - IPV6_HEADER);
            return;
        }
        Bytes.put16(piece, at + 2, end - at);
        Bytes.put16(piece, at + 4, Bytes.u16(piece, at + 4) + index);
        store(at + 10, at, at + (piece[at] & 15) * 4, 0, false);
    }

    /** Writes the checksum of a range and of what else it covers. To UDP, 0 would mean that there is none. */
    private void store(int field, int from, int to, long others, boolean udp) {
        Bytes.put16(piece, field, 0);
        int checksum = negate(sum(from, to) + others);
        Bytes.put16(piece, field, checksum == 0 && udp ? 0xffff : checksum);
    }

    private long sum(int from, int to) {
        long sum = 0;
        int at = from;
        for (; at + 4 <= to; at += 4) {
            sum += Bytes.u32(piece, at);
        }
        for (; at < to; at++) {
            sum += Bytes.u8(piece, at) << ((at - from) % 2 == 0 ? Byte.SIZE : 0);
        }
        return sum;
    }

    private static int fold(long sum) {
        long folded = sum;
        while (folded > 0xffff) {
            folded = (folded & 0xffff) + (folded >>> 16);
        }
        return (int) folded;
    }

    private static int negate(long sum) {
        return fold(sum) ^ 0xffff;
    }

    private static int lengthField(int length) {
        return length > 0xffff ? 0 : length;
    }

    private static int offload8(Frame frame, int field) {
        return Bytes.u8(frame.data(), frame.offset() - Frame.OFFLOAD_HEADER + field);
    }

    private static int offload16(Frame frame, int field) {
        return (short) NATIVE16.get(frame.data(), frame.offset() - Frame.OFFLOAD_HEADER + field) & 0xffff;
    }
}
