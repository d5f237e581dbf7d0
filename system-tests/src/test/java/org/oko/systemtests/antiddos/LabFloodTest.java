package org.oko.systemtests.antiddos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.SwitchKind;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.packet.TcpOptions;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;

/** Real floods and real Linux clients in namespaces. The hosts' own nftables counters say what got through. */
class LabFloodTest extends AntiDdosTestBase {
    private static final int RATE = 4000;
    private static final int BURST = 6000;
    private static final int VISITS = 30;
    private static final String SYN = "tcp flags & (syn | ack) == syn";

    private Lab lab;
    private Host client;
    private Host server;
    private Host attacker;
    private LabSwitch device;

    private void build(SwitchKind kind, String method) throws IOException {
        SharedController.assumeRoot();
        if (kind == SwitchKind.UPSTREAM) {
            SharedController.assumeUpstream();
        }
        lab = Lab.create("client", "server", "attacker");
        client = lab.host("client");
        server = lab.host("server");
        attacker = lab.host("attacker");
        Path pages = Files.createDirectory(lab.folder().resolve("pages"));
        Files.writeString(pages.resolve("index.html"), "online\n");
        server.start(Path.of(System.getProperty("java.home"), "bin", "jwebserver").toString(),
            "-J-XX:TieredStopAtLevel=1", "-b", server.ipv4(), "-p", "80", "-o", "none", "-d", pages.toString());
        count(server, "prerouting", "legit", "ip saddr " + client.ipv4());
        count(server, "prerouting", "flood", "ip saddr != " + client.ipv4());
        count(client, "output", "legit", "");
        configure("'method':'%s','service':[{'name':'web','prefix':['%s/32'],'port':[80],'quiet-time':600}]", method,
            server.ipv4());
        device = lab.startSwitch(kind, controller.okoPort());
        awaitProtection(device.id());
        eventually(() -> server.listens(80));
        List.of(client, attacker).forEach(this::awaitPing);
    }

    @AfterEach
    void closeLab() {
        if (lab != null) {
            lab.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"JVM, auto", "KERNEL, auto", "UPSTREAM, auto"})
    void floodsAreStoppedWhileCurlKeepsReachingTheServer(SwitchKind kind, String method) throws IOException {
        build(kind, method);
        assertThat(attacker.check("ip", "route")).doesNotContain("default");
        // p0f sees two signatures in hping3's random acknowledgement numbers.
        assertStopped(kind + " hping3", 2, hping());
        assertStopped(kind + " randomised", 3, generated(random -> spoofed(random).ttl(1 + random.nextInt(255))
            .window(random.nextInt(65_536)).options(new TcpOptions().mss(500 + random.nextInt(1000)))));
        assertThat(device.alive()).isTrue();
        if (kind == SwitchKind.UPSTREAM) {
            assertTheMitigationReturnsAfterARestart();
        }
    }

    @Test
    void upstreamOkoTakesACompiledProgramAndARuleAsInThePaper() throws IOException {
        build(SwitchKind.UPSTREAM, "compiled");
        rpc("add-mitigation", "{'service':'web','signature':'4:64:0:0:512,0:::0'}");
        rpc("add-mitigation", "{'service':'web','signature':'4:64:0:0:512,0::ack+:0'}");
        assertStopped("UPSTREAM compiled", 2, hping());
    }

    @Test
    void aReturningClientConnectsThroughAFloodThatCopiesItsKernel() throws IOException {
        build(SwitchKind.JVM, "auto");
        Path own = lab.folder().resolve("own.pcap");
        Child recorder = client.start("tcpdump", "-i", "eth0", "-Z", "root", "-c", "1", "-w", own.toString(),
            "tcp[tcpflags] == tcp-syn").awaitOutput("listening on", LIMIT);
        assertAllVisitsSucceed(visit());
        recorder.finish(LIMIT);
        byte[] copy;
        try (CaptureReader reader = CaptureReader.open(own)) {
            assertThat(reader.next()).isTrue();
            copy = reader.frame();
        }
        Headers headers = new Headers().parse(copy);
        byte[] options = Arrays.copyOfRange(copy, headers.transportOffset() + 20, headers.payloadOffset());
        List<String> flood = generated(random -> spoofed(random).dontFragment(true).window(headers.window())
            .options(options));
        eventually(() -> attacker.start(flood).finish(LIMIT).ok() && isActive(1));

        long before = counted(server, "flood");
        Child visits = visit();
        attacker.start(flood).finish(LIMIT);
        assertAllVisitsSucceed(visits);
        assertThat(mitigations()).singleElement().satisfies(mitigation ->
            assertThat(mitigation.path("treatment").asText()).isEqualTo("rate-limit"));
        assertThat(counted(server, "flood") - before).isBetween(1L, BURST - 1L);
    }

