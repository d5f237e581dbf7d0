package org.oko.compiler.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;

/** Seeded SYNs that reach every option and quirk, and packets that differ from a given one in a single place. */
final class Syns {
    private final Random random;

    Syns(long seed) {
        random = new Random(seed);
    }

    /** One that p0f reads. */
    byte[] plain(boolean synAck) {
        return finish(builder(random.nextBoolean(), synAck, 0));
    }

    /** One that may also have VLAN tags, extension headers or FIN, at times more than is supported. */
    byte[] exotic(boolean synAck) {
        boolean four = random.nextBoolean();
        PacketBuilder packet = builder(four, synAck, rarely() ? Headers.FIN : 0);
        for (int tags = pick(0, 0, 1, 1, 2, 3); tags > 0; tags--) {
            packet.vlan(random.nextInt(4096));
        }
        for (int headers = four ? 0 : pick(0, 0, 1, 1, 2, 4, 5); headers > 0; headers--) {
            int type = pick(0, 43, 44, 51, 60);
            packet.extension(type, new byte[type == 44 ? 6 : pick(6, 14, 22)]);
        }
        return finish(packet);
    }

    private byte[] finish(PacketBuilder packet) {
        byte[] frame = packet.build();
        Headers headers = new Headers().parse(frame);
        if (headers.ipVersion() == 4 && rarely()) {
            frame[headers.networkOffset() + 6] |= (byte) 0x80;
        }
        return rarely() ? Arrays.copyOf(frame, frame.length + 6) : frame;
    }

    private PacketBuilder builder(boolean four, boolean synAck, int extraFlags) {
        PacketBuilder packet = four ? PacketBuilder.tcp("192.0.2.1", 1, "192.0.2.2", 2)
            : PacketBuilder.tcp("2001:db8::1", 1, "2001:db8::2", 2);
        int ipOptions = four && rarely() ? 4 * random.nextInt(11) : 0;
        if (four) {
            packet.dontFragment(random.nextBoolean()).id(number(65536)).ipOptions(new byte[ipOptions]);
        } else {
            packet.flowLabel(pick(0, 1 << random.nextInt(20)));
        }
        int mss = pick(1460, 1440, 1400, 536, 100, 99, 112, 0, random.nextInt(65536));
        byte[] options = options(mss);
        int headers = (four ? 40 : 60) + ipOptions + options.length;
        int unit = pick(mss, mss - 12, 1460, 1448, 1440, 1428, mss + 40, mss + 60, mss + headers, 1500);
        int flags = Headers.SYN | (synAck ? Headers.ACK : 0) | extraFlags;
        for (int flag : new int[] {Headers.PSH, Headers.URG, Headers.ECE, Headers.CWR, 0x100, 0x200}) {
            flags |= rarely() ? flag : 0;
        }
        return packet.ttl(pick(64, 128, random.nextInt(256))).trafficClass(rarely() ? random.nextInt(256) : 0)
            .flags(flags).seq(number(1L << 32) & 0xffffffffL)
            .ack(synAck || rarely() ? number(1L << 32) & 0xffffffffL : 0).urgent(rarely() ? number(65536) : 0)
            .window(pick(unit * random.nextInt(45), unit * 4, number(65536)) & 0xffff).options(options)
            .payload(rarely() ? 1 + random.nextInt(9) : 0);
    }

    private byte[] options(int mss) {
        var options = new TcpOptions();
        for (int padding = random.nextInt(40) == 0 ? random.nextInt(30) : 0; padding > 0; padding--) {
            options.nop();
        }
        for (int count = random.nextInt(8); count > 0; count--) {
            switch (random.nextInt(10)) {
                case 0, 1, 2 -> options.mss(rarely() ? 1300 : mss);
                case 3 -> options.windowScale(pick(0, 7, 14, 15, random.nextInt(256)));
                case 4 -> options.sackPermitted();
                case 5 -> options.timestamps(number(1L << 31), rarely() ? number(1L << 31) : 0);
                case 6 -> options.option(pick(5, 5, 30, 34, 254, 7), new byte[pick(0, 1, 2, 7, 8, 16, 32, 33)]);
                case 7 -> options.raw(rarely() ? 0 : 1);
                default -> options.nop();
            }
        }
        byte[] bytes = options.toBytes();
        bytes = Arrays.copyOf(bytes, Math.clamp((bytes.length + 3) / 4 * 4 + (rarely() ? pick(-4, 4, 24) : 0), 0, 40));
        if (bytes.length > 0 && random.nextInt(5) == 0) {
            bytes[random.nextInt(bytes.length)] = (byte) pick(0, 1, 2, 9, 10, 35, 41, random.nextInt(256));
        }
        return bytes;
    }

    /** The frame with each bit of its headers flipped in turn, with each TTL, and with one more byte of payload. */
    static List<byte[]> nearMisses(byte[] frame) {
        Headers headers = new Headers().parse(frame);
        int ip = headers.networkOffset();
        boolean four = headers.ipVersion() == 4;
        List<byte[]> frames = new ArrayList<>();
        for (int at = ip; at < headers.payloadOffset(); at++) {
            boolean address = at >= headers.sourceOffset() && at < headers.sourceOffset() + 2 * headers.addressLength();
            for (int bit = 0; bit < 8 && !address; bit++) {
                frames.add(with(frame, at, frame[at] ^ 1 << bit));
            }
        }
        for (int ttl : new int[] {0, 28, 29, 64, 65, 92, 93, 128, 129, 156, 157, 192, 193, 219, 220, 255}) {
            frames.add(with(frame, ip + (four ? 8 : 7), ttl));
        }
        int length = ip + (four ? 3 : 5);
        frames.add(with(Arrays.copyOf(frame, frame.length + 1), length, frame[length] + 1));
        frames.add(frame);
        return frames;
    }

    private static byte[] with(byte[] frame, int at, int value) {
        byte[] changed = frame.clone();
        changed[at] = (byte) value;
        return changed;
    }

    private int number(long bound) {
        return rarely() ? 0 : (int) random.nextLong(bound);
    }

    private boolean rarely() {
        return random.nextInt(10) == 0;
    }

    private int pick(int... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
