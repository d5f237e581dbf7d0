package org.oko.systemtests.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.Policies;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Secrets;
import org.oko.vswitch.EmbeddedSwitch;

/** Alarms on their way to the programs that wake people up. */
class AlertsTest {
    private static final String SERVICE = "alerts";
    private static final String SWITCH = "openflow:140004";
    private static final byte[] FLOOD = PacketBuilder.tcp("198.51.100.7", 4000, "192.0.2.10", 80).flags(Headers.SYN)
        .ttl(64).seq(1).id(1).dontFragment(false).window(512).build();

    private final Controller controller = SharedController.get();
    private final Restconf restconf = controller.restconf();
    private final Restconf viewer = restconf.as(Secrets.VIEWER, controller.secrets().password(Secrets.VIEWER));

    @AfterEach
    void removeConfig() {
        removeCauses();
        List.of("oko-firewall:firewall-history", "oko-events:events").forEach(restconf::delete);
    }

    private void removeCauses() {
        List.of("oko-anti-ddos:anti-ddos", "oko-firewall:firewall").forEach(restconf::delete);
    }

    private static String json(String template, Object... arguments) {
        return template.formatted(arguments).replace('\'', '"');
    }

    @Test
    void prometheusAlertmanagerAndSyslogGetAFirewallAlarmAndAnAttackAndTheirEnds(@TempDir Path folder)
            throws IOException, InterruptedException {
        List<String> streamed = new CopyOnWriteArrayList<>();
        try (var peers = new MonitoringPeers(folder); Stream<String> stream = openStream();
                var device = EmbeddedSwitch.builder(140_004).controller(controller.okoPort()).start()) {
            Thread.ofVirtual().uncaughtExceptionHandler((thread, closed) -> { })
                .start(() -> stream.forEach(streamed::add));
            peers.start(viewer);
            configure(peers);

            eventually().pollInterval(Duration.ofMillis(200)).untilAsserted(() -> {
                peers.checkAlive();
                IntStream.range(0, 500).forEach(count -> device.inject(1, FLOOD));
                IntStream.range(0, 40).forEach(host ->
                    device.inject(1, PacketBuilder.udp("10.1.0." + host, 5000, "10.2.0." + host, 53).build()));
                assertThat(firing(peers)).contains("oko OkoAttack", "oko OkoFirewallTableFull",
                    "prometheus OkoUnderAttack", "prometheus OkoFirewallTableFull");
            });
            JsonNode attack = peers.alerts().stream().filter(alert -> alert.at("/labels/kind").asText().equals("attack")
                && alert.at("/labels/service").asText().equals(SERVICE)).findAny().orElseThrow();
            assertThat(attack.at("/labels/vector").asText()).isEqualTo("syn");
            assertThat(attack.at("/annotations/victim").asText()).isEqualTo("192.0.2.10");
            assertThat(attack.at("/annotations/bits_per_second").asLong()).isPositive()
                .isEqualTo(attack.at("/annotations/packets_per_second").asLong() * FLOOD.length * Byte.SIZE);
            assertThat(controller.console("oko:alarms")).contains("service=alerts vector=syn", "firewall-table-full");
            assertThat(viewer.rpc("oko-events:list-events", "{}").toString()).contains("mitigation-installed");

            removeCauses();
            eventually().untilAsserted(() -> assertThat(firing(peers)).isEmpty());
            for (String input : List.of("imudp", "imtcp")) {
                eventually().untilAsserted(() -> assertThat(logged(peers, input)).containsOnlyOnce("4 attack raised",
                    "5 attack cleared", "2 firewall-table-full raised", "5 firewall-table-full cleared"));
            }
            eventually(() -> streamed.toString().contains("service=alerts vector=syn"));
        }
    }

    private void configure(MonitoringPeers peers) {
        restconf.put("oko-events:events", json("{'oko-events:events':{'sink':["
            + "{'name':'am','type':'alertmanager','url':'http://%s','kind':['attack','firewall-table-full']},"
            + "{'name':'udp','type':'syslog','url':'udp://%s'},{'name':'tcp','type':'syslog','url':'tcp://%s'}]}}",
            peers.alertmanager, peers.syslogOverUdp, peers.syslogOverTcp));
        eventually(() -> {
            peers.checkAlive();
            return restconf.tryRpc("oko-events:send-test-event", "{}").json().findValuesAsText("delivered")
                .equals(List.of("true", "true", "true"));
        });
        restconf.put("oko-anti-ddos:anti-ddos",
            json("{'oko-anti-ddos:anti-ddos':{'service':[{'name':'%s','prefix':['192.0.2.0/24']}]}}", SERVICE));
        Policies.commit(restconf, SWITCH, json("{'oko-firewall:policy':[{'name':'alerts','switch':['%s'],"
            + "'tracking':{'max-connections':16,'pick-up-seconds':0},'aces':{'ace':[{'name':'dns','matches':"
            + "{'udp':{'destination-port':{'port':53}}},'actions':{'forwarding':'accept'}}]}}]}", SWITCH), "enforcing");
    }

    private Stream<String> openStream() throws IOException, InterruptedException {
        String name = restconf.rpc("sal-remote:create-notification-stream",
            json("{'notifications':['(urn:oko:events?revision=2026-12-25)event']}")).elements().next().asText();
        return restconf.client().send(restconf.request("/rests/streams/json/" + name)
            .setHeader("Accept", "text/event-stream").build(), HttpResponse.BodyHandlers.ofLines()).body();
    }

    /** Earlier tests have left alarms of their own switches. */
    private static boolean isOurs(JsonNode fields) {
        return fields.path("service").asText().equals(SERVICE) || fields.path("switch").asText().equals(SWITCH);
    }

    private static List<String> firing(MonitoringPeers peers) {
        return peers.alerts().stream().map(alert -> alert.path("labels")).filter(AlertsTest::isOurs)
            .map(labels -> labels.path("via").asText("oko") + " " + labels.path("alertname").asText()).toList();
    }

    private static List<String> logged(MonitoringPeers peers, String input) throws IOException {
        return peers.syslog().stream().filter(line -> line.path("inputname").asText().equals(input))
            .filter(line -> isOurs(line.findPath("oko@32473")))
            .map(line -> line.path("syslogseverity").asText() + " " + line.path("msgid").asText() + " "
                + line.findPath("oko@32473").path("state").asText()).toList();
    }

    @Test
    void eachKindOfAlarmThatAnAppDeclaresMakesOneRuleFire(@TempDir Path folder) throws IOException {
        List<String> kinds = eventually().until(() -> Pattern.compile("(?m)^oko_alarm\\{kind=\"([\\w-]+)\"} ")
            .matcher(restconf.send("GET", "/metrics/", "").body()).results().map(series -> series.group(1)).toList(),
            found -> found.containsAll(List.of("attack", "firewall-address-limit", "port-down")));
        Path cases = Files.writeString(folder.resolve("kinds.yml"), kinds.stream().map("""
              - name: %1$s has a rule
                interval: 1m
                input_series: [{series: 'oko_alarm{kind="%1$s"}', values: 0 0 1+0x70}]
                promql_expr_test:
                  - {expr: ALERTS, eval_time: 1m, exp_samples: []}
                  - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 65m, exp_samples: [{value: 1}]}
            """::formatted).collect(Collectors.joining("", "rule_files: ['" + MonitoringPeers.RULES + "']\ntests:\n",
            "")));

        assertThat(Child.check(MonitoringPeers.unpacked("usr/bin/promtool"), "test", "rules", cases.toString(),
            MonitoringPeers.RULES.resolveSibling("alerts.test.yml").toString())).contains("SUCCESS");
    }
}
