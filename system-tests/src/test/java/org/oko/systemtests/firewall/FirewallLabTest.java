package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;

/** Real Linux hosts and real tools on both sides of the firewall. */
class FirewallLabTest extends FirewallTestBase {
    private static final Duration LIMIT = Duration.ofMinutes(2);
    private static final String ANTI_DDOS = "oko-anti-ddos:anti-ddos";
    private static final String PING = "{'name':'ping','matches':{'icmp':{},'source-set':'clients'},"
        + "'actions':{'forwarding':'accept'}}";
    private static final String CLIENTS = ",'address-set':[{'name':'clients','prefix':['10.0.0.1','fd00::1']}]";
    /** They fit no packet here, but each makes it run a program. With the ping's, they are the most that it may. */
    private static final String LOOKUPS = IntStream.range(0, 7).mapToObj(rule -> "{'name':'lookup-" + rule
        + "','matches':{'source-set':'clients','destination-set':'clients'},'actions':{'forwarding':'drop'}}")
        .collect(Collectors.joining(","));
    private static final Pattern SCANNED = Pattern.compile("(\\d+)/(open|closed|unfiltered)/");

    private Lab lab;
    private Host client;
    private Host server;

    @BeforeEach
    void startServers() throws IOException {
        SharedController.assumeRoot();
        lab = Lab.create("client", "server", "far");
        client = lab.host("client");
        server = lab.host("server");
        Path page = Files.writeString(lab.folder().resolve("page"),
            "HTTP/1.0 200 OK\r\nContent-Length: 80000\r\n\r\n" + "oko ".repeat(20_000));
        for (int port : List.of(22, 80)) {
            server.start("socat", "TCP6-LISTEN:" + port + ",fork,reuseaddr",
                "SYSTEM:cat " + page + "; cat >/dev/null");
        }
        eventually(() -> server.listens(22) && server.listens(80));
    }

    @AfterEach
    void stopLab() {
        restconf.delete(ANTI_DDOS);
        if (lab != null) {
            lab.close();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"JVM", "KERNEL"})
    void realToolsWorkThroughItAndScansFindOnlyWhatThePolicyOpens(SwitchKind kind) {
        server.start("iperf3", "--server");
        server.start("dnsmasq", "--keep-in-foreground", "--conf-file=/dev/null", "--no-resolv", "--no-hosts",
            "--pid-file=", "--user=root", "--address=/www.example/192.0.2.80",
            "--txt-record=big.example" + ("," + "x".repeat(250)).repeat(12), "--edns-packet-max=4096");
        String id = lab.startSwitch(kind, controller.okoPort()).id();
        eventually(() -> fetches(server.ipv4(), 22) && server.listens(5201) && server.listens(53));
        assertThat(found(scan("-sS", server.ipv4()))).as("without the firewall").contains("22 open", "23 closed");

        commit(id, "{" + policy(id, CLIENTS, LOOKUPS, allow("tcp", 80), allow("tcp", 5201), allow("udp", 53), PING)
            + "}", "enforcing");
        protectFromFloods(id);
        for (String address : List.of(server.ipv4(), server.ipv6())) {
            assertThat(fetches(address, 80)).isTrue();
            client.check("ping", "-c1", "-w30", "-s4000", address);
            assertThat(client.check("dig", "+short", "@" + address, "www.example")).contains("192.0.2.80");
            assertThat(client.check("dig", "+short", "+ignore", "+bufsize=4096", "@" + address, "big.example", "TXT"))
                .as("an answer in fragments").hasSizeGreaterThan(3000);
            for (String direction : List.of("--format=m", "--reverse")) {
                eventually(() -> client.run("iperf3", "--client", address, "--bytes", "8M", direction).ok());
            }
        }
        discoversThePathMtu();
        scansFindOnlyWhatIsOpen();
        bothAppsDropTheirOwn();

        lab.relay(controller.okoPort()).cut();
        eventually(() -> state(id).isMissingNode());
        assertThat(fetches(server.ipv4(), 80)).as("with the controller gone").isTrue();
        assertThat(isRefused(server.ipv4(), 22)).isTrue();
    }

    @Test
    void upstreamOkoTracksTcpOnceItsStaleVerdictsAreAcknowledged() {
        SharedController.assumeUpstream();
        String id = lab.startSwitch(SwitchKind.UPSTREAM, controller.okoPort()).id();
        protectFromFloods(id);
        commit(id, "{" + policy(id, "", allow("tcp", 80)) + "}", "needs-acknowledgement");
        assertThat(state(id).path("switched-off").toString()).contains("window checks", "UDP");
        eventually(() -> fetches(server.ipv4(), 22));

        commit(id, "{" + policy(id, ",'accept-stale-verdicts':true", allow("tcp", 80)) + "}", "enforcing");
        for (String address : List.of(server.ipv4(), server.ipv6())) {
            assertThat(fetches(address, 80)).isTrue();
            assertThat(isRefused(address, 22)).isTrue();
            assertThat(found(scan("-sA", address))).as("ACKs of no connection, to port 80 too").isEmpty();
        }
        bothAppsDropTheirOwn();
        assertThat(rpc("list-rule-hits", "{'switch':'%s'}", id).at("/rule/0/name").asText()).isEqualTo("tcp-80");
    }

