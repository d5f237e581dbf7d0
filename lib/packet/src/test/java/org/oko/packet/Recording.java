package org.oko.packet;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.oko.packet.mend.CaptureNotes;
import org.oko.packet.mend.MendedCapture;
import org.oko.packet.mend.Mending;

/** Frames with their stamps, in the order in which a tap wrote them. */
final class Recording {
    static final long MILLI = 1_000_000;
    static final long START = 1_700_000_000_000L * MILLI;
    static final Set<Mending> ALL = Set.of(Mending.TIME, Mending.TUNNELS, Mending.COPIES);

    final List<Stamped> frames = new ArrayList<>();

    /** The frame is in hex, so that two compare by their content. */
    record Stamped(long time, String hex) {
        byte[] bytes() {
            return HexFormat.of().parseHex(hex);
        }

        boolean isFromServer() {
            return new Headers().parse(bytes()).sourcePort() == 80;
        }

        Stamped after(long nanos) {
            return new Stamped(time + nanos, hex);
        }

        Stamped changed(UnaryOperator<byte[]> change) {
            return new Stamped(time, HexFormat.of().formatHex(change.apply(bytes())));
        }
    }

    record Mended(List<Stamped> frames, CaptureNotes notes) {
    }

    static Recording of(Stream<Stamped> frames) {
        Recording recording = new Recording();
        frames.forEach(recording.frames::add);
        return recording;
    }

    /**
     * Flights of eight segments, 20 ms apart. Every fourth loses its first, which brings duplicate ACKs and a fast
     * retransmission within a millisecond. No packet has options, so without ids those are equal byte for byte.
     */
    static Recording download(String client, boolean countsIds, long firstSequence) {
        Recording all = new Recording();
        IpAddress server = IpAddress.parse(client).plus(1);
        PacketBuilder up = PacketBuilder.tcp(IpAddress.parse(client), 40_000, server, 80).seq(firstSequence / 2);
        PacketBuilder down = PacketBuilder.tcp(server, 80, IpAddress.parse(client), 40_000).ack(firstSequence / 2 + 1);
        ObjLongConsumer<PacketBuilder> send = (packet, micros) ->
            all.add(START + 1000 * micros, packet.id(countsIds ? all.frames.size() + 1 : 0).build());
        send.accept(up.flags(Headers.SYN), 0);
        send.accept(down.flags(Headers.SYN | Headers.ACK).seq(firstSequence - 1), 100);
        send.accept(up.flags(Headers.ACK).seq(firstSequence / 2 + 1).ack(firstSequence), 20_000);
        for (int flight = 0; flight < 12; flight++) {
            long time = 20_100 + 20_000L * flight;
            long first = firstSequence + 800L * flight;
            boolean loses = flight % 4 == 3;
            for (int segment = 0; segment < 8; segment++) {
                send.accept(down.flags(Headers.ACK).seq(first + 100L * segment).payload(100), time + 100L * segment);
                if (!loses || segment > 0) {
                    send.accept(up.ack(loses ? first : first + 100L * segment + 100), time + 100L * segment + 50);
                }
            }
            if (loses) {
                send.accept(down.seq(first), time + 800);
                send.accept(up.ack(first + 800), time + 850);
            }
        }
        return all;
    }

    static Recording download() {
        return download("192.0.2.1", true, 1000);
    }

    static byte[] tagged(byte[] frame, int vlan) {
        return join(Arrays.copyOf(frame, 12), "8100%04x".formatted(vlan), Arrays.copyOfRange(frame, 12, frame.length));
    }

    static byte[] join(byte[] before, String hex, byte[] after) {
        HexFormat format = HexFormat.of();
        return format.parseHex(format.formatHex(before) + hex.replace(" ", "") + format.formatHex(after));
    }

    Recording add(long time, byte[] frame) {
        frames.add(new Stamped(time, HexFormat.of().formatHex(frame)));
        return this;
    }

    Recording map(UnaryOperator<Stamped> change) {
        return of(frames.stream().map(change));
    }

    /** In the order of their stamps. */
    Recording with(Recording other) {
        return of(Stream.concat(frames.stream(), other.frames.stream())
            .sorted(Comparator.comparingLong(Stamped::time)));
    }

    byte[] file() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (PcapWriter writer = PcapWriter.create(file)) {
            for (Stamped frame : frames) {
                writer.write(frame.time, frame.bytes());
            }
        }
        return file.toByteArray();
    }

    Mended mend() throws IOException {
        return mend(file(), ALL);
    }

    static Mended mend(byte[] file, Set<Mending> mendings) throws IOException {
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(file))) {
            MendedCapture capture = new MendedCapture(reader, mendings);
            Recording out = new Recording();
            while (capture.next()) {
                out.add(capture.timeNanos(), capture.frame());
            }
            return new Mended(out.frames, capture.notes());
        }
    }
}
