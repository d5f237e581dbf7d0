package org.oko.systemtests.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.lab.AppStates;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.PacketCounter;
import org.oko.lab.SwitchKind;
import org.oko.lab.floods.Payloads;
import org.oko.systemtests.Policies;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;

/** The examples together, within the default quotas, behind a firewall that drops what it has no state for. */
class TenantExamplesTest extends TenantTestBase {
    private static final String POLICY = "{'oko-firewall:policy':[{'name':'test','switch':['%s'],"
        + "'tracking':{'pick-up-seconds':0},'aces':{'ace':["
        + "{'name':'web','matches':{'tcp':{'destination-port':{'port':80}}},'actions':{'forwarding':'accept'}},"
        + "{'name':'dns','matches':{'udp':{'destination-port':{'port':53}}},'actions':{'forwarding':'accept'}},"
        + "{'name':'ping','matches':{'ipv4':{},'icmp':{'type':8}},'actions':{'forwarding':'accept'}},"
        + "{'name':'ping6','matches':{'ipv6':{},'icmp':{'type':128}},'actions':{'forwarding':'accept'}}]}}]}";
    private static final String FORGED = "198.51.100.7";
    private static final int BURST = 5;
    private static final int QUERIES = 200;

    @ParameterizedTest
    @EnumSource(names = {"KERNEL", "JVM"})
    void realClientsAreServedThroughTheExamplesAndFloodsAreNot(SwitchKind kind) throws IOException {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("client", "server")) {
            Host client = lab.host("client");
            Host server = lab.host("server");
            String id = lab.startSwitch(kind, controller.okoPort()).id();
            configure(id, "'tenant':[{'name':'acme','port':['%s'],'prefix':['%s','%s']}]"
                .formatted(server.switchPort(), server.ipv4(), server.ipv6()));
            Policies.commit(restconf, id, json(POLICY, id), "enforcing");
            pings(client, server);
            queries(lab, client, server);
            connections(lab, client, server);
            eventually(() -> standing(call("acme", "get-usage", ""), id).at("/usage/sent-bytes").asLong() > 0);
            assertThat(standing(call("acme", "get-usage", ""), id).at("/usage/out-of-bounds").asText()).isEqualTo("0");
        }
    }

    /** Question and answer together meet more stages and programs than Linux allows one packet. */
    @Test
    void aNeighbourGetsThroughTheProxyWithEveryAppOn() throws IOException {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("client", "server")) {
            Host server = lab.host("server");
            String id = lab.startSwitch(SwitchKind.KERNEL, controller.okoPort()).id();
            restconf.put("oko-anti-ddos:anti-ddos",
                json("{'anti-ddos':{'service':[{'name':'all','vectors':'all','prefix':['10.0.0.0/24']}]}}"));
            restconf.put("oko-dapper:dapper", json("{'dapper':{}}"));
            Policies.commit(restconf, id, json(POLICY, id), "enforcing");
            configure(id, "'tenant':[{'name':'acme','port':['p2'],'prefix':['10.0.0.2']},"
                + "{'name':'blue','port':['p1'],'prefix':['10.0.0.1']}]");
            eventually(() -> AppStates.ALL.stream().allMatch(state -> AppStates.inForce(restconf, state, id)));
            for (String name : List.of("a", "b", "c", "d")) {
                load("blue", name, "#include \"oko.h\"\nu64 entry(void *frame, u64 length) { return 0; }", "both",
                    "drop");
            }
            loadExample("ping-responder", "inbound", "drop", Map.of());
            loadExample("dns-limiter", "inbound", "drop", Map.of());
            loadExample("syn-proxy", "both", "pass", Map.of());
            setSecret("first=1 second=2");
            byte[] content = Payloads.random(new Random(3), 1 << 16);
            Files.write(lab.folder().resolve("file"), content);
            server.start("python3", "-m", "http.server", "--directory", lab.folder().toString(), "80");
            eventually(() -> server.listens(80));
            assertThat(fetch(lab, lab.host("client"), server.ipv4())).isEqualTo(content);
            assertThat(counter("syn-proxy", "state", "returned")).isOne();
        } finally {
            List.of("oko-anti-ddos:anti-ddos", "oko-dapper:dapper").forEach(restconf::delete);
        }
    }

    private void pings(Host client, Host server) throws IOException {
        List<PacketCounter> seen = List.of(PacketCounter.at(server, "icmp type echo-request"),
            PacketCounter.at(server, "icmpv6 type echo-request"));
        for (String address : addresses(server)) {
            eventually(() -> client.run("ping", "-c1", "-W1", address).ok());
        }
        List<Long> before = seen.stream().map(PacketCounter::packets).toList();
        assertThat(before).doesNotContain(0L);
        loadExample("ping-responder", "inbound", "drop", Map.of());
        for (String address : addresses(server)) {
            for (String size : List.of("0", "57", "1452")) {
                assertThat(client.check("ping", "-c1", "-W20", "-s", size, "-p", "c0ffee", address))
                    .contains(" 1 received").doesNotContain("wrong data", "BAD", "DUP");
            }
        }
        assertThat(seen).map(PacketCounter::packets).isEqualTo(before);
        // Only the machine can answer one in fragments.
        addresses(server).forEach(address -> client.check("ping", "-c1", "-W20", "-s", "3000", address));
    }

    private void queries(Lab lab, Host client, Host server) throws IOException {
        server.start("dnsmasq", "--keep-in-foreground", "--conf-file=/dev/null", "--no-resolv", "--no-hosts",
            "--pid-file=", "--user=root", "--address=/test/192.0.2.80");
        eventually(() -> resolves(client, server.ipv4(), "workshop.test", 1));
        loadExample("dns-limiter", "inbound", "drop",
            Map.of("RATE", "1", "BURST", "" + BURST, "ZONE", "\"shop.test\""));
        PacketCounter seen = PacketCounter.at(server, "udp dport 53");
        final long start = System.nanoTime();
        assertThat(resolves(client, server.ipv4(), "shop.test", 20)).isTrue();
        assertThat(resolves(client, server.ipv6(), "a.b.ShOp.TeSt", 20)).isTrue();
        assertThat(resolves(client, server.ipv6(), "workshop.test", 1)).isFalse();
        assertThat(counter("dns-limiter", "bucket", "outside_zone")).isOne();

        Path query = Files.write(lab.folder().resolve("query"), Payloads.query(new Random(1), "www.shop.test"));
        client.start("hping3", "-q", "-n", "--udp", "-a", FORGED, "-I", "eth0", "-p", "53", "-E", query.toString(),
            "-d", "" + Files.size(query), "-i", "u1000", "-c", "" + QUERIES, server.ipv4());
        eventually(() -> seen.packets() + counter("dns-limiter", "bucket", "over_rate") == 2 + QUERIES);
        assertThat(seen.packets())
            .isBetween((long) BURST, BURST + 1 + Duration.ofNanos(System.nanoTime() - start).toSeconds());
        eventually(() -> resolves(client, server.ipv4(), "www.shop.test", 1));
    }

    private void connections(Lab lab, Host client, Host server) throws IOException {
        loadExample("syn-proxy", "both", "pass", Map.of());
        PacketCounter forged = PacketCounter.at(server, "ip saddr " + FORGED + " tcp dport 80");
        final Child flood = client.start("hping3", "-q", "-n", "-S", "-a", FORGED, "-I", "eth0", "-p", "80", "-L", "0",
            "-i", "u2500", "-c", "48000", server.ipv4());
        eventually(() -> forged.packets() > 0);
        assertThat(counter("syn-proxy", "state", "cookies")).as("without a secret").isZero();
        setSecret("first=0xfe12 second=0x9a77");
        eventually(() -> counter("syn-proxy", "state", "cookies") > 100);
        final long arrived = forged.packets();
        assertThat(client.run("curl", "-sm20", server.ipv4()).status()).as("refused or reset, while nothing listens")
            .isIn(7, 55, 56);

        byte[] content = Payloads.random(new Random(2), 1 << 20);
        Files.write(lab.folder().resolve("file"), content);
        server.start("python3", "-m", "http.server", "--bind", "::", "--directory", lab.folder().toString(), "80");
        eventually(() -> server.listens(80));
        assertThat(fetch(lab, client, server.ipv4())).isEqualTo(content);
        assertThat(fetch(lab, client, "[" + server.ipv6() + "]")).isEqualTo(content);
        // As behind a narrow link: the server gets through only if it believes the ICMP errors.
        lab.disableOffloads();
        client.check("nft", "add table ip narrow; add chain ip narrow in { type filter hook input priority 0; }; "
            + "add rule ip narrow in tcp sport 80 ip length > 1000 reject with icmp type 4");
        assertThat(fetch(lab, client, server.ipv4())).isEqualTo(content);
        assertThat(counter("syn-proxy", "state", "returned")).isEqualTo(4);
        assertThat(flood.alive()).isTrue();
        assertThat(forged.packets()).isEqualTo(arrived);
        setSecret("first=0 second=0x9a77");
        eventually(() -> forged.packets() > arrived);
    }

    private void setSecret(String value) {
        call("acme", "update-map-entries",
            "'program':'syn-proxy','map':'secret','entry':[{'key':'0','value':'" + value + "'}]");
    }

    private static List<String> addresses(Host host) {
        return List.of(host.ipv4(), host.ipv6());
    }

    private static boolean resolves(Host client, String server, String name, int seconds) {
        return client.run("dig", "+short", "+tries=1", "+time=" + seconds, "@" + server, name).output().strip()
            .equals("192.0.2.80");
    }

    private static byte[] fetch(Lab lab, Host client, String server) throws IOException {
        Path copy = lab.folder().resolve("copy");
        client.check("curl", "-sSfm30", "-o", copy.toString(), "http://" + server + "/file");
        return Files.readAllBytes(copy);
    }

    private void loadExample(String name, String direction, String onMatch, Map<String, String> defines)
            throws IOException {
        ObjectNode input = JsonNodeFactory.instance.objectNode().put("tenant", "acme").put("name", name)
            .put("source", Files.readString(Installation.root().resolve("examples/tenant/" + name + ".c")))
            .put("direction", direction).put("on-match", onMatch);
        defines.forEach((macro, value) -> input.withArray("define").addObject().put("name", macro).put("value", value));
        assertThat(restconf.rpc("oko-tenant:load-program", input.toString()).path("switch")).isNotEmpty()
            .allSatisfy(standing -> assertThat(standing.path("status").asText()).as("%s", standing)
                .isEqualTo("active"));
    }

    private long counter(String program, String map, String field) {
        return Long.parseLong(call("acme", "get-map-entries", "'program':'%s','map':'%s','key':['0']"
            .formatted(program, map)).at("/entry/0/value").asText().replaceAll(".*\\b" + field + "=(\\d+).*", "$1"));
    }
}
