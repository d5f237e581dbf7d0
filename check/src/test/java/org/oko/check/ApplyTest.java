package org.oko.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.oko.app.Parcel;
import org.oko.check.Served.Result;
import org.oko.packet.PacketBuilder;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.testkit.OfflineSwitch;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;
import org.oko.tools.backup.Archive;
import org.oko.tools.backup.StoredConfig;
import org.oko.tools.config.ConfigRpcs;

class ApplyTest extends FolderTestBase {
    private static final String SOURCE = "files/program/short-frames-1.c";
    private static final String TRIAL = "oko-config:trial";

    private String defaultAction() {
        return cluster.config(FIREWALL).findPath("default-action").asText();
    }

    @Test
    void diffAndADryRunShowEachChangeButNoSecretAndChangeNothing() throws IOException {
        apply();
        edit("oko-firewall.yaml", "default-action: drop", "default-action: accept");
        edit("oko-firewall.yaml", "198.51.100.0/28", "198.51.100.16/28");
        edit("oko-firewall.yaml", "name: https", "name: web");
        edit(SOURCE, "shortest = 64", "shortest = 80");
        write("../hook", secret + "2");

        Result diff = controller.oko("diff", folder, "--exit-code");

        assertThat(diff.status()).isEqualTo(1);
        assertThat(diff.out()).isEqualTo("""
            ~ oko-anti-ddos:anti-ddos/webhook=ops/url: (secret)
            ~ oko-firewall:firewall/policy=edge/default-action: drop -> accept
            ~ oko-firewall:firewall/policy=edge/address-set=administrators/prefix:
                - 198.51.100.0/28
                + 198.51.100.16/28
            + oko-firewall:firewall/policy=edge/aces/ace=web: after ssh, \
            {matches: {tcp: {destination-port: {port: 443}}}, actions: {forwarding: accept}}
            - oko-firewall:firewall/policy=edge/aces/ace=https
            ~ oko:config/program=short-frames,1/source:
                - const volatile u32 shortest = 64;
                + const volatile u32 shortest = 80;
            6 changes.
            """);
        assertThat(succeed(controller.oko("apply", folder, "--dry-run", "--json")).out().lines()).hasSize(7)
            .allMatch(line -> line.startsWith("{")).last().isEqualTo("{\"changes\":6,\"applied\":false}");
        assertThat(defaultAction()).isEqualTo("drop");
    }

    @Test
    void aChangeOfOrderAloneIsAChange() throws IOException {
        String policy = "oko-firewall:firewall: {policy: [{name: p, aces: {ace: [{name: %s, actions: &drop "
            + "{forwarding: drop}}, {name: %s, actions: *drop}]}}]}";
        write("oko-firewall.yaml", policy.formatted("a", "b"));
        apply();
        write("oko-firewall.yaml", policy.formatted("b", "a"));

        assertThat(apply().out()).contains("the order changes: b comes before a", "Made 1 change.");
        assertThat(cluster.config(FIREWALL).findValue("ace").findValuesAsText("name")).containsExactly("b", "a");
    }

    @Test
    void anEditedSourceReachesTheSwitchAndOneThatDoesNotCompileChangesNoApp() throws IOException {
        Files.delete(folder.resolve("oko-firewall.yaml"));
        OfflineSwitch device = controller.node.switches.attach(1);
        PacketBuilder query = PacketBuilder.udp("10.0.0.1", 4000, "10.0.0.2", 53).payload(30);
        apply();
        await().until(() -> !device.passes(PacketBuilder.udp("10.0.0.1", 4000, "10.0.0.2", 53)));
        assertThat(device.passes(query)).isTrue();
        edit(SOURCE, "shortest = 64", "shortest = 80");
        apply();
        await().until(() -> !device.passes(query));

        edit("oko-anti-ddos.yaml", "name: web", "name: shop");
        edit(SOURCE, "length < shortest", "length < longest");
        Result result = controller.oko("apply", folder);

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(SOURCE + ":8: ", "undeclared identifier 'longest'");
        assertThat(cluster.config("oko-anti-ddos:anti-ddos").toString()).contains("web").doesNotContain("shop");
    }