    /** The first bursts are for detection. The last is measured, with clients at work throughout. */
    private void assertStopped(String name, int signatures, List<String> flood) {
        Child visits = visit();
        eventually(() -> {
            attacker.start(flood).finish(LIMIT);
            return isActive(signatures);
        });
        assertAllVisitsSucceed(visits);
        long passed = counted(server, "flood");
        long dropped = dropped();
        visits = visit();
        attacker.start(flood).finish(LIMIT);
        assertAllVisitsSucceed(visits);
        passed = counted(server, "flood") - passed;
        System.out.println(name + ": " + passed + " of " + BURST + " passed once mitigated; " + counted(server, "legit")
            + " of " + counted(client, "legit") + " of the client's SYNs arrived");
        assertThat(passed).isLessThanOrEqualTo(BURST / 1000);
        eventually(() -> dropped() - dropped > BURST / 2);
    }

    private void assertTheMitigationReturnsAfterARestart() {
        device.kill();
        eventually(() -> !restconf.get(STATE).findValuesAsText("status").contains("active"));
        device.start();
        awaitProtection(device.id());
        awaitPing(attacker);
        long before = counted(server, "flood");
        attacker.start(hping()).finish(LIMIT);
        assertThat(counted(server, "flood") - before).isLessThanOrEqualTo(BURST / 1000);
    }

    private Child visit() {
        return client.start("curl", "--silent", "--noproxy", "*", "--max-time", "30", "--rate", "20/s", "-H",
            "Connection: close", "http://" + server.ipv4() + "/?visit=[1-" + VISITS + "]");
    }

    private void assertAllVisitsSucceed(Child visits) {
        assertThat(visits.finish(LIMIT).output().lines()).filteredOn("online"::equals).hasSize(VISITS);
        assertThat(counted(server, "legit")).isEqualTo(counted(client, "legit"));
    }

    private List<String> hping() {
        return List.of("hping3", "-q", "-n", "-S", "--rand-source", "-I", "eth0", "-p", "80", "-i",
            "u" + 1_000_000 / RATE, "-c", Integer.toString(BURST), server.ipv4());
    }

    private PacketBuilder spoofed(Random random) {
        return PacketBuilder.tcp(IpAddress.parse("100.64.0.0").plus(random.nextInt(1 << 22)), 1024
            + random.nextInt(60_000),
            IpAddress.parse(server.ipv4()), 80).macs(mac(attacker), mac(server)).flags(Headers.SYN).ttl(64)
            .dontFragment(false).id(1 + random.nextInt(65_535)).seq(1 + random.nextInt(1 << 30));
    }

    private List<String> generated(Function<Random, PacketBuilder> packets) throws IOException {
        Path file = Files.createTempFile(lab.folder(), "flood", ".pcap");
        Random random = new Random(1);
        try (PcapWriter writer = PcapWriter.create(file)) {
            for (long index = 0; index < BURST; index++) {
                writer.write(index * 1_000_000_000 / RATE, packets.apply(random).build());
            }
        }
        return List.of("tcpreplay", "-q", "-T", "nano", "--pps", Integer.toString(RATE), "-i", "eth0", file.toString());
    }

    private void awaitPing(Host host) {
        eventually(() -> host.run("ping", "-c1", "-W1", server.ipv4()).ok());
    }

    private static long mac(Host host) {
        return Long.parseLong(host.mac().replace(":", ""), 16);
    }

    private static void count(Host host, String hook, String name, String match) {
        host.check("nft", "add table ip syns; add chain ip syns " + name + " { type filter hook " + hook
            + " priority -300; }; add rule ip syns " + name + " " + match + " " + SYN + " counter");
    }

    private static long counted(Host host, String name) {
        Matcher packets = Pattern.compile("packets (\\d+)")
            .matcher(host.check("nft", "list", "chain", "ip", "syns", name));
        assertThat(packets.find()).isTrue();
        return Long.parseLong(packets.group(1));
    }
}
