package org.oko.p0f;

import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;

/** Builds a packet that a signature matches, for tests, demonstrations and benchmarks. */
public final class Specimen {
    private static final int ATTEMPTS = 200;

    private Specimen() {
    }

    /**
     * A matching frame, with wildcards filled at random. Empty if none was found, as for a signature that contradicts
     * itself or needs malformed options.
     */
    public static Optional<byte[]> of(Signature signature, int version, boolean synAck, Random random) {
        for (int attempt = 0; attempt < ATTEMPTS && signature.ipOptions() <= 40; attempt++) {
            int mss = signature.mss() >= 0 ? signature.mss() : pick(random, 1460, 1380, 536, 1220, 101);
            byte[] options = options(signature, mss, random);
            if (options.length <= 40) {
                byte[] frame = build(signature, version, synAck, random, options, window(signature, mss, random));
                if (Fingerprint.of(frame).filter(signature::matches).isPresent()) {
                    return Optional.of(frame);
                }
            }
        }
        return Optional.empty();
    }

    private static byte[] build(Signature signature, int version, boolean synAck, Random random, byte[] options,
            int window) {
        Set<Quirk> quirks = signature.quirksFor(version);
        int port = 1024 + random.nextInt(60000);
        PacketBuilder packet = version == 4 ? PacketBuilder.tcp("192.0.2.1", port, "198.51.100.1", 80)
            : PacketBuilder.tcp("2001:db8::1", port, "2001:db8::2", 80);
        boolean dontFragment = quirks.contains(Quirk.DONT_FRAGMENT);
        boolean hasId = dontFragment ? quirks.contains(Quirk.ID_WITH_DF) : !quirks.contains(Quirk.ZERO_ID);
        boolean hasAck = synAck ? !quirks.contains(Quirk.ZERO_ACK) : quirks.contains(Quirk.STRAY_ACK);
        if (version == 4) {
            packet.dontFragment(dontFragment).id(hasId ? 1 + random.nextInt(65535) : 0)
                .ipOptions(new byte[signature.ipOptions()]);
        } else {
            packet.flowLabel(quirks.contains(Quirk.FLOW_LABEL) ? 1 + random.nextInt(0xfffff) : 0);
        }
        byte[] frame = packet.ttl(random.nextInt(signature.ttl().lowest(), signature.ttl().value() + 1))
            .flags(Headers.SYN | (synAck ? Headers.ACK : 0) | (quirks.contains(Quirk.ECN) ? Headers.ECE : 0)
                | (quirks.contains(Quirk.URGENT) ? Headers.URG : 0) | (quirks.contains(Quirk.PUSH) ? Headers.PSH : 0))
            .seq(quirks.contains(Quirk.ZERO_SEQUENCE) ? 0 : 1 + random.nextInt(Integer.MAX_VALUE))
            .ack(hasAck ? 0x01000000 : 0).urgent(quirks.contains(Quirk.STRAY_URGENT) ? 1 : 0).window(window)
            .options(options).payload(signature.payload() == 1 ? 8 : 0).build();
        if (version == 4 && quirks.contains(Quirk.RESERVED_BIT)) {
            int checksum = Bytes.u16(frame, Headers.ETHERNET_LENGTH + 10) - 0x8000;
            frame[Headers.ETHERNET_LENGTH + 6] |= (byte) 0x80;
            Bytes.put16(frame, Headers.ETHERNET_LENGTH + 10, checksum < 0 ? checksum + 0xffff : checksum);
        }
        return frame;
    }

    private static int window(Signature signature, int mss, Random random) {
        int value = signature.window().value();
        return 0xffff & switch (signature.window().kind()) {
            case ANY -> random.nextInt(65536);
            case EXACT -> value;
            case MODULO -> value * random.nextInt(65535 / value + 1);
            case MSS -> value * pick(random, mss, mss, mss, mss - 12, 1460, 1448, 1440, 1428);
            case MTU -> value * pick(random, mss + 40, mss + 60, 1500);
        };
    }

    private static int pick(Random random, int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static byte[] options(Signature signature, int mss, Random random) {
        Set<Quirk> quirks = signature.quirks();
        int anyScale = quirks.contains(Quirk.EXCESSIVE_SCALE) ? 15 : random.nextInt(15);
        var options = new TcpOptions();
        for (int kind : signature.layout().kinds()) {
            switch (kind) {
                case OptionLayout.EOL -> {
                    options.endOfList();
                    for (int i = 0; i < signature.layout().padding(); i++) {
                        options.raw(quirks.contains(Quirk.DATA_AFTER_EOL) ? 1 : 0);
                    }
                }
                case OptionLayout.NOP -> options.nop();
                case OptionLayout.MSS -> options.mss(mss);
                case OptionLayout.WINDOW_SCALE ->
                    options.windowScale(signature.scale() >= 0 ? signature.scale() : anyScale);
                case OptionLayout.SACK_PERMITTED -> options.sackPermitted();
                case OptionLayout.TIMESTAMP -> options.timestamps(quirks.contains(Quirk.ZERO_TIMESTAMP) ? 0 : 4711,
                    quirks.contains(Quirk.TIMESTAMP_ECHO) ? 1 : 0);
                default -> options.option(kind, new byte[OptionLayout.shortest(kind) - 2 + random.nextInt(4)]);
            }
        }
        return options.toBytes();
    }
}
