package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.systemtests.Form.LONG;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.packet.PcapWriter;
import org.oko.systemtests.DirectStages;
import org.oko.systemtests.SharedController;
import org.oko.systemtests.firewall.FloodScript.Frame;
import org.oko.systemtests.firewall.FloodScript.Kind;
import org.oko.systemtests.firewall.FloodScript.Round;
import org.oko.tools.cli.Main;
import org.oko.vswitch.EmbeddedSwitch;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.linux.Cable;

/** The firewall alone, under floods of ten times its table. */
class SpoofedFloodTest {
    private static final int TABLE = LONG ? 32_768 : 2_048;
    /** An ARP frame, which always passes, and so shows that the frames before it have been received. */
    private static final byte[] MARKER = Arrays.copyOf(HexFormat.of().parseHex("ffffffffffff02aa000000030806"), 60);
    private static final int FRAMES_A_MARKER = 200;

    private final FloodScript script = new FloodScript(TABLE);

    @Test
    void realClientsGetThroughTheJvmDatapath() throws IOException {
        Set<ByteBuffer> passed = new HashSet<>();
        try (ControllerPort port = new ControllerPort();
                EmbeddedSwitch device = EmbeddedSwitch.builder(1).controller(port.address()).start()) {
            new DirectStages(port.accept()).then(DirectStages.firewall(script.policy())).thenForward();
            device.onOutput((out, frame) -> passed.add(ByteBuffer.wrap(frame)));
            script.frames().forEach(frame -> device.inject(frame.port(), frame.bytes()));
        }
        assertUnharmed(passed);
    }

    @Test
    void realClientsGetThroughTheKernelDatapath() throws IOException, InterruptedException {
        SharedController.assumeRoot();
        Set<ByteBuffer> passed = ConcurrentHashMap.newKeySet();
        Semaphore markers = new Semaphore(0);
        Consumer<byte[]> receiver = frame -> {
            if (Arrays.equals(frame, MARKER)) {
                markers.release();
            } else {
                passed.add(ByteBuffer.wrap(frame));
            }
        };
        try (Lab lab = Lab.create("client", "server"); ControllerPort port = new ControllerPort();
                Cable outside = cable(lab.host("client"), receiver);
                Cable server = cable(lab.host("server"), receiver)) {
            lab.startSwitch(SwitchKind.KERNEL, port.address());
            new DirectStages(port.accept()).then(DirectStages.firewall(script.policy())).thenForward();
            int left = script.frames().size();
            for (Frame frame : script.frames()) {
                (frame.port() == 1 ? outside : server).send(frame.bytes());
                if (--left % FRAMES_A_MARKER == 0) {
                    outside.send(MARKER);
                    server.send(MARKER);
                    assertThat(markers.tryAcquire(2, 1, TimeUnit.MINUTES)).isTrue();
                }
            }
        }
        assertUnharmed(passed);
    }

    @Test
    void realClientsGetThroughAReplay(@TempDir Path folder) throws IOException {
        Path capture = folder.resolve("floods.pcap");
        try (PcapWriter writer = PcapWriter.create(capture)) {
            long nanos = 0;
            for (Frame frame : script.frames()) {
                nanos += 100_000;
                writer.write(nanos, frame.bytes());
            }
        }
        StringWriter out = new StringWriter();
        assertThat(Main.run(new PrintWriter(out), new PrintWriter(new StringWriter()), "firewall-replay",
            Files.writeString(folder.resolve("policy.json"), script.policy()).toString(), capture.toString())).isZero();
        Set<ByteBuffer> passed = new HashSet<>();
        out.toString().lines().map(line -> line.split("\t")).filter(row -> row.length > 2 && row[1].equals("allow"))
            .forEach(row -> passed.add(ByteBuffer.wrap(script.frames().get(Integer.parseInt(row[0]) - 1).bytes())));
        assertUnharmed(passed);
    }

    private void assertUnharmed(Set<ByteBuffer> passed) {
        Predicate<Frame> passes = frame -> passed.contains(ByteBuffer.wrap(frame.bytes()));
        Predicate<List<Frame>> succeeds = exchange -> exchange.stream().allMatch(passes);
        for (Round round : script.rounds()) {
            long older = round.older().stream().filter(succeeds).count();
            long newer = round.newer().stream().filter(succeeds).count();
            long forged = round.forged().stream().filter(passes).count();
            String score = "%s: %d of %d older, %d of %d newer, %d of %d forged".formatted(round.kind(), older,
                round.older().size(), newer, round.newer().size(), forged, round.forged().size());
            System.out.println(score);
            assertThat(older).as(score).isEqualTo(round.older().size());
            assertThat(100 * newer).as(score).isGreaterThanOrEqualTo(99L * round.newer().size());
            assertThat(forged).as(score).matches(
                count -> round.kind() == Kind.ACK ? count < round.forged().size() / 20 : count > 5L * TABLE);
        }
    }

    private static Cable cable(Host host, Consumer<byte[]> receiver) throws IOException {
        return new Cable(Path.of("/run/netns", host.namespace()), "eth0", receiver);
    }
}
