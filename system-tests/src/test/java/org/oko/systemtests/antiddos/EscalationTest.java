package org.oko.systemtests.antiddos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.oko.lab.AppStates;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.PacketCounter;
import org.oko.lab.SwitchKind;
import org.oko.lab.floods.Flood;
import org.oko.lab.floods.Flooder;
import org.oko.systemtests.SharedController;
import org.oko.systemtests.dashboard.Outages;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Settings;

/** A switch on a mirror port detects, and Debian's BIRD is the upstream router. */
class EscalationTest {
    private static final String CONFIG = "oko-anti-ddos:anti-ddos";
    private static final int PORT = 1179;
    private static final String NTP = "flow4 { dst 10.0.0.2/32; proto 17; sport 123; length 468; }";
    private static final String BLACKHOLE = "10.0.0.2/32 ";

    private Host router;
    private Path folder;

    @Test
    void theRouterGetsAndLosesFlowSpecAndTheBlackholeAlsoAcrossARestart() throws Exception {
        SharedController.assumeRoot();
        String address = SharedController.spareAddress(116);
        try (Lab lab = Lab.create("client", "server", "attacker"); Lab upstream = Lab.create("router");
                Internet net = new Internet(lab); Controller controller = Controller.temporary(Settings.on(address)
                    .withFeatures("odl-oko-anti-ddos", Outages.FEATURE).withBgp(speakerConfig(upstream, address)))
                    .start()) {
            startRouter(upstream, address);
            Restconf restconf = controller.restconf();
            String device = lab.startSwitch(SwitchKind.KERNEL, controller.okoPort()).id();
            configure(restconf, device, 600);
            eventually(() -> AppStates.inForce(restconf, AppStates.ANTI_DDOS, device)
                && restconf.get(AppStates.ANTI_DDOS).findValue("peer") != null);

            PacketCounter copies = net.arrivals(false, false);
            Flooder flood = net.flood(Flood.NTP_AMPLIFICATION, false, 4000, 1);
            eventually(() -> routes().contains(NTP));
            assertThat(routes()).contains("(generic, 0x80060000, 0x0)");
            eventually(() -> mitigations(restconf).findPath("announced").asBoolean());
            assertThat(mitigations(restconf).findValuesAsText("state")).containsOnly("monitored");
            flood.close();
            eventually(() -> copies.packets() >= flood.sent() * 0.99);

            String id = mitigations(restconf).findParents("signature").stream()
                .filter(one -> one.path("signature").asText().contains("length=468")).findFirst().orElseThrow()
                .path("id").asText();
            String everything = add(restconf, "udp to=10.0.0.2 port=53");
            assertThat(escalate(restconf, everything, "").body()).contains("shut out every client");
            assertThat(escalate(restconf, add(restconf, "udp source-port=19 to=fd00::2"), "").body())
                .contains("fd00::2/128 is in no prefix");
            assertThat(escalate(restconf, everything, ",'method':'blackhole'").ok()).isTrue();
            eventually(() -> routes().contains(BLACKHOLE));
            assertThat(routes()).contains("(65535,666) (65535,65281)");
            assertEveryKindOfRuleArrives(controller);

            Outages.restart(controller, device, controller.karaf()::kill);
            eventually(() -> mitigations(restconf).findParents("id").stream()
                .filter(one -> one.path("announced").asBoolean()).map(one -> one.path("id").asText()).toList()
                .containsAll(List.of(id, everything)));
            assertThat(birdc("show protocols all oko")).as("never withdrawn meanwhile").contains("Established");
            assertThat(routes()).contains(NTP, BLACKHOLE);
            assertThat(controller.console("ddos:escalate --lift " + id)).contains("is withdrawn");
            eventually(() -> !routes().contains(NTP) && routes().contains(BLACKHOLE));

            configure(restconf, device, 2);
            assertThat(escalate(restconf, everything, ",'method':'blackhole'").ok()).isTrue();
            eventually(() -> !routes().contains(BLACKHOLE));

            restconf.send("PATCH", "/rests/data/" + CONFIG, AntiDdosTestBase.json("{'" + CONFIG
                + "':{'escalation':{'hold-time':600,'grace':5}}}"));
            eventually(() -> restconf.send("GET", "/rests/data/" + CONFIG, "").body().contains("\"grace\":5"));
            eventually(() -> escalate(restconf, everything, ",'method':'blackhole'").ok()
                && routes().contains(BLACKHOLE)
                && Files.readString(controller.base().resolve("speaker/lease.json")).contains("\"seconds\":5"));
            controller.karaf().kill();
            eventually(() -> !routes().contains(BLACKHOLE));
            assertThat(birdc("show protocols oko")).contains("Established");
        }
    }

