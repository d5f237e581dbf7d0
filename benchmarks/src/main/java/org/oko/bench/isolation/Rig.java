package org.oko.bench.isolation;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.app.Futures;
import org.oko.bench.vswitch.XdpFlood;
import org.oko.cli.FailedException;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.SwitchKind;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Wait;
import org.oko.vswitch.linux.Cable;

/** A switch at XDP between a generator, and a receiver that only counts. */
final class Rig implements AutoCloseable {
    private static final long CLIENT = 0x02aa00000001L;
    private static final long SERVER = 0x02aa00000002L;
    private static final String SINK =
        "__attribute__((section(\"xdp\"), used)) int sink(void *context) { return 1; }\n";
    /** Above this rate, packets are sent in bursts. */
    private static final double SINGLE_RATE = 120_000;
    private static final int CLOSED_LOOP_PACKETS = 3200 * XdpFlood.COPIES;

    /** Packets to one address, at a rate a second. */
    record Offer(IpAddress to, double rate) { }

    /** How many packets of the first offer were sent, and how many of all offers were received. */
    record Result(long sent, long received) { }

    private final Lab lab = Lab.create("client", "server");
    private final Host server = lab.host("server");
    private final LabSwitch device;
    private final XdpFlood flood;
    private final Cable cable;
    private final List<String> cores = cores();

    Rig(Controller controller) throws IOException {
        device = lab.startSwitch(SwitchKind.KERNEL, controller.okoPort(), "--xdp");
        flood = new XdpFlood(lab, lab.host("client"));
        cable = new Cable(Path.of("/run/netns", lab.host("client").namespace()), "eth0", frame -> { });
        String object = lab.folder().resolve("sink.o").toString();
        Child.check("clang", "-target", "bpf", "-O2", "-c", Files.writeString(lab.folder().resolve("sink.c"), SINK)
            .toString(),
            "-o", object);
        server.check("ip", "link", "set", "eth0", "xdpdrv", "obj", object, "sec", "xdp");
    }

    String switchId() {
        return device.id();
    }

    /** The nanoseconds for each packet, with generator and switch on one core and no queue between them. */
    double nanosEach(List<IpAddress> destinations) throws InterruptedException {
        return flood.send(destinations.stream().map(Rig::frame).toList(), CLOSED_LOOP_PACKETS);
    }

    /**
     * From now on the switch has the last core to itself, behind a ring of 256 frames that overflows as a NIC's does.
     */
    void giveTheSwitchItsOwnCore() {
        if (cores.size() < 2) {
            throw new FailedException("the generator and the switch need a core each");
        }
        String port = lab.host("client").switchPort();
        Set<Long> before = pollers(port);
        Child.check("ip", "netns", "exec", lab.switchHost().namespace(), "sh", "-c",
            "echo 1 > /sys/class/net/" + port + "/threaded");
        pollers(port).stream().filter(pid -> !before.contains(pid))
            .forEach(pid -> pin(pid.toString(), cores.getLast()));
    }

    /** Offers the packets evenly, whatever becomes of them. */
    Result offer(Duration time, Offer... offers) throws IOException {
        long before = XdpFlood.received(server);
        long[] sent =
            Futures.await(CompletableFuture.supplyAsync(() -> generate(time, offers), task -> new Thread(task)
                .start()));
        Wait.pause(time.dividedBy(3));
        for (int index = 0; index < offers.length; index++) {
            if (sent[index] < 0.8 * offers[index].rate() * time.toMillis() / 1000) {
                throw new FailedException("the generator cannot send " + (long) offers[index]
                    .rate() + " packets a second");
            }
        }
        return new Result(sent[0], XdpFlood.received(server) - before);
    }

    private long[] generate(Duration time, Offer... offers) {
        try {
            pin(Files.readSymbolicLink(Path.of("/proc/thread-self")).toFile().getName(), cores.getFirst());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        byte[][] frames = Stream.of(offers).map(offer -> frame(offer.to())).toArray(byte[][]::new);
        double[] due = new double[offers.length];
        long[] sent = new long[offers.length];
        long start = System.nanoTime();
        for (long now = 0; now < time.toNanos(); now = System.nanoTime() - start) {
            for (int index = 0; index < offers.length; index++) {
                if (due[index] <= now) {
                    boolean single = offers[index].rate() <= SINGLE_RATE;
                    double interval = (single ? 1 : XdpFlood.COPIES) * 1e9 / offers[index].rate();
                    // After a pause of its own, the generator does not make up for more than a few turns.
                    due[index] = Math.max(due[index], now - 2 * interval) + interval;
                    send(frames[index], single);
                    sent[index] += single ? 1 : XdpFlood.COPIES;
                }
            }
        }
        return sent;
    }

    private void send(byte[] frame, boolean single) {
        if (single) {
            cable.send(frame);
        } else {
            flood.burst(frame);
        }
    }

    @Override
    public void close() {
        cable.close();
        flood.close();
        lab.close();
    }

    private static byte[] frame(IpAddress to) {
        return PacketBuilder.udp(IpAddress.parse("198.51.100.1"), 4000, to, 53).macs(CLIENT, SERVER).payload(18)
            .build();
    }

    private static Set<Long> pollers(String port) {
        return Child.check("ps", "-e", "-o", "pid=,comm=").lines().map(line -> line.strip().split("\\s+", 2))
            .filter(words -> words[1].startsWith("napi/" + port + "-")).map(words -> Long.valueOf(words[0]))
            .collect(Collectors.toSet());
    }

    private static void pin(String thread, String core) {
        Child.check("taskset", "--pid", "--cpu-list", core, thread);
        Child.check("chrt", "--fifo", "--pid", "1", thread);
    }

    /** The first and the last that this process may use. */
    private static List<String> cores() {
        String allowed = Child.check("taskset", "--pid", "--cpu-list", Long.toString(ProcessHandle.current().pid()));
        List<String> numbers = List.of(allowed.strip().replaceFirst(".*: ", "").split("\\D"));
        return Stream.of(numbers.getFirst(), numbers.getLast()).distinct().toList();
    }
}
