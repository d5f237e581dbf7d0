package org.oko.bench.offload;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.bench.vswitch.XdpFlood;
import org.oko.cli.FailedException;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.lab.floods.Flood;
import org.oko.lab.floods.Payloads;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;
import org.oko.vswitch.linux.Cable;

/** {@code ./oko bench offload}: the packets of a flood that one core takes through a tenant's program in a second. */
public final class OffloadBenchmark implements Benchmark {
    private static final String CONFIG = "oko-tenants:tenants";
    /** Stations that do not exist, so that the tenant's own IP stack spends nothing on the frames. */
    private static final long CLIENT = 0x02aa00000001L;
    private static final long SERVER = 0x02aa00000002L;
    private static final IpAddress FORGED = IpAddress.parse("100.64.0.1");
    private static final int PACKETS = 3200 * XdpFlood.COPIES;
    private static final int SEQUENCE = 38;
    private static final int CHECKSUM = 50;

    private interface Count {
        long read() throws IOException;
    }

    /** The second generator's frames meet nothing but a program that drops them. */
    private record Track(Lab lab, Sources sources, XdpFlood flood, XdpFlood alone) {
    }

    @Override
    public void run(Run run) throws IOException, InterruptedException {
        Restconf restconf = run.controller().restconf();
        try (Lab lab = Lab.create("client", "tenant"); Lab bare = Lab.create("client")) {
            Host tenant = lab.host("tenant");
            lab.startSwitch(SwitchKind.KERNEL, run.controller().okoPort(), "--xdp");
            // A veth takes XDP frames only while it polls, which GRO makes it do.
            lab.hosts().forEach(host -> host.check("ethtool", "-K", "eth0", "gro", "on"));
            restconf.put(CONFIG, ("{'%s':{'tenant':[{'name':'%s','port':['%s'],'prefix':['%s'],'quota':"
                + "{'sent-bytes-per-second':4000000000,'guaranteed-cpu':'90'}}]}}")
                .formatted(CONFIG, Offloaded.TENANT, tenant.switchPort(), tenant.ipv4()).replace('\'', '"'));
            Wait.until("the tenant's stage", Duration.ofMinutes(2), () -> restconf.rpc("oko-tenants:list-tenants", "{}")
                .at("/tenant/0/switch/0/status").asText().equals("active"));

            IpAddress server = IpAddress.parse(tenant.ipv4());
            Random random = new Random(1);
            Example limiter = new Example("dns-limiter", Map.of("ZONE", "\"" + Payloads.ZONE + "\""),
                PacketBuilder.udp(FORGED, 40_000, server, Payloads.DNS_PORT)
                    .payload(Payloads.query(random, "www." + Payloads.ZONE)).macs(CLIENT, SERVER).build(),
                "bucket", "over_rate", false);
            Example proxy = new Example("syn-proxy", Map.of(),
                Flood.linuxSyn(random, FORGED, server).macs(CLIENT, SERVER).build(), "state", "cookies", true);
            Sources sources = new Sources(lab.folder());
            try (var flood = new XdpFlood(lab, lab.host("client"));
                    var alone = new XdpFlood(bare, bare.host("client"))) {
                sink(bare.switchHost(), bare.host("client").switchPort(), sources);
                Track track = new Track(lab, sources, flood, alone);
                race(run, track, limiter, "DNS limiter", 6);
                race(run, track, proxy, "SYN-cookie proxy", 4);
            }
        } finally {
            restconf.delete(CONFIG);
        }
    }

    /** The switch, the process and the generator alone take turns, after a round of warming up. */
    private static void race(Run run, Track track, Example example, String name, int target)
            throws IOException, InterruptedException {
        Host client = track.lab.host("client");
        try (var ours = new Offloaded(run.controller().restconf(), example);
                var peer = new TenantProcess(track.lab, track.lab.host("tenant"), track.sources, example)) {
            if (example.answers()) {
                byte[] ourAnswer = answer(client, example.frame());
                ours.attach(false);
                if (!Arrays.equals(ourAnswer, answer(client, example.frame()))) {
                    throw new FailedException("the switch and the process give different answers");
                }
                sink(client, "eth0", track.sources);
            }
            double[][] nanos = new double[3][run.quick() ? 5 : 21];
            for (int round = -1; round < nanos[0].length; round++) {
                int at = Math.max(round, 0);
                ours.attach(true);
                nanos[0][at] = nanos(track.flood, example, client, ours::handled);
                ours.attach(false);
                nanos[1][at] = nanos(track.flood, example, client, peer::handled);
                nanos[2][at] = track.alone.send(List.of(example.frame()), PACKETS);
            }
            double inSwitch = Run.median(nanos[0]);
            double inProcess = Run.median(nanos[1]);
            double generator = Run.median(nanos[2]);
            run.atLeast(name + " in the switch / as a process", 1e9 / inSwitch, 1e9 / inProcess, "packets/s", target);
            run.compare(name + ", less the generator's time", 1e9 / (inSwitch - generator),
                1e9 / (inProcess - generator), "packets/s");
        }
    }

    private static void sink(Host host, String device, Sources sources) {
        host.check("ip", "link", "set", device, "xdpdrv", "obj", sources.compile("sink.bpf", Map.of()), "sec", "xdp");
    }

    /** The time for each packet that the contender itself has counted. What it answers must reach the client. */
    private static double nanos(XdpFlood flood, Example example, Host client, Count handled)
            throws IOException, InterruptedException {
        long handledBefore = handled.read();
        long answersBefore = XdpFlood.received(client);
        double nanos = flood.send(List.of(example.frame()), PACKETS);
        long done = handled.read() - handledBefore;
        long answers = XdpFlood.received(client) - answersBefore;
        if (done < PACKETS / 2 || done > PACKETS || example.answers() && answers < done * 0.99) {
            throw new FailedException("%s handled %d of %d packets, and %d answers arrived"
                .formatted(example.name(), done, PACKETS, answers));
        }
        return nanos * PACKETS / done;
    }

    /** The SYN+ACK. A cookie depends on the contender's clock, so it is taken out, and out of the checksum too. */
    private static byte[] answer(Host client, byte[] syn) throws IOException, InterruptedException {
        BlockingQueue<byte[]> arrived = new LinkedBlockingQueue<>();
        try (Cable cable = new Cable(Path.of("/run/netns", client.namespace()), "eth0", frame -> {
            if (new Headers().parse(frame).isSynAck()) {
                arrived.add(frame);
            }
        })) {
            cable.send(syn);
            byte[] frame = arrived.poll(30, TimeUnit.SECONDS);
            if (frame == null) {
                throw new FailedException("a SYN got no answer");
            }
            ByteBuffer bytes = ByteBuffer.wrap(frame);
            int sum = bytes.getChar(SEQUENCE) + bytes.getChar(SEQUENCE + 2) + bytes.getChar(CHECKSUM);
            return bytes.putInt(SEQUENCE, 0).putChar(CHECKSUM, (char) (sum % 0xffff)).array();
        }
    }
}