    private void assertEveryKindOfRuleArrives(Controller controller) {
        Map<String, String> rules = Map.of(
            "4:64:0:1460:1024,0:mss::0", "proto 6; tcp flags 0x2/0x2 && 0x0/0x3d; length 44;",
            "icmp type=8/0 length=600-1400", "proto 1; icmp type 8; icmp code 0; length 600..1400;",
            "udp fragment=later", "proto 17; fragment is_fragment;",
            "other from=198.51.100.0/24", "src 198.51.100.0/24; proto != 1 && != 6 && != 17 && != 58;");
        Restconf restconf = controller.restconf();
        rules.forEach((signature, rule) -> {
            String id = restconf.rpc("oko-anti-ddos:add-mitigation", AntiDdosTestBase.json(
                "{'service':'other','signature':'%s'}", signature)).path("id").asText();
            assertThat(escalate(restconf, id, "").body()).contains("flowspec");
            eventually().atMost(Duration.ofSeconds(30)).untilAsserted(() ->
                assertThat(routes()).contains("{ dst 10.0.0.9/32; " + rule + " }"));
            restconf.rpc("oko-anti-ddos:withdraw-mitigation", AntiDdosTestBase.json("{'id':'%s'}", id));
        });
        eventually(() -> !routes().contains("10.0.0.9"));

        String six = add(restconf, "udp source-port=19 to=fd00::2");
        restconf.send("PATCH", "/rests/data/" + CONFIG, AntiDdosTestBase.json("{'" + CONFIG
            + "':{'escalation':{'prefix':['fd00::/64']}}}"));
        eventually(() -> escalate(restconf, six, "").ok());
        eventually(() -> restconf.get(AppStates.ANTI_DDOS).toString().contains("no session carries ipv6-flowspec"));
        assertThat(mitigations(restconf).findParents("id")).filteredOn(one -> one.path("id").asText().equals(six))
            .singleElement().matches(one -> !one.path("announced").asBoolean(true));
        restconf.rpc("oko-anti-ddos:withdraw-mitigation", AntiDdosTestBase.json("{'id':'%s'}", six));
    }

    private static void configure(Restconf restconf, String mirror, int holdSeconds) {
        restconf.put(CONFIG, AntiDdosTestBase.json("{'" + CONFIG + "':{'mirror':['%s'],'service':[{'name':'web',"
            + "'vectors':'all','flood-threshold':1000,'quiet-time':600," + Internet.PROTECTED + "},"
            + "{'name':'other','prefix':['10.0.0.9/32']}],'escalation':{'prefix':['10.0.0.0/24'],"
            + "'flowspec-above':'5000000','hold-time':%d,'grace':600,'blackhole':{}}}}", mirror, holdSeconds));
    }

    private static String add(Restconf restconf, String signature) {
        return restconf.rpc("oko-anti-ddos:add-mitigation", AntiDdosTestBase.json(
            "{'service':'web','signature':'%s','duration':3600}", signature)).path("id").asText();
    }

    private static Restconf.Answer escalate(Restconf restconf, String id, String more) {
        return restconf.tryRpc("oko-anti-ddos:escalate-mitigation", AntiDdosTestBase.json("{'id':'%s'%s}", id, more));
    }

    private static JsonNode mitigations(Restconf restconf) {
        return restconf.rpc("oko-anti-ddos:list-mitigations", "{}");
    }

    /** The speaker listens on loopback, where the router's relay comes from. */
    private static Path speakerConfig(Lab lab, String address) throws IOException {
        return Files.writeString(lab.folder().resolve("gobgpd.toml"), """
            [global.config]
            as = 64512
            router-id = "192.0.2.1"
            port = %d
            local-address-list = ["%s"]
            [[neighbors]]
            config = {neighbor-address = "127.0.0.1", peer-as = 64513}
            transport = {config = {passive-mode = true}}
            afi-safis = [{config = {afi-safi-name = "ipv4-unicast"}}, {config = {afi-safi-name = "ipv4-flowspec"}}]
            """.formatted(PORT, address));
    }

    private void startRouter(Lab lab, String address) throws IOException {
        router = lab.switchHost();
        folder = lab.folder();
        lab.relay(new InetSocketAddress(address, PORT));
        Path config = Files.writeString(folder.resolve("bird.conf"), """
            router id 192.0.2.2;
            flow4 table flows;
            protocol device {}
            protocol bgp oko {
              local 127.0.0.2 as 64513; neighbor %s port %d as 64512; multihop; strict bind;
              connect delay time 1; connect retry time 1; error wait time 1, 2;
              ipv4 { import all; export none; };
              flow4 { table flows; import all; export none; };
            }
            """.formatted(address, PORT));
        router.start("bird", "-f", "-c", config.toString(), "-s", folder.resolve("bird.sock").toString());
    }

    private String routes() {
        return birdc("show route all table all");
    }

    private String birdc(String command) {
        return router.run("birdcl", "-s", folder.resolve("bird.sock").toString(), command).output();
    }
}