    @Test
    void applyKeepsWhatTheControllerWroteAndAChangedPolicyGetsItsRevision() throws IOException {
        apply();
        await().ignoreExceptions().until(() ->
            controller.node.rpc("oko-anti-ddos:add-mitigation", "{'service':'web','kind':'udp'}").has("id"));
        controller.node.rpc("oko:bypass-stage", "{'stage':'firewall','reason':'an emergency'}");
        await().ignoreExceptions().until(() -> revisions().size() == 1);
        edit("oko-firewall.yaml", "default-action: drop", "default-action: accept");
        Files.delete(folder.resolve("oko.yaml"));

        assertThat(apply().err()).contains("oko:config/bypass=firewall was set by a command, and stays");

        assertThat(cluster.config("oko:config").toString()).contains("an emergency").doesNotContain("short-frames");
        assertThat(cluster.config("oko-anti-ddos:anti-ddos-ledger").path("entry")).hasSize(1);
        await().until(() -> revisions().size() == 2);
        assertThat(controller.node.rpc("oko-firewall:get-revision-diff", "{'policy':'edge'}").toString())
            .contains("default-action");
        assertThat(controller.node.audited)
            .anyMatch(line -> line.startsWith("applied 3 changes") && line.contains("policy=edge/default-action"));
    }

    private JsonNode revisions() {
        return controller.node.rpc("oko-firewall:list-revisions", "{'policy':'edge'}").path("revision");
    }

    @Test
    void anApplySaysThatTheTrialOfACommitWillOverwriteIt() {
        apply();
        controller.node.rpc("oko-firewall:commit-policy",
            "{'policy':[{'name':'edge','switch':['*'],'default-action':'accept'}],'confirm-within':600}");

        await().until(() -> apply().err().contains("policy 'edge' is on trial"));
    }

    @Test
    void aSecretThatIsNotGivenKeepsTheControllersValueAndIsAMistakeIfThereIsNone() throws IOException {
        apply();
        Files.delete(temporary.resolve("hook"));

        Result kept = apply();
        edit("oko-anti-ddos.yaml", "name: ops", "name: other");
        Result missing = controller.oko("apply", folder);

        assertThat(kept.out()).isEqualTo("No changes.\n");
        assertThat(kept.err()).contains("../hook is missing or empty, so the controller's value stays");
        assertThat(missing.status()).isEqualTo(2);
        assertThat(missing.err()).contains("oko-anti-ddos.yaml:9: the secret's file ../hook is missing");
    }

    @Test
    void aNodeThatStartsLaterRollsBackTwoUnconfirmedAppliesAndKeepsAnEmergencyOverride() throws IOException {
        write("oko-sets.yaml", "oko-sets:sets: {set: [{name: bad, uploaded: {$file: bad.txt}}]}");
        write("bad.txt", "203.0.113.0/24\n");
        apply();
        Path before = temporary.resolve("before");
        succeed(controller.oko("export", before));
        TestNode leaderWithoutApps = cluster.node("a", temporary);
        edit("oko-firewall.yaml", "default-action: drop", "default-action: accept");
        write("bad.txt", "198.51.100.0/24\n");
        write("oko-dapper.yaml", "oko-dapper:dapper:\n");
        assertThat(succeed(controller.oko("apply", folder, "--confirm-within", 3600)).out()).contains("oko confirm");
        edit("oko-firewall.yaml", "port: 22", "port: 2222");
        Files.delete(folder.resolve("oko.yaml"));
        succeed(controller.oko("apply", folder, "--confirm-within", 1));
        controller.node.rpc("oko:exempt-address", "{'prefix':'10.0.0.0/8','reason':'an emergency'}");
        Instant deadline = Instant.parse(cluster.config(TRIAL).get("confirm-by").asText());
        controller.node.vanish();
        leaderWithoutApps.vanish();
        await().until(() -> Instant.now().isAfter(deadline));
        assertThat(defaultAction()).isEqualTo("accept");

        Served next = serve(cluster, "n");

        await().until(() -> next.node.audited.contains("rolled back the unconfirmed apply"));
        Path after = temporary.resolve("after");
        succeed(next.oko("export", after));
        assertThat(contents(after)).isEqualTo(contents(before));
        assertThat(cluster.config("oko:config").toString()).contains("an emergency");
        assertThat(next.oko("confirm")).extracting(Result::status).isEqualTo(1);
    }

