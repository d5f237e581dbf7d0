package org.oko.lab.dapper.study;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.oko.packet.Bytes;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;

/** How the packets of a {@link Vantage} reach the switch. */
public enum Tap {
    DIRECT,
    /** Each twice, as from a mirror of two ports. The copy is up to 0.2 ms late, and copies keep their order. */
    MIRRORED,
    /** In VXLAN, GRE or ERSPAN, by the connection's port. */
    TUNNELLED;

    private static final IpAddress FROM = IpAddress.parse("198.51.100.1");
    private static final int GRE = 47;
    private static final List<PacketBuilder> TUNNELS = List.of(
        PacketBuilder.udp(FROM, 50_000, FROM.plus(1), 4789).payload(HexFormat.of().parseHex("0800000000000100")),
        PacketBuilder.ip(FROM, FROM.plus(1), GRE).payload(HexFormat.of().parseHex("2000655800000001")),
        PacketBuilder.ip(FROM, FROM.plus(1), GRE).payload(HexFormat.of().parseHex("100088be000000011000000100000000")));
    private static final List<byte[]> HEADERS = TUNNELS.stream().map(PacketBuilder::build).toList();
    private static final long LATEST_COPY = 200_000;
    private static final int IP_LENGTH = Headers.ETHERNET_LENGTH + 2;

    /** The start of a frame. The rest of its length is zeros. */
    record Frame(long time, byte[] head, int length) {
    }

    /** In the order of their times. */
    List<Frame> frames(Path file) throws IOException {
        List<Frame> frames = new ArrayList<>();
        Random random = new Random(1);
        Headers headers = new Headers();
        try (CaptureReader capture = CaptureReader.open(file)) {
            for (long copied = 0; capture.next();) {
                byte[] head =
                    Arrays.copyOfRange(capture.buffer(), capture.offset(), capture.offset() + capture.capturedLength());
                Frame frame = new Frame(capture.timeNanos(), head, capture.length());
                headers.parse(head);
                frames.add(this == TUNNELLED ? wrap(frame, headers.sourcePort() + headers.destinationPort()) : frame);
                if (this == MIRRORED) {
                    copied = Math.max(copied, frame.time + random.nextLong(LATEST_COPY));
                    frames.add(new Frame(copied, head, frame.length));
                }
            }
        }
        frames.sort(Comparator.comparingLong(Frame::time));
        return frames;
    }

    private static Frame wrap(Frame inner, int ports) {
        byte[] header = HEADERS.get(ports % HEADERS.size());
        byte[] head = ByteBuffer.allocate(header.length + inner.head.length).put(header).put(inner.head).array();
        int length = header.length + inner.length;
        // Linux writes 0 for an offloaded packet that is too long for the field.
        Bytes.put16(head, IP_LENGTH, length - Headers.ETHERNET_LENGTH > 0xffff ? 0 : length - Headers.ETHERNET_LENGTH);
        return new Frame(inner.time, head, length);
    }
}
