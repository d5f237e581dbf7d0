package org.oko.vswitch.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.kernel.sys.Posix;
import org.oko.vswitch.kernel.sys.Wire;
import org.oko.vswitch.linux.Cable;
import org.oko.vswitch.linux.NetworkDevice;

/** Runs a test in a network namespace of its own, which has ports p1 to p3 with their far ends h1 to h3. */
final class Sandbox {
    static final List<String> PORTS = List.of("p1", "p2", "p3");

    interface Body {
        void run() throws Exception;
    }

    private Sandbox() {
    }

    static void run(Body body) throws Throwable {
        assumeTrue(new UnixSystem().getUid() == 0, "the kernel datapath needs root");
        FutureTask<Void> task = new FutureTask<>(() -> {
            Posix.leaveNetwork();
            shell("echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6; for n in 1 2 3; do "
                + "ip link add p$n up type veth peer name h$n && ip link set h$n up || exit 1; done");
            // Until Linux has taken note of the carrier, a port swallows frames and reports them sent.
            shell("for n in 1 2 3; do until ip link show p$n | grep -q 'state UP'; do sleep 0.01; done; done");
            body.run();
            return null;
        });
        Thread.ofPlatform().start(task);
        try {
            task.get();
        } catch (ExecutionException e) {
            throw e.getCause();
        }
    }

    static String shell(String script) throws IOException, InterruptedException {
        Process process = new ProcessBuilder("sh", "-c", script).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    static void send(String from, byte[] frame, int times) throws IOException {
        send(from, Stream.generate(() -> frame).limit(times));
    }

    static void send(String from, Stream<byte[]> frames) throws IOException {
        int index = NetworkDevice.named(from).index();
        try (Wire wire = new Wire()) {
            frames.forEach(frame -> {
                while (!wire.send(index, frame)) {
                    Thread.yield();
                }
            });
        }
    }

    /** Collects what arrives at a far end. */
    static Cable listen(String name, Consumer<byte[]> listener) throws IOException {
        return new Cable(Path.of("/proc/thread-self/ns/net"), name, listener);
    }

    static long arrivedAt(String name) throws IOException, InterruptedException {
        return Long.parseLong(shell("ip -json -s link show " + name + " | jq '.[0].stats64.rx.packets'").strip());
    }

    /** Waits on this thread, which is the one in the namespace. */
    static ConditionFactory soon() {
        return await().pollInSameThread().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofMinutes(2));
    }

    static DatapathProvider.Config config(@Nullable Path state, boolean xdp) {
        return new DatapathProvider.Config(PORTS, Normal.LEARNING, state, xdp);
    }
}
