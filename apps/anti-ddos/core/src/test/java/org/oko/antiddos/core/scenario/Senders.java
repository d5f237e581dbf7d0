package org.oko.antiddos.core.scenario;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;

/** The SYNs of tools and of customers. */
final class Senders {
    static final IpAddress VICTIM = IpAddress.parse("192.0.2.10");
    static final IpAddress VICTIM_V6 = IpAddress.parse("2001:db8:1::10");
    static final String HPING = "4:64:0:0:512,0:::0";
    private static final IpAddress SPOOFED = IpAddress.parse("100.64.0.0");
    private static final IpAddress SPOOFED_V6 = IpAddress.parse("2001:db8:bad::");
    private static final IpAddress CUSTOMERS = IpAddress.parse("198.18.0.0");
    private static final IpAddress CUSTOMERS_V6 = IpAddress.parse("2001:db8:c::");
    private static final List<byte[]> CAPTURED = new ArrayList<>();

    private Senders() {
    }

    /** No options and a window of 512, from a random source. */
    static PacketBuilder bare(Random random, IpAddress victim) {
        IpAddress source = (victim.isV4() ? SPOOFED : SPOOFED_V6).plus(random.nextInt(1 << 22));
        return PacketBuilder.tcp(source, 1024 + random.nextInt(60_000), victim, 80).flags(Headers.SYN).ttl(64)
            .seq(1 + random.nextInt(Integer.MAX_VALUE)).id(1 + random.nextInt(65_535)).dontFragment(false).window(512);
    }

    static PacketBuilder bare(Random random) {
        return bare(random, VICTIM);
    }

    static byte[] fixed(Random random) {
        return bare(random).build();
    }

    static byte[] randomised(Random random) {
        return bare(random).ttl(1 + random.nextInt(255)).window(random.nextInt(65_536))
            .options(new TcpOptions().mss(500 + random.nextInt(1000))).build();
    }

    /** As Linux 6 sends it, from a spoofed source. */
    static PacketBuilder linux(Random random) {
        return bare(random).dontFragment(true).ttl(64 - random.nextInt(20)).window(64_240).options(new TcpOptions()
            .mss(1460).sackPermitted().timestamps(1 + random.nextInt(1 << 30), 0).nop().windowScale(7));
    }

    /** One of the first so many customers, on Linux. */
    static Function<Random, byte[]> linuxCustomers(int count) {
        return random -> linux(random).source(CUSTOMERS.plus(random.nextInt(count))).build();
    }

    /** The SYNs of every public capture but the scan, sent by customers to the victim. */
    static Function<Random, byte[]> capturedCustomers() {
        if (CAPTURED.isEmpty()) {
            try (Stream<Path> files = Files.list(capture("SOURCES.tsv").getParent())) {
                files.filter(file -> file.toString().contains(".pcap") && !file.toString().contains("synscan")).sorted()
                    .forEach(Senders::collect);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return random -> {
            byte[] frame = CAPTURED.get(random.nextInt(CAPTURED.size())).clone();
            Headers headers = new Headers().parse(frame);
            boolean four = headers.ipVersion() == 4;
            ByteBuffer.wrap(frame)
                .put(headers.sourceOffset(), (four ? CUSTOMERS : CUSTOMERS_V6).plus(random.nextInt(1 << 16)).bytes())
                .put(headers.destinationOffset(), (four ? VICTIM : VICTIM_V6).bytes())
                .putShort(headers.transportOffset(), (short) random.nextInt());
            return frame;
        };
    }

    static Path capture(String name) {
        Path file = Path.of(System.getProperty("oko.root"), "../shared/captures", name);
        assumeTrue(Files.exists(file), "the public captures are not in ../shared/captures");
        return file;
    }

    private static void collect(Path file) {
        try (CaptureReader reader = CaptureReader.open(file)) {
            while (reader.next()) {
                if (new Headers().parse(reader.buffer(), reader.offset(), reader.length()).isSyn()) {
                    CAPTURED.add(reader.frame());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
