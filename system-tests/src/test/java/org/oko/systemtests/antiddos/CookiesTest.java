package org.oko.systemtests.antiddos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.lab.AppStates;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.PacketCounter;
import org.oko.lab.SwitchKind;
import org.oko.lab.SwitchPair;
import org.oko.lab.floods.Flood;
import org.oko.lab.floods.Flooder;
import org.oko.packet.IpAddress;
import org.oko.systemtests.SharedController;

/** Linux clients that the switch has never seen, under a flood that copies their SYNs exactly. */
class CookiesTest extends AntiDdosTestBase {
    private static final int PATIENCE = 60_000;
    private static final String SERVICE =
        "'service':[{'name':'web','vectors':'all','quiet-time':3," + Internet.PROTECTED + "}]";
    private static final String FIREWALL = "oko-firewall:firewall";
    private static final String DAPPER = "oko-dapper:dapper";

    @AfterEach
    void removeTheOtherApps() {
        List.of(FIREWALL, FIREWALL + "-history", DAPPER, "oko:config").forEach(restconf::delete);
    }

    @ParameterizedTest
    @CsvSource({"JVM, --transparent", "KERNEL, --transparent", "KERNEL, --xdp"})
    void firstTimersConnectAndGoOnWhateverFails(SwitchKind kind, String option) throws Exception {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("client", "server", "attacker"); Lab home = Lab.create("inside");
                Internet net = new Internet(lab)) {
            Host behindNat = putBehindNat(home, net.client);
            configure(SERVICE);
            LabSwitch device = option.equals("--xdp") ? lab.startSwitch(kind, controller.okoPort(), option)
                : lab.startSwitch(kind, controller.okoPort());
            startOtherApps(device.id());
            // The denied network has a host that learns whatever it is sent.
            PacketCounter toDenied = PacketCounter.at(net.client, "ip daddr 10.1.255.1");

            lab.relay(controller.okoPort()).cut();
            List<Flooder> floods = List.of(net.flood(Flood.COPY_OF_LINUX_SYNS, false, 3000, 1),
                net.flood(Flood.COPY_OF_LINUX_SYNS, true, 1000, 2));
            List<PacketCounter> spoofed = List.of(net.arrivals(false, false), net.arrivals(false, true));
            spoofed.forEach(counter -> Internet.awaitStopped(floods, counter, 0));
            long before = spoofed.getFirst().packets() + spoofed.getLast().packets();

            List<Socket> clients = new ArrayList<>();
            for (int each = 1; each <= 10; each++) {
                clients.add(net.own(Internet.visit(net.client, net.newcomer(false), net.victim(false), PATIENCE)));
                clients.add(net.own(Internet.visit(net.client, net.newcomer(true), net.victim(true), PATIENCE)));
                clients.add(net.own(Internet.visit(behindNat, IpAddress.parse("192.168.1." + each), net.victim(false),
                    PATIENCE)));
            }
            assertAllEcho(clients, 100_000);
            assertThat(List.of(net.client, behindNat)).allMatch(host -> counter(host, "TcpExtTCPSynRetrans") == 0);
            assertThat(net.client.check("nft", "list table ip home")).contains("ct state invalid counter packets 0 ");
            assertThat(net.server.check("ss", "-Htnio", "state", "established").lines()
                .filter(line -> line.contains("mss:")))
                .hasSize(clients.size()).allMatch(line ->
                line.matches(".*\\bts sack .*wscale:[1-9].* mss:(1448|1428) .*"));
            assertThatThrownBy(() -> Internet.visit(net.client, IpAddress.parse("10.1.255.1"), net.victim(false), 300))
                .hasMessageContaining("timed out");
            assertThat(toDenied.packets()).isZero();
            assertLossAndASmallerMtuAreMended(net, clients.getLast());

            lab.relay(controller.okoPort()).connect();
            eventually(() -> restconf.get(STATE).findParents("packets").stream()
                .anyMatch(by -> by.path("name").asText().equals("syn-cookies")));
            assertThat(spoofed.getFirst().packets() + spoofed.getLast().packets()).isEqualTo(before);
            net.client.run("hping3", "-qnS", "-p", "81", "-c", "50", "-i", "u1000", net.server.ipv4());
            eventually(() -> restconf.get(STATE).findParents("packets").stream()
                .anyMatch(by -> by.path("name").asText().equals("firewall")));
            assertThat(restconf.get(STATE).findValue("syn-cookies").asBoolean()).isTrue();
            assertThat(restconf.rpc("oko-firewall:list-connections",
                json("{'switch':'%s','port':80,'limit':1000}", device.id()))
                .findValuesAsText("state")).filteredOn("established"::equals).hasSize(clients.size());
            // Dapper reports a connection with its next packets.
            eventually(() -> Internet.echoes(clients.get(29), 100_000) && restconf.rpc("oko-dapper:list-flows",
                json("{'address':'10.2.1.10'}")).findValues("bytes").stream()
                    .anyMatch(bytes -> bytes.asLong() > 2_000_000));

            if (kind == SwitchKind.KERNEL) {
                device.kill();
                clients.add(net.own(Internet.visit(net.client, net.newcomer(false), net.victim(false), PATIENCE)));
                assertAllEcho(clients, 5000);
                device.start();
                awaitProtection(device.id());
                assertAllEcho(clients, 5000);
            }
            restconf.rpc("oko:exempt-address", json("{'prefix':'10.2.0.0/16','reason':'test'}"));
            restconf.rpc("oko:bypass-stage", json("{'stage':'anti-ddos','reason':'test'}"));
            eventually(() -> spoofed.getFirst().packets() + spoofed.getLast().packets() > before);
            assertAllEcho(clients, 5000);
            assertThat(restconf.tryRpc("oko:bypass-stage", json("{'app-stage':'syn-proxy-in','reason':'test'}")).body())
                .contains("not a stage that can be skipped");
        }
    }

    @Test
    void connectionsOutliveAFailoverAndTheCookies() throws Exception {
        SharedController.assumeRoot();
        try (var pair = new SwitchPair(SwitchKind.KERNEL, controller.okoPort(), "client", "server", "attacker");
                Internet net = new Internet(pair.ends())) {
            configure(SERVICE + ",'failover-group':[{'name':'pair','switch':['%s','%s']}]", pair.ids().toArray());
            pair.ids().forEach(this::awaitProtection);
            pair.moveTo(0);
            Flooder flood = net.flood(Flood.COPY_OF_LINUX_SYNS, false, 3000, 1);
            Internet.awaitStopped(List.of(flood), net.arrivals(false, false), 0);
            List<Socket> clients = new ArrayList<>();
            while (clients.size() < 20) {
                clients.add(net.own(Internet.visit(net.client, net.newcomer(false), net.victim(false), PATIENCE)));
            }
            eventually(() -> restconf.get(STATE).findPath("syn-cookies").asBoolean());
            flood.close();
            eventually(() -> !restconf.get(STATE).findPath("syn-cookies").asBoolean() && mitigations().isEmpty());
            for (int path : List.of(0, 1, 0)) {
                pair.moveTo(path);
                assertAllEcho(clients, 20_000);
            }
        }
    }

    /** The router's own address is the client host's. It maps 192.168.0.0/16 to 10.2.0.0/16, one to one. */
    private static Host putBehindNat(Lab home, Host router) {
        Host inside = home.host("inside");
        home.switchHost().check("ip", "link", "set", "p1", "netns", router.namespace());
        router.check("sh", "-ec", "ip address add 192.168.0.1/24 dev p1; ip link set p1 arp on up; "
            + "ip route add 192.168.0.0/16 via 192.168.0.2; sysctl -qw net.ipv4.ip_forward=1");
        router.check("nft", "add table ip home; add chain ip home out { type nat hook postrouting priority 100; }; "
            + "add rule ip home out ip saddr 192.168.0.0/16 snat ip prefix to 10.2.0.0/16; "
            + "add chain ip home strict { type filter hook forward priority 0; }; "
            + "add rule ip home strict ct state invalid counter drop");
        inside.check("sh", "-ec", "ip address flush dev eth0; ip address add 192.168.0.2/24 dev eth0; "
            + "ip route add local 192.168.1.0/24 dev lo; ip route add 10.0.0.0/24 via 192.168.0.1");
        return inside;
    }

    private void startOtherApps(String device) {
        restconf.put(FIREWALL + "/policy=test", json("{'oko-firewall:policy':[{'name':'test','switch':['%s'],"
            + "'tracking':{'pick-up-seconds':0},'address-set':[{'name':'bad','prefix':['10.1.255.0/24']}],"
            + "'aces':{'ace':[{'name':'bad','matches':{'source-set':'bad'},'actions':{'forwarding':'drop'}},"
            + "{'name':'web','matches':{'tcp':{'destination-port':{'port':80}}},"
            + "'actions':{'forwarding':'accept'}}]}}]}", device));
        restconf.put(DAPPER, json("{'%s':{}}", DAPPER));
        eventually(() -> AppStates.ALL.stream().allMatch(state -> AppStates.inForce(restconf, state, device)));
    }

    /** The client's SACK blocks, and the router's ICMP errors, name the server's bytes by the cookie's numbers. */
    private static void assertLossAndASmallerMtuAreMended(Internet net, Socket behindNat) throws IOException {
        // A client reports the byte of each greeting as a duplicate. The server never sent it, so it finds that
        // dubious, and counts a discard too if the report comes late and meets data in flight.
        long discarded = counter(net.server, "TcpExtTCPSACKDiscard");
        assertThat(discarded).isLessThanOrEqualTo(counter(net.server, "TcpExtTCPDSACKIgnoredDubious"));
        net.client.check("nft", "add rule ip home strict ip saddr 10.0.0.2 meta length > 1000 numgen inc mod 23 0 "
            + "drop");
        assertThat(Internet.echoes(behindNat, 2_000_000)).isTrue();
        assertThat(counter(net.server, "TcpExtTCPSackRecovery")).isPositive();
        assertThat(counter(net.server, "TcpExtTCPSACKDiscard")).isEqualTo(discarded);
        // Linux also counts an ACK here that another core has overtaken. A wrong timestamp would fail thousands.
        assertThat(counter(net.server, "TcpExtPAWSEstab")).isLessThan(10);
        net.client.check("sh", "-ec",
            "nft flush chain ip home strict; ip route change 192.168.0.0/16 via 192.168.0.2 mtu lock 1200");
        assertThat(Internet.echoes(behindNat, 100_000)).isTrue();
        assertThat(net.server.check("ss", "-Htni", "dst", "10.2.1.10")).contains("pmtu:1200");
    }

    private static void assertAllEcho(List<Socket> clients, int bytes) throws IOException {
        for (Socket client : clients) {
            assertThat(Internet.echoes(client, bytes)).as("%s", client).isTrue();
        }
    }

    private static long counter(Host host, String name) {
        return Long.parseLong(host.check("nstat", "-asz", name).replaceAll("(?s).*" + name + " +(\\d+).*", "$1"));
    }
}