    @Test
    void aRollbackThatIsRefusedRaisesAnAlarmAndIsNotReportedAsDone() throws IOException {
        TestNode leaderWithoutApps = cluster.node("a", temporary);
        succeed(controller.oko("apply", folder, "--confirm-within", 1));
        cluster.patch("oko:config", "{'rollout':[{'name':'next','candidate':{'name':'next','program':'short-frames',"
            + "'version':1,'rule':[{'name':'all','action':[{'order':0,'drop-action':{}}]}]}}]}");
        leaderWithoutApps.vanish();

        await().untilAsserted(() -> assertThat(controller.node.events.raised().toString())
            .contains("config-rollback-failed", "to be in the library"));
        assertThat(controller.node.audited).noneMatch(line -> line.contains("rolled back"));
        assertThat(defaultAction()).isEqualTo("drop");

        succeed(controller.oko("confirm"));
        await().until(() -> controller.node.events.raised().isEmpty());
    }

    @Test
    void confirmOrAPlainApplyEndsTheTrial() throws IOException {
        succeed(controller.oko("apply", folder, "--confirm-within", 3600));
        assertThat(cluster.config(TRIAL).has("confirm-by")).isTrue();
        succeed(controller.oko("confirm"));
        assertThat(cluster.config(TRIAL)).isEmpty();

        edit("oko-firewall.yaml", "default-action: drop", "default-action: accept");
        succeed(controller.oko("apply", folder, "--confirm-within", 3600));
        assertThat(apply().err()).contains("confirmed by this one");
        assertThat(cluster.config(TRIAL)).isEmpty();
        assertThat(defaultAction()).isEqualTo("accept");
    }

    @Test
    void aBackupOfSeveralPartsRestoresWithItsBulkContent() throws IOException {
        Random random = new Random(1);
        write("oko-sets.yaml", "oko-sets:sets: {set: [{name: bad, uploaded: {$file: bad.txt}}]}");
        write("bad.txt", "203.0.113.0/24\n");
        byte[] noise = new byte[ConfigRpcs.PART_BYTES + 1000];
        random.nextBytes(noise);
        BulkId large = controller.node.host.bulk().put(noise);
        edit("oko-firewall.yaml", "default-action: drop", "description: " + large);
        edit("oko-firewall.yaml", "- 198.51.100.0/28", random.ints(0, 1 << 24).distinct().limit(5_000)
            .mapToObj(bits -> "- 10." + (bits >> 16) + "." + (bits >> 8 & 255) + "." + (bits & 255))
            .collect(Collectors.joining("\n            ")));
        apply();
        Path backup = temporary.resolve("backup.zip");
        rpcs(controller).fetch("dump-config", dump -> {
            assertThat(dump.names(Parcel.BULK)).hasSize(2);
            Archive.write(backup, dump::copyConfig, temporary.resolve("no-history"), Instant.EPOCH);
            return backup;
        });
        Served empty = serve(own(new TestCluster()), "other");

        try (Archive archive = Archive.open(backup)) {
            StoredConfig.replace(rpcs(empty), archive::packConfig);
        }

        assertThat(succeed(empty.oko("diff", folder)).out()).isEqualTo("No changes.\n");
        assertThat(empty.node.host.bulk().get(large)).isEqualTo(noise);
        await().until(() -> empty.node.host.sets().find("bad").filter(set -> set.size() == 1).isPresent());
    }

    private static ConfigRpcs rpcs(Served served) {
        return (rpc, input) -> served.node.rpc("oko-config:" + rpc, input.toString());
    }

    @Test
    void aWrongLoginOrOptionIsNamedAndNoPasswordIsQuoted() {
        String at = folder.toString();
        assertThat(controller.oko("diff", folder, "--user", "nobody").err()).contains("does not take the password");
        for (List<String> wrong : List.of(
                List.of("--url", controller.url().replace("//", "//admin:sesame@"), "takes no user"),
                List.of("--url", "no URL", "is no URL"), List.of("--ca-file", "ca.pem", "needs --url"),
                List.of("--confirm-within", "0", "1 to 86400"))) {
            Result result = Served.run("apply", at, wrong.get(0), wrong.get(1));
            assertThat(result.status()).isEqualTo(2);
            assertThat(result.err()).contains(wrong.get(2)).doesNotContain("sesame");
        }
        assertThat(controller.oko("apply", temporary).err()).contains("holds no .yaml");
    }
}
