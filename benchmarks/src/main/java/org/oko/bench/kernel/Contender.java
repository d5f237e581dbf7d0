package org.oko.bench.kernel;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bench.Run;
import org.oko.bench.vswitch.XdpFlood;
import org.oko.cli.FailedException;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.OpenVSwitch;
import org.oko.lab.SwitchKind;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.vswitch.linux.Cable;

/** One datapath between a client and a server, in a lab of its own. */
final class Contender implements AutoCloseable {
    /** Stations that do not exist, so that the receiving host spends as little as it can on the frames. */
    static final long CLIENT = 0x02aa00000001L;
    static final long SERVER = 0x02aa00000002L;

    private static final int PACKETS = 1600 * XdpFlood.COPIES;
    private static final Duration NFT_PATIENCE = Duration.ofMinutes(10);

    private final Lab lab = Lab.create("client", "server");
    private final Host server = lab.host("server");
    private @Nullable XdpFlood flood;
    private @Nullable LabSwitch device;

    interface Measure {
        double of(Contender contender) throws IOException, InterruptedException;
    }

    /** Each contender's median, after one round of warming up. */
    static double[] medians(int rounds, Measure measure, Contender... contenders)
            throws IOException, InterruptedException {
        double[][] samples = new double[contenders.length][rounds];
        for (int round = -1; round < rounds; round++) {
            for (int i = 0; i < contenders.length; i++) {
                samples[i][Math.max(round, 0)] = measure.of(contenders[i]);
            }
        }
        return Stream.of(samples).mapToDouble(Run::median).toArray();
    }

    Contender kernel(Controller controller, String... options) {
        device = lab.startSwitch(SwitchKind.KERNEL, controller.okoPort(), options);
        return this;
    }

    /** The receiver of every packet rate. A veth takes XDP frames only while it polls, which GRO makes it do. */
    Contender polling() {
        server.check("ethtool", "-K", "eth0", "gro", "on");
        return this;
    }

    Contender bridge() {
        lab.switchHost().check("sh", "-c", "ip link add br0 up type bridge && ip link set p1 master br0 "
            + "&& ip link set p2 master br0");
        return netfilter(false);
    }

    /** Whether bridged packets pass the IP hooks, where connections are tracked. */
    Contender netfilter(boolean on) {
        lab.switchHost().check("sysctl", "-qw", "net.bridge.bridge-nf-call-iptables=" + (on ? 1 : 0));
        return this;
    }

    /** Ours does not check transport checksums either. */
    Contender ignoringChecksums() {
        lab.switchHost().check("sysctl", "-qw", "net.netfilter.nf_conntrack_checksum=0");
        return this;
    }

    /** Replaces the ruleset, and returns the seconds that {@code nft -f} took to load the new one. */
    double nftables(String rules) throws IOException {
        Path file = Files.writeString(lab.folder().resolve("rules.nft"), rules);
        lab.switchHost().start("nft", "flush", "ruleset").succeed(NFT_PATIENCE);
        long start = System.nanoTime();
        lab.switchHost().start("nft", "-f", file.toString()).succeed(NFT_PATIENCE);
        return (System.nanoTime() - start) / 1e9;
    }

    /** From now on each packet of a flood comes from another address. */
    Contender randomSources() throws IOException {
        flood = new XdpFlood(lab, lab.host("client"), true);
        return this;
    }

    Probe probe() throws IOException {
        return new Probe(lab.host("client"), server);
    }

    /** With one rule and no connection tracking, which is the least that it can be asked to do. */
    Contender openVSwitch() {
        lab.disableOffloads();
        OpenVSwitch peer = (OpenVSwitch) lab.startSwitch(SwitchKind.OVS, List.of());
        peer.tool("ovs-ofctl", "-O", "OpenFlow13", "add-flow", "br0", "priority=1,in_port=1,actions=output:2");
        XdpFlood.shareCore(peer.pid());
        return this;
    }

    String switchId() {
        return Objects.requireNonNull(device).id();
    }

    /** The packets a second at which the frames are dropped. It fails if more than a trace gets through. */
    double dropRate(List<byte[]> frames) throws IOException, InterruptedException {
        long before = XdpFlood.received(server);
        double rate = 1e9 / flood().send(frames, PACKETS);
        long passed = XdpFlood.received(server) - before;
        if (passed > PACKETS / 1000) {
            throw new FailedException(passed + " of " + PACKETS + " packets that were to be dropped got through");
        }
        return rate;
    }

    /** Whether a short burst of the frame is stopped. */
    boolean blocks(byte[] frame) {
        try {
            long before = XdpFlood.received(server);
            flood().send(List.of(frame), XdpFlood.COPIES);
            return XdpFlood.received(server) - before < XdpFlood.COPIES / 2;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FailedException("interrupted", e);
        }
    }

    /** The frames a second that are answered. It fails if one in a hundred is not, or reaches the server. */
    double answerRate(List<byte[]> frames) throws IOException, InterruptedException {
        long before = XdpFlood.received(server);
        double rate = 1e9 / flood().forward(frames, PACKETS, lab.host("client"));
        if (XdpFlood.received(server) - before > PACKETS / 100) {
            throw new FailedException("SYNs that were to be answered reached the server");
        }
        return rate;
    }

    /** The client as a receiver of answers, alike for every contender. The agent does this itself at XDP. */
    Contender answeredByPolling() {
        lab.host("client").check("ethtool", "-K", "eth0", "gro", "on");
        return this;
    }

    /** Routes between the two stations, and sends all that is not for the server to the client. */
    Contender router() {
        lab.switchHost().check("sh", "-ec", "ip link set p1 address 02:aa:00:00:00:02 arp on; ip link set p2 arp on; "
            + "ip address add 10.9.0.2/24 dev p1; ip address add 10.0.0.254/24 dev p2; "
            + "ip neigh add 10.9.0.1 lladdr 02:aa:00:00:00:01 dev p1; ip route add default via 10.9.0.1; "
            + "sysctl -qw net.ipv4.ip_forward=1");
        return answeredByPolling();
    }

    double forwardRate(List<byte[]> frames) throws IOException, InterruptedException {
        return 1e9 / forwardNanos(frames, PACKETS);
    }

    double forwardNanos(List<byte[]> frames, int packets) throws IOException, InterruptedException {
        return flood().forward(frames, packets, server);
    }

    /** Sends each request and its reply once, so that the connections are established and the stations known. */
    void establish(List<byte[]> requests, List<byte[]> replies) throws IOException, InterruptedException {
        flood().send(requests, requests.size() * XdpFlood.COPIES);
        try (Cable cable = new Cable(Path.of("/run/netns", server.namespace()), "eth0", frame -> { })) {
            replies.forEach(cable::send);
        }
    }

    /** What one TCP connection carries, in Gbit/s. */
    double iperf3() throws IOException {
        try (Child listener = server.start("iperf3", "--server", "--one-off", "--forceflush")) {
            listener.awaitOutput("listening", Duration.ofSeconds(30));
            String report = lab.host("client").check("iperf3", "--json", "--time", "1", "--client", server.ipv4());
            return new ObjectMapper().readTree(report).at("/end/sum_received/bits_per_second").asDouble() / 1e9;
        }
    }

    String serverAddress() {
        return server.ipv4();
    }

    @Override
    public void close() {
        if (flood != null) {
            flood.close();
        }
        lab.close();
    }

    private XdpFlood flood() throws IOException {
        if (flood == null) {
            flood = new XdpFlood(lab, lab.host("client"));
        }
        return flood;
    }
}
