package org.oko.bench.vswitch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oko.cli.FailedException;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.tools.run.Child;
import org.oko.vswitch.linux.Cable;

/**
 * Floods a switch port from one host of a lab. A socket costs more for each packet than the datapaths differ by, so
 * each frame goes to an XDP program whose devmap broadcast makes {@link #COPIES} of it.
 *
 * <p>Everything runs on one core. The generator has real-time priority, and a switch in user space a higher one: it
 * empties its queue before the next burst is made, so nothing is lost and the elapsed time is the cost of the packets.
 */
public final class XdpFlood implements AutoCloseable {
    /** One batch of Open vSwitch. Its socket overflows at 49 of these frames, so bursts of 64 would lose some. */
    public static final int COPIES = 32;

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String PROGRAM = """
        enum { DEVMAP = 14, REDIRECT_MAP = 51, BROADCAST = 8 };

        struct {
            int (*type)[DEVMAP];
            int (*max_entries)[COPIES];
            int (*key_size)[4];
            int (*value_size)[4];
        } copies __attribute__((section(".maps"), used));

        static long (*const redirect_map)(void *map, unsigned long key, unsigned long flags) = (void *) REDIRECT_MAP;

        __attribute__((section("xdp"), used)) int multiply(void *context)
        {
            return redirect_map(&copies, 0, BROADCAST);
        }
        """;
    private static final String SCATTER = """
        enum { RANDOM = 7, REDIRECT = 23, DROP = 1, TCP = 6, IP = 14, UDP = IP + 20 };

        static unsigned (*const random_number)(void) = (void *) RANDOM;
        static long (*const redirect)(unsigned device, unsigned long flags) = (void *) REDIRECT;

        __attribute__((section("xdp"), used)) int scatter(struct { unsigned start, end; } *context)
        {
            unsigned char *frame = (void *) (long) context->start;
            unsigned char *end = (void *) (long) context->end;
            if (frame + UDP + 8 > end) {
                return DROP;
            }
            unsigned short *ip = (void *) (frame + IP), *udp = (void *) (frame + UDP);
            unsigned source = random_number(), sum = 0, change = (unsigned short) ~ip[6] + (unsigned short) ~ip[7];
            ip[6] = source;
            ip[7] = source >> 16;
            /* From 1 to 223, without loopback. */
            unsigned first = 1 + random_number() % 222;
            frame[IP + 12] = first + (first >= 127);
            ip[5] = 0;
            if (frame[IP + 9] == TCP && frame + UDP + 20 <= end) {
                change += ip[6] + ip[7] + (unsigned short) ~udp[8];
                change = (change & 0xffff) + (change >> 16);
                udp[8] = ~(change + (change >> 16));
            } else {
                udp[3] = 0;
            }
            for (int word = 0; word < 10; word++) {
                sum += ip[word];
            }
            sum = (sum & 0xffff) + (sum >> 16);
            ip[5] = ~(sum + (sum >> 16));
            return redirect(EXIT, 0);
        }
        """;

    private final Cable trigger;

    /** Sets the generator up in the host's namespace. It goes with the lab. */
    public XdpFlood(Lab lab, Host from) throws IOException {
        this(lab, from, false);
    }

    /** With random sources each copy gets an address of its own, and the frames must be UDP or TCP over plain IPv4. */
    public XdpFlood(Lab lab, Host from, boolean randomSources) throws IOException {
        from.check("sysctl", "-qw", "net.ipv6.conf.default.disable_ipv6=1");
        attach(lab, from, "flood", PROGRAM, "COPIES=" + COPIES);
        if (randomSources) {
            attach(lab, from, "scatter", SCATTER, "EXIT=" + link(from, "eth0").get("ifindex"));
        }
        // A veth takes XDP frames only while its far end polls, which GRO makes it do.
        lab.switchHost().check("ethtool", "-K", from.switchPort(), "gro", "on");
        String program = link(from, "flood1").at("/xdp/prog/id").asText();
        String map =
            JSON.readTree(from.check("bpftool", "-j", "prog", "show", "id", program)).at("/map_ids/0").asText();
        int exit = link(from, randomSources ? "scatter0" : "eth0").get("ifindex").asInt();
        Path updates = Files.writeString(lab.folder().resolve("flood.batch"), IntStream.range(0, COPIES)
            .mapToObj(
            key -> "map update id %s key %d 0 0 0 value %d %d 0 0%n".formatted(map, key, exit & 0xff, exit >> 8))
            .collect(Collectors.joining()));
        from.check("bpftool", "batch", "file", updates.toString());
        trigger = new Cable(Path.of("/run/netns", from.namespace()), "flood0", frame -> { });
    }

