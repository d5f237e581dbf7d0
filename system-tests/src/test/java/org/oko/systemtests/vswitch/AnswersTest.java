package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.bpf.Target;
import org.oko.compiler.core.CSource;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiler;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;
import org.oko.systemtests.DirectStages;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;
import org.oko.vswitch.client.ControllerPort;

/** Linux hosts with offloads on take what programs write. The switch's ports finish the checksums they check. */
class AnswersTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String REJECT = """
        {"name": "p", "default-action": "accept", "aces": {"ace": [
          {"name": "tcp", "matches": {"tcp": {"destination-port": {"port": 80}}}, "actions": {"forwarding": "reject"}},
          {"name": "udp", "matches": {"udp": {"destination-port": {"port": 80}}},
           "actions": {"forwarding": "reject"}}]}}
        """;
    /** The server sees the client, 10.0.0.1, as 10.0.0.77. */
    private static final String TRANSLATE = """
        #include "oko.h"

        u64 entry(void *frame, u64 length)
        {
            u8 *start = oko_scratch(64);
            if (oko_copy(start, 0, 54)) {
                return OKO_NO_MATCH;
            }
            u32 real = oko_htonl(0x0a000001), shown = oko_htonl(0x0a00004d);
            int outward = oko_raw32(start, 26) == real;
            u32 before = outward ? real : shown, after = outward ? shown : real;
            if (outward) {
                oko_put_raw32(start, 26, after);
            } else {
                oko_put_raw32(start, 30, after);
            }
            oko_put_raw16(start, 24, oko_checksum_change(oko_raw16(start, 24), before, after));
            oko_put_raw16(start, 50, oko_checksum_change(oko_raw16(start, 50), before, after));
            oko_rewrite(start, 54);
            return OKO_MATCH;
        }
        """;

    private Lab lab;
    private Host client;
    private Host server;
    private ControllerPort port;

    @BeforeEach
    void cable() throws IOException {
        SharedController.assumeRoot();
        lab = Lab.create("client", "server");
        client = lab.host("client");
        server = lab.host("server");
        port = new ControllerPort();
        for (Host host : lab.hosts()) {
            lab.switchHost().check("ethtool", "-K", host.switchPort(), "tx", "off");
            host.check("ethtool", "-K", "eth0", "rx", "off");
        }
    }

    @AfterEach
    void uncable() throws IOException {
        if (lab != null) {
            lab.close();
            port.close();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"JVM", "KERNEL"})
    void aRejectedClientFailsAtOnce(SwitchKind kind) throws IOException {
        lab.startSwitch(kind, port.address());
        new DirectStages(port.accept()).then(DirectStages.firewall(REJECT)).thenForward();
        assertRefused(client, server);
    }

    @Test
    void inHostModeBothTheHostAndItsClientsAreRejected() throws IOException {
        lab.switchHost().check("sh", "-c", "ip link add br0 up type bridge && ip link set p1 master br0 "
            + "&& ip link set p2 master br0");
        lab.relay(client, port.address());
        String state = lab.folder().resolve("state").toString();
        try (Child agent = server.start(Installation.oko("switch", "--state", state, "--host", "eth0", "--controller",
                client.ipv4() + ":" + port.address().getPort())).awaitOutput("ready", PATIENCE)) {
            new DirectStages(port.accept()).then(DirectStages.firewall(REJECT)).thenForward();
            assertRefused(client, server);
            assertRefused(server, client);
        } finally {
            server.start(Installation.oko("switch", "--state", state, "--detach")).finish(PATIENCE);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"JVM", "KERNEL"})
    void aTransferOfRewrittenPacketsArrivesIntact(SwitchKind kind) throws IOException, CompileException {
        byte[] data = new byte[10_000_000];
        new Random(1).nextBytes(data);
        Path sent = Files.write(lab.folder().resolve("sent"), data);
        Path received = lab.folder().resolve("received");
        byte[] elf = new Compiler().compile(CSource.read(Files.writeString(lab.folder().resolve("t.c"), TRANSLATE),
            Map.of()), Map.of(), Target.EXTENDED).object().elf();
        lab.startSwitch(kind, port.address());
        new DirectStages(port.accept()).then(new StageSpec(List.of(ProgramInstance.of("t", elf)),
            List.of(Rule.named("t").match(Match.ANY.ipv4().tcp()).program("t").pass()))).thenForward();
        server.check("ip", "neighbour", "add", "10.0.0.77", "lladdr", client.mac(), "dev", "eth0");

        try (Child listener = server.start("socat", "-u", "TCP4-LISTEN:5000,range=10.0.0.77/32",
            "CREATE:" + received)) {
            eventually(() -> server.listens(5000));
            client.check("timeout", "60", "socat", "-u", "-b", "1000000", "OPEN:" + sent, "TCP:10.0.0.2:5000");
            assertThat(listener.finish(PATIENCE).ok()).isTrue();
        }
        assertThat(Files.mismatch(sent, received)).isEqualTo(-1);
        lab.hosts().forEach(AnswersTest::assertNoBadChecksum);
    }

    /** The ports are open, so only the switch can have refused. */
    private static void assertRefused(Host from, Host to) {
        try (Child tcp = to.start("socat", "TCP6-LISTEN:80,fork,reuseaddr", "PIPE");
                Child udp = to.start("socat", "UDP6-LISTEN:80,fork,reuseaddr", "PIPE")) {
            eventually(() -> to.check("ss", "-Hltun", "sport = 80").lines().count() == 2);
            for (String address : List.of(to.ipv4(), "[" + to.ipv6() + "]")) {
                for (String protocol : List.of("TCP", "UDP")) {
                    assertThat(from.run("sh", "-c", "(head -c 900 /dev/zero; sleep 0.3) | socat -t 5 - " + protocol
                        + ":" + address + ":80,connect-timeout=5").output()).as(protocol + " to " + address)
                        .contains("Connection refused");
                }
            }
        }
        assertNoBadChecksum(from);
    }

    private static void assertNoBadChecksum(Host host) {
        assertThat(host.check("nstat", "--ignore", "--noupdate", "*CsumErrors", "*HdrErrors", "*TruncatedPkts"))
            .isEqualToIgnoringWhitespace("#kernel");
    }
}
