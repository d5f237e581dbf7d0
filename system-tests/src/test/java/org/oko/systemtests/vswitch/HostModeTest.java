package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.pipeline.Match;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.RuleRequest;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.flow.Ports;

/** A server with one interface, whose controller is behind a router and denies all but the web. */
class HostModeTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Match WEB = Match.ANY.ipv4().tcp();

    private Lab lab;
    private Host server;
    private Host client;
    private Host router;
    private ControllerPort port;
    private Path state;

    @BeforeEach
    void cable() throws IOException {
        SharedController.assumeRoot();
        lab = Lab.create("server", "client", "router");
        server = lab.host("server");
        client = lab.host("client");
        router = lab.host("router");
        state = lab.folder().resolve("state");
        lab.switchHost().check("sh", "-c",
            "ip link add br0 up type bridge && for port in p1 p2 p3; do ip link set $port master br0; done");
        port = new ControllerPort();
        lab.relay(router, port.address());
        router.check("sh", "-c", "ip address add 192.0.2.1/32 dev lo && ip address add fd01::1/128 dev lo");
        router.start("socat", "TCP6-LISTEN:6654,fork,reuseaddr",
            "TCP4:" + router.ipv4() + ":" + port.address().getPort());
        server.check("sh", "-c", "ip route add default via " + router.ipv4() + " && ip route add default via "
            + router.ipv6());
        Stream.of(22, 80).forEach(service ->
            server.start("socat", "TCP6-LISTEN:" + service + ",fork,reuseaddr", "SYSTEM:echo served"));
        eventually(() -> router.listens(6654) && serves(client, 22) && serves(client, 80));
    }

    @AfterEach
    void uncable() throws IOException {
        if (lab != null) {
            order("--detach");
            lab.close();
            port.close();
        }
    }

    private Child start(String... options) {
        return server.start(Installation.oko(Stream.concat(Stream.of("switch", "--state", state.toString()),
            Stream.of(options)).toArray(String[]::new))).awaitOutput("ready", PATIENCE);
    }

    private Child.Result order(String order) {
        return server.start(Installation.oko("switch", "--state", state.toString(), order)).finish(PATIENCE);
    }

    private boolean serves(Host from, int service) {
        return from.run("socat", "-u", "TCP4:" + server.ipv4() + ":" + service + ",connect-timeout=1", "-").output()
            .contains("served");
    }

    private static void allowOnlyTheWeb(WireClient controller) {
        controller.require(Requests.capabilities(), Requests.batch(RuleRequest.deleteAll(),
            rule(0, 1, WEB.inPort(1).destinationPort(80)).output(Ports.NORMAL).add(),
            rule(0, 1, WEB.inPort(2).sourcePort(80)).output(Ports.NORMAL).add(),
            rule(0, 1, Match.ANY.arp()).output(Ports.NORMAL).add()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.1", "[fd01::1]"})
    void noPolicyCutsTheAgentsConnectionAndNothingElseIsExempt(String controllerAddress) throws IOException {
        start("--host", "eth0", "--controller", controllerAddress);
        try (WireClient controller = port.accept()) {
            allowOnlyTheWeb(controller);
            assertThat(List.of(serves(client, 80), serves(client, 22), serves(router, 22)))
                .containsExactly(true, false, false);
            assertThat(server.run("socat", "-u", "/dev/null", "TCP:" + controllerAddress + ":6654,connect-timeout=1")
                .ok())
                .as("another process's connection to the controller").isFalse();
            controller.require(Requests.batch(RuleRequest.deleteAll(), rule(0, 1, Match.ANY).add()));
            Stream.of(server, client, router).forEach(host -> host.check("ip", "neighbour", "flush", "all"));
        }
        try (WireClient again = port.accept()) {
            assertThat(again.ask(Requests.flowStats()).items()).hasSize(1);
            assertThat(serves(client, 80)).isFalse();
            assertThat(client.check("ip", "neighbour", "show", server.ipv4())).doesNotContain(server.mac());
        }
        assertThat(server.check("ip", "address", "show", "eth0")).contains(server.ipv4()).doesNotContain("PROMISC");
    }

    @Test
    void aFirstStartRollsBackWhenItsTimeIsUpOrItsAgentIsEndedOrKilled() throws IOException {
        Child agent = start("--host", "eth0", "--controller", "192.0.2.1");
        assertThat(order("--confirm").output()).contains("no rules yet");
        allowOnlyTheWeb(port.accept());
        assertThat(order("--show").output()).contains("on trial", "port 2 host up");
        assertThat(serves(client, 22)).isFalse();
        agent.close();
        assertThat(serves(client, 22)).isTrue();

        Child.Result timedOut = start("--host", "eth0", "--confirm-within", "1").finish(PATIENCE);
        assertThat(timedOut.status()).isEqualTo(3);
        assertThat(timedOut.output()).contains("rolled back");
        assertThat(serves(client, 22)).isTrue();

        start("--host", "eth0", "--confirm-within", "10").kill();
        assertThat(serves(client, 22)).isFalse();
        eventually(() -> serves(client, 22));
        assertThat(order("--json").status()).as("a start that names nothing").isEqualTo(2);
    }

    @Test
    void aConfirmedStartOutlivesItsAgentAndComesBackFromItsStateAlone() throws IOException {
        Child agent = start("--host", "eth0", "--controller", "192.0.2.1");
        allowOnlyTheWeb(port.accept());
        assertThat(order("--confirm").output()).contains("confirmed");
        agent.close();
        assertThat(serves(client, 22)).isFalse();

        // A reboot loses what is in the kernel, and keeps the directory.
        byte[] confirmed = Files.readAllBytes(state.resolve("host"));
        assertThat(order("--detach").ok()).isTrue();
        assertThat(state.resolve("host")).doesNotExist();
        assertThat(serves(client, 22)).isTrue();
        Files.write(state.resolve("host"), confirmed);
        assertThat(start().output()).doesNotContain("--confirm");
        assertThat(List.of(serves(client, 80), serves(client, 22))).containsExactly(true, false);
        assertThat(port.accept().ask(Requests.flowStats()).items()).hasSize(3);
    }
}
