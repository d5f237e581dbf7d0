package org.oko.lab.demo;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import org.oko.cli.FailedException;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.packet.CaptureReader;
import org.oko.packet.PcapWriter;
import org.oko.tools.run.Child;
import org.oko.tools.run.Wait;

/**
 * A capture sent over a cable, for switches that only have real ports. A learning switch would drop a two-way capture
 * that enters at one port, so each frame travels to a MAC address that nobody has, which also carries its number.
 */
final class LabReplay implements Traffic {
    private static final short MARK = 0x0602;
    private static final int NUMBER_OFFSET = 2;
    private static final String MTU = "65000";

    private final Lab lab = Lab.create("sender", "receiver");
    private final Path capture;
    private final Duration length;

    LabReplay(Path capture, Duration length, SwitchKind kind, InetSocketAddress controller) {
        this.capture = capture;
        this.length = length;
        for (Host host : lab.hosts()) {
            host.check("ip", "link", "set", "eth0", "mtu", MTU);
            host.check("sysctl", "-qw", "net.ipv6.conf.eth0.disable_ipv6=1");
            lab.switchHost().check("ip", "link", "set", host.switchPort(), "mtu", MTU);
        }
        lab.startSwitch(kind, controller);
    }

    @Override
    public Crossing run() throws IOException {
        Path numbered = number();
        var recorder = new Recorder(lab.host("receiver"), "in", "", 64, lab.folder().resolve("arrived.pcap"));
        Child.Result result = lab.host("sender").start("tcpreplay", "-q", "-T", "nano", "-i", "eth0",
            numbered.toString()).finish(length.plusMinutes(10));
        if (!result.ok()) {
            throw new FailedException("tcpreplay failed: " + result.output().strip());
        }
        Wait.pause(Duration.ofMillis(500));
        return new Crossing(capture, select(numbersIn(recorder.stop())));
    }

    @Override
    public void close() {
        lab.close();
    }

    private Path number() throws IOException {
        Path numbered = lab.folder().resolve("numbered.pcap");
        try (CaptureReader in = CaptureReader.open(capture); PcapWriter out = PcapWriter.create(numbered)) {
            while (in.next()) {
                byte[] frame = in.frame();
                if (frame.length >= 14) {
                    ByteBuffer.wrap(frame).putShort(MARK).putInt((int) in.number()).putShort((short) 0x0a00).putInt(1);
                    out.write(in.timeNanos(), frame);
                }
            }
        }
        return numbered;
    }

    private static BitSet numbersIn(Path arrived) throws IOException {
        var numbers = new BitSet();
        try (CaptureReader in = CaptureReader.open(arrived)) {
            while (in.next()) {
                ByteBuffer frame = ByteBuffer.wrap(in.frame());
                if (frame.getShort(0) == MARK) {
                    numbers.set(frame.getInt(NUMBER_OFFSET));
                }
            }
        }
        return numbers;
    }

    private Path select(BitSet numbers) throws IOException {
        Path received = lab.folder().resolve("received.pcap");
        try (CaptureReader in = CaptureReader.open(capture); PcapWriter out = PcapWriter.create(received)) {
            while (in.next()) {
                if (numbers.get((int) in.number())) {
                    out.write(in.timeNanos(), in.frame());
                }
            }
        }
        return received;
    }
}
