package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.offline.CaptureDiagnosis;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;

/** A download written packet by packet. Positions count the server's payload bytes from 0. */
final class Script {
    static final int MSS = 1000;
    static final long EPOCH_MILLIS = 1_800_000_000_000L;
    static final int SERVER_PORT = 443;

    private final List<Timed> frames = new ArrayList<>();
    private final IpAddress client;
    private final IpAddress server;
    private final int clientPort;
    private long start;
    private long requested;
    private int nextId;
    private int label = 1;
    private long now = EPOCH_MILLIS * 1_000_000;

    private record Timed(long time, byte[] frame) {
    }

    Script() {
        this("192.0.2.1", 40_000, "198.51.100.1", 5000);
    }

    Script(String client, int clientPort, String server, long initialSequence) {
        this.client = IpAddress.parse(client);
        this.server = IpAddress.parse(server);
        this.clientPort = clientPort;
        start = initialSequence;
    }

    Script at(long millis) {
        now = millis * 1_000_000;
        return this;
    }

    Script after(double millis) {
        now += (long) (millis * 1e6);
        return this;
    }

    /** From now on packets have time stamps, and the server numbers its own, as Linux does. */
    Script likeLinux() {
        nextId = 100;
        return this;
    }

    /** That many of the server's packets are lost before the switch, over at least one timeout. */
    Script unseen(int packets) {
        nextId += packets;
        label++;
        return this;
    }

    Script add(PacketBuilder packet) {
        frames.add(new Timed(now, packet.build()));
        return this;
    }

    PacketBuilder up(long acked) {
        return stamped(PacketBuilder.tcp(client, clientPort, server, SERVER_PORT).seq(1 + requested)
            .ack(start + 1 + acked).window(1000));
    }

    /** As {@link #up}, and it returns the time stamp that the server gave that long ago. */
    PacketBuilder echoing(long acked, long ageMillis) {
        long stamp = now / 1_000_000;
        return up(acked)
            .options(new TcpOptions().nop().nop().timestamps(stamp & 0xffffffffL, stamp - ageMillis & 0xffffffffL));
    }

    private PacketBuilder stamped(PacketBuilder packet) {
        return nextId == 0 ? packet
            : packet.options(new TcpOptions().nop().nop().timestamps(now / 1_000_000 & 0xffffffffL, 0));
    }

    PacketBuilder down(long position) {
        PacketBuilder packet =
            PacketBuilder.tcp(server, SERVER_PORT, client, clientPort).seq(start + 1 + position).ack(1 + requested);
        return nextId == 0 ? packet : stamped(packet.id(nextId++ & 0xffff).flowLabel(label));
    }

    /** The server is 2 ms from the switch and the client 40 ms, there and back. The client's window is 128,000. */
    Script handshake() {
        return handshake(MSS);
    }

    Script syn(int mss) {
        return add(up(0).seq(0).flags(Headers.SYN).window(65535).options(new TcpOptions().mss(mss).windowScale(7)));
    }

    Script handshake(int mss) {
        return syn(mss).after(2).accept(serverOptions());
    }

    /** As {@link #likeLinux} and {@link #handshake}, with a server whose clock can be followed from its SYN on. */
    Script stampedHandshake() {
        likeLinux().syn(MSS).after(2);
        return accept(serverOptions().timestamps(now / 1_000_000 & 0xffffffffL, 0));
    }

    private static TcpOptions serverOptions() {
        return new TcpOptions().mss(1460).windowScale(2);
    }

    private Script accept(TcpOptions options) {
        return add(down(-1).flags(Headers.SYN | Headers.ACK).options(options)).after(40).ack(0).after(2);
    }

    Script reopen(long initialSequence) {
        start = initialSequence;
        return handshake();
    }

    /** The server's data and its ACK, in one packet each. */
    Script answer(long position, int bytes) {
        return add(down(position).payload(bytes).flags(Headers.ACK | Headers.PSH)).after(40).add(up(position + bytes));
    }

    Script request(int bytes, long acked) {
        add(up(acked).payload(bytes));
        requested += bytes;
        return this;
    }

    /** Full segments by their number. */
    Script data(int... segments) {
        for (int segment : segments) {
            add(down((long) segment * MSS).payload(MSS)).after(0.01);
        }
        return this;
    }

    Script ack(long segments) {
        return add(up(segments * MSS));
    }

    Script sack(long segments, long from, long to) {
        return add(up(segments * MSS).options(new TcpOptions().nop().nop().sack(start + 1 + from * MSS,
            start + 1 + to * MSS)));
    }

    /** Round trips of four segments each, acknowledged after 40 ms and answered after 2 and a pause. */
    Script rounds(int first, int count, double pauseMillis) {
        for (int next = first; next < first + 4 * count; next += 4) {
            data(next, next + 1, next + 2, next + 3).after(40).ack(next + 4).after(2 + pauseMillis);
        }
        return this;
    }

    /** The short segment that ends a write, and its ACK. */
    Script tail(long segments) {
        return add(down(segments * MSS).payload(10)).after(40).add(up(segments * MSS + 10));
    }

    Script close(long segments) {
        add(down(segments * MSS).flags(Headers.FIN | Headers.ACK)).after(40);
        add(up(segments * MSS + 1).flags(Headers.FIN | Headers.ACK)).after(2);
        return add(down(segments * MSS + 1).ack(2 + requested));
    }

    /** Hands over the frames so far, and forgets them. */
    void play(ObjLongConsumer<byte[]> receiver) {
        frames.forEach(timed -> receiver.accept(timed.frame, timed.time));
        frames.clear();
    }

    List<Detail> diagnose() {
        List<Detail> flows = new ArrayList<>();
        CaptureDiagnosis diagnosis = new CaptureDiagnosis(100, 10_000_000, flows::add);
        play((frame, time) -> diagnosis.accept(time, frame, 0, frame.length));
        diagnosis.finish();
        return flows;
    }

    /** The one flow from the server. */
    Summary download() {
        List<Summary> downloads = diagnose().stream().map(Detail::summary)
            .filter(flow -> flow.ends().sport() == SERVER_PORT).toList();
        assertThat(downloads).hasSize(1);
        return downloads.getFirst();
    }
}