    /** Moves every thread of a switch in user space to the generator's core, ahead of the generator. */
    public static void shareCore(long pid) {
        Child.check("taskset", "--all-tasks", "--pid", "--cpu-list", core(), Long.toString(pid));
        Child.check("chrt", "--all-tasks", "--rr", "--pid", "2", Long.toString(pid));
    }

    /** How many frames have reached a host. */
    public static long received(Host host) throws IOException {
        return link(host, "eth0").at("/stats64/rx/packets").asLong();
    }

    /**
     * Sends the frames in turn, each as one burst of copies, and returns the nanoseconds for each packet.
     *
     * @param packets a multiple of {@link #COPIES}
     */
    public double send(List<byte[]> frames, int packets) throws InterruptedException {
        FutureTask<Double> flood = new FutureTask<>(() -> {
            String thread = Files.readSymbolicLink(Path.of("/proc/thread-self")).toFile().getName();
            Child.check("taskset", "--pid", "--cpu-list", core(), thread);
            Child.check("chrt", "--fifo", "--pid", "1", thread);
            long started = System.nanoTime();
            for (int burst = 0; burst < packets / COPIES; burst++) {
                trigger.send(frames.get(burst % frames.size()));
            }
            return (System.nanoTime() - started) / (double) packets;
        });
        Thread.ofPlatform().name("flood").start(flood);
        try {
            return flood.get();
        } catch (ExecutionException e) {
            throw new FailedException("the packet generator failed: " + e.getCause().getMessage(), e);
        }
    }

    /** Sends {@link #COPIES} of a frame, on the caller's thread and core. */
    public void burst(byte[] frame) {
        trigger.send(frame);
    }

    /** As {@link #send}, but it fails unless at least 99% of the packets reach the host. */
    public double forward(List<byte[]> frames, int packets, Host to) throws IOException, InterruptedException {
        long before = received(to);
        double nanos = send(frames, packets);
        long arrived = Math.min(packets, received(to) - before);
        if (arrived < packets * 0.99) {
            throw new FailedException("only " + arrived + " of " + packets + " packets arrived");
        }
        return nanos * packets / arrived;
    }

    /** Makes a veth pair whose end 1 runs the program on what is sent into end 0. */
    private static void attach(Lab lab, Host from, String name, String program, String macro) throws IOException {
        Path source = Files.writeString(lab.folder().resolve(name + ".c"), program);
        String object = lab.folder().resolve(name + ".o").toString();
        Child.check("clang", "-target", "bpf", "-O2", "-g", "-D" + macro, "-c", source.toString(), "-o", object);
        from.check("ip", "link", "add", name + "0", "up", "type", "veth", "peer", "name", name + "1");
        from.check("ip", "link", "set", name + "1", "up", "xdpdrv", "obj", object, "sec", "xdp");
    }

    /** The last core that this process may use. */
    private static String core() {
        String allowed = Child.check("taskset", "--pid", "--cpu-list", Long.toString(ProcessHandle.current().pid()));
        return allowed.strip().replaceFirst(".*\\D", "");
    }

    private static JsonNode link(Host host, String name) throws IOException {
        return JSON.readTree(host.check("ip", "-json", "-statistics", "link", "show", name)).get(0);
    }

    @Override
    public void close() {
        trigger.close();
    }
}
