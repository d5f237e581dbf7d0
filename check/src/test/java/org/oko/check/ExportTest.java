package org.oko.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.check.Served.Result;
import org.oko.plugin.testkit.TestCluster;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;

class ExportTest extends FolderTestBase {
    /** Through the apps' own routes, with something of each kind that the controller writes. */
    private void configureByHand() throws IOException {
        apply();
        String elf = cluster.config("oko:config").findValue("elf").asText();
        controller.node.rpc("oko:load-program", "{'name':'built','elf':'" + elf + "'}");
        controller.node.rpc("oko:load-program", "{'name':'scan','signature':['*:64-:0:1460:1024,0:mss::0']}");
        controller.node.rpc("oko:exempt-address", "{'prefix':'10.0.0.0/8','reason':'an emergency'}");
        cluster.put("oko-dapper:dapper", "{'retention-bytes':'1099511627776','tracked':[{'address':'2001:db8::'}]}");
        controller.node.rpc("oko-dapper:track-address", "{'address':'192.0.2.77'}");
        cluster.put("oko-anti-ddos:anti-ddos", "{'webhook':[{'name':'ops','url':'" + secret + "'}],'service':["
            + "{'name':'no','prefix':['192.0.2.0/24','2001:db8::/32'],'port':[443,80,8080],'max-collateral':'0.250'},"
            + "{'name':'022','prefix':['198.51.100.0/24'],'max-collateral':'100'}]}");
        await().ignoreExceptions().until(() ->
            controller.node.rpc("oko-anti-ddos:add-mitigation", "{'service':'no','kind':'udp'}").has("id"));
        controller.node.rpc("oko-sets:upload-set", "{'name':'bad','list':'" + Base64.getEncoder().encodeToString(
            "203.0.113.9 # one\n2001:db8:bad::/48\n198.18.0.0/15\n".getBytes(StandardCharsets.UTF_8)) + "'}");
        await().until(() -> cluster.config("oko-firewall:firewall-history").has("policy"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"yaml", "json"})
    void exportApplyToAnEmptyControllerAndExportAgainGiveTheSameFiles(String format) throws IOException {
        configureByHand();
        Path first = temporary.resolve("first");
        succeed(controller.oko("export", first, "--format", format));

        TestCluster others = own(new TestCluster());
        Served empty = serve(others, "other");
        ProcessBuilder apply = new ProcessBuilder(Installation.oko(Stream.concat(Stream.of("apply", first.toString()),
            empty.options().stream()).toArray(String[]::new)));
        apply.environment().put("OKO_ANTI_DDOS_WEBHOOK_OPS_URL", secret);
        assertThat(Child.start(apply).succeed(Duration.ofMinutes(2))).doesNotContain("T0PSECRET");
        Path second = temporary.resolve("second");
        succeed(empty.oko("export", second, "--format", format));

        Map<String, String> files = contents(first);
        assertThat(contents(second)).isEqualTo(files).containsOnlyKeys("oko." + format, "oko-anti-ddos." + format,
            "oko-dapper." + format, "oko-firewall." + format, "oko-sets." + format, "files/set/bad.txt",
            "files/program/built-1-extended.o", "files/program/short-frames-1.c");
        assertThat(files.get("files/set/bad.txt")).isEqualTo("198.18.0.0/15\n203.0.113.9/32\n2001:db8:bad::/48\n");
        assertThat(files.toString()).containsSubsequence("2001:db8::/32", "80", "443", "8080")
            .containsSubsequence("ssh", "https").contains("1099511627776", "0.25", "drop-action")
            .doesNotContain("T0PSECRET", "an emergency", "192.0.2.77", "history", "ledger", "bulk:");
        assertThat(others.config("oko-anti-ddos:anti-ddos").findValuesAsText("url")).containsExactly(secret);
        assertThat(others.config("oko:config").findValues("elf")).hasSize(6)
            .containsExactlyInAnyOrderElementsOf(cluster.config("oko:config").findValues("elf"));
        assertThat(succeed(controller.oko("diff", second, "--exit-code")).out()).isEqualTo("No changes.\n");
    }

    @Test
    void exportKeepsOtherFilesReferencesAndTheCommentsOfWhatHasNotChanged() throws IOException {
        edit("oko-firewall.yaml", "  policy:", "  # Ask before you change this.\n  policy:");
        Files.move(folder.resolve("oko-firewall.yaml"), folder.resolve("edge.yml"));
        apply();
        for (String other : new String[] {".git/config", "README.md", "files/program/notes.c", "compose.yaml"}) {
            write(other, "mine: true\n");
        }
        Map<String, String> expected = contents(folder);
        controller.node.console("oko:undeploy", "short-dns");
        controller.node.console("oko:unload", "short-frames", "1");
        cluster.put("oko-anti-ddos:anti-ddos", "{'webhook':[{'name':'ops','url':'" + secret + "'}]}");

        Result result = succeed(controller.oko("export", folder));

        expected.remove("oko.yaml");
        expected.remove("files/program/short-frames-1.c");
        expected.put("oko-anti-ddos.yaml", """
            oko-anti-ddos:anti-ddos:
              webhook:
                - name: ops
                  url: {$secret-file: ../hook}
            """);
        assertThat(contents(folder)).isEqualTo(expected);
        assertThat(result.err()).contains("compose.yaml is not Oko's config");
    }

    @Test
    void aFileInTheWayStopsTheExportBeforeItWritesAnything() throws IOException {
        apply();
        Path other = temporary.resolve("other");
        write("../other/files/program/short-frames-1.c", "mine");

        Result result = controller.oko("export", other);

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("short-frames-1.c: export needs this name");
        assertThat(contents(other)).isEqualTo(Map.of("files/program/short-frames-1.c", "mine"));
    }

    @Test
    void theExportOfAnEmptyControllerEmptiesAnother() throws IOException {
        Path nothing = temporary.resolve("nothing");
        succeed(controller.oko("export", nothing));
        apply();

        succeed(controller.oko("apply", nothing));

        assertThat(contents(nothing)).isEqualTo(Map.of("oko.yaml", "{}\n"));
        assertThat(cluster.config(FIREWALL)).isEmpty();
        assertThat(cluster.config("oko:config")).isEmpty();
    }

    @Test
    void aFeedsUrlIsASecretOnlyWithCredentialsAndAChatsAlways() throws IOException {
        String list = controller.url() + "/list";
        String syslog = "udp://127.0.0.1:" + own(new DatagramSocket(0, InetAddress.getLoopbackAddress()))
            .getLocalPort();
        cluster.put("oko-sets:sets", "{'set':[{'name':'open','feed':{'url':'" + list + "'}},"
            + "{'name':'Paid','feed':{'url':'" + list + "?key=T0PSECRET'}}]}");
        cluster.put("oko-events:events", "{'sink':[{'name':'chat','type':'chat','url':'" + secret + "'},"
            + "{'name':'log','type':'syslog','url':'" + syslog + "','kind':['config-rolled-back']}]}");
        Path exported = temporary.resolve("exported");

        succeed(controller.oko("export", exported));

        assertThat(contents(exported).toString()).doesNotContain("T0PSECRET")
            .contains("url: " + list + "\n", syslog, "{$env: OKO_EVENTS_SINK_CHAT_URL}")
            .containsPattern("\\$env: OKO_SETS_SET_PAID_FEED_URL_\\p{XDigit}{6}}");
        assertThat(succeed(Served.run("check", exported.toString())).err()).contains("its value is not checked");
    }
}