    /** Anti-DDoS stands before the firewall, and watches the same server. */
    private void protectFromFloods(String id) {
        restconf.put(ANTI_DDOS, json("{'%s':{'service':[{'name':'lab','prefix':['%s/32'],'mode':'approval'}]}}",
            ANTI_DDOS, server.ipv4()));
        eventually(() -> restconf.get(ANTI_DDOS + "-state").findParents("status").stream().anyMatch(
            device -> device.path("id").asText().equals(id) && device.path("status").asText().equals("active")));
    }

    /** The signature is that of nmap's SYNs, so the scan now misses the port that curl still reaches. */
    private void bothAppsDropTheirOwn() {
        assertThat(found(scan("-sS", server.ipv4()))).contains("80 open").doesNotContain("22 open");
        restconf.rpc("oko-anti-ddos:add-mitigation",
            json("{'service':'lab','signature':'4:64-:0:1460:1024,0:mss::0'}"));
        eventually(() -> found(scan("-sS", server.ipv4())).isEmpty());
        assertThat(fetches(server.ipv4(), 80)).isTrue();
    }

    /** The server becomes a router with a narrow link to the far host, so its errors must cross the firewall. */
    private void discoversThePathMtu() {
        Host far = lab.host("far");
        server.check("sh", "-ec", """
            ip link add narrow type veth peer name wide netns %s
            ip link set narrow up
            ip address add 10.9.0.1/32 dev narrow
            ip address add fd09::1/128 dev narrow nodad
            ip route add 10.9.0.2 dev narrow mtu lock 1300
            ip route add fd09::2 dev narrow mtu lock 1300
            echo 1 | tee /proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv6/conf/all/forwarding
            """.formatted(far.namespace()));
        far.check("sh", "-ec", """
            ip link set eth0 down
            ip link set wide up
            ip address add 10.9.0.2/24 dev wide
            ip address add fd09::2/64 dev wide nodad
            ip route add 10.0.0.0/24 via 10.9.0.1
            ip route add fd00::/64 via fd09::1
            """);
        far.start("socat", "TCP6-LISTEN:80,fork,reuseaddr", "SYSTEM:wc -c");
        eventually(() -> far.listens(80));
        Map.of("10.9.0.2", server.ipv4(), "fd09::2", server.ipv6()).forEach((address, router) -> {
            client.check("ip", "route", "add", address, "via", router);
            assertThat(client.check("sh", "-c", "head -c 100000 /dev/zero | socat -t60 - TCP:" + bracketed(address)
                + ":80")).contains("100000");
            assertThat(client.check("ip", "route", "get", address)).contains("mtu 1300");
        });
    }

    private void scansFindOnlyWhatIsOpen() {
        Map<String, List<String>> expected = Map.of("-sS", List.of("80 open", "5201 open"), "-sA", List.of(),
            "-sF", List.of(), "-sX", List.of(), "-sU", List.of("53 open"));
        Map<String, Child> scans = new TreeMap<>();
        for (String address : List.of(server.ipv4(), server.ipv6())) {
            expected.keySet().forEach(type -> scans.put(type + " " + address, scan(type, address)));
        }
        scans.forEach((name, scan) -> assertThat(found(scan)).as(name).isEqualTo(expected.get(name.split(" ")[0])));
    }

    private Child scan(String type, String address) {
        List<String> command = new ArrayList<>(List.of("nmap", type, "-n", "-Pn", "-vv", "-p", "20-25,53,80,161,5201",
            "--max-retries", "2", "--initial-rtt-timeout", "500ms", "--min-rtt-timeout", "500ms", "--max-rtt-timeout",
            "1s", "--min-parallelism", "16", "-oG", "-", address));
        if (address.contains(":")) {
            command.add("-6");
        }
        return client.start(command);
    }

    /** The ports that answered at all. */
    private static List<String> found(Child scan) {
        Child.Result result = scan.finish(LIMIT);
        assertThat(result.output()).contains("Ports: 20/");
        return SCANNED.matcher(result.output()).results().map(port -> port.group(1) + " " + port.group(2)).toList();
    }

    private boolean fetches(String address, int port) {
        return curl(address, port, 20).output().length() == 80_000;
    }

    private boolean isRefused(String address, int port) {
        return curl(address, port, 1).status() == 28;
    }

    private Child.Result curl(String address, int port, int seconds) {
        return client.run("curl", "--silent", "--noproxy", "*", "--connect-timeout", Integer.toString(seconds),
            "--max-time", "60", "http://" + bracketed(address) + ":" + port + "/");
    }

    private static String bracketed(String address) {
        return address.contains(":") ? "[" + address + "]" : address;
    }
}
