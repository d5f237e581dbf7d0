package org.oko.systemtests.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.DocRunner;
import org.oko.systemtests.OkoCommand;
import org.oko.tools.run.Child;
import org.oko.vswitch.EmbeddedSwitch;

/** {@code oko tenant}, with a tenant's token. */
class TenantCommandTest extends TenantTestBase {
    @TempDir
    private Path folder;
    private EmbeddedSwitch device;

    @BeforeEach
    void becomeATenant() throws IOException {
        device = EmbeddedSwitch.builder(631_000).controller(controller.okoPort()).start();
        configure(device.id(), "'tenant':[{'name':'acme','prefix':['10.0.1.0/24'],'port':['2']}]");
        restconf.rpc("oko-users:add-user", json("{'name':'alice','role':'tenant','tenant':'acme'}"));
        Files.writeString(folder.resolve("token"),
            restconf.rpc("oko-users:create-token", json("{'name':'alice'}")).path("token").asText() + "\r\n");
    }

    @AfterEach
    void leave() {
        device.close();
        restconf.rpc("oko-users:remove-user", json("{'name':'alice'}"));
    }

    @Test
    void aUserOfAMistypedTenantGetsAWarning() {
        for (String tenant : List.of("acme", "acmee")) {
            String said = OkoCommand.run("user", "add", "bob", "--role", "tenant", "--tenant", tenant, "--state",
                controller.state().toString()).output();
            restconf.rpc("oko-users:remove-user", json("{'name':'bob'}"));
            assertThat(said.contains("there is no tenant")).as(said).isEqualTo(tenant.equals("acmee"));
        }
    }

    @Test
    void aTenantKeepsAProgramItsMapsAndItsRules() throws IOException {
        Path source = Files.writeString(folder.resolve("block.c"), """
            #include "oko.h"
            OKO_HASH(blocked, oko_ip, u64, SIZE);
            u64 entry(void *frame, u64 length) {
                struct oko_packet packet;
                if (!oko_parse(&packet, frame, length)) return OKO_NO_MATCH;
                oko_ip source = packet.source;
                return oko_lookup(blocked, &source) != 0;
            }
            """, StandardCharsets.UTF_16);
        assertThat(oko("load", "block", source.toString()).output()).contains("block.c:2:");
        assertThat(succeed("load", "block", source.toString(), "-DSIZE=10", "-DSISE=20"))
            .contains("in force on 1 of 1", "does not use the macro SISE").doesNotContain("macro SIZE");
        succeed("map", "update", "block", "blocked", "198.51.100.1", "1");
        assertThat(List.of(passes("198.51.100.1", 53), passes("198.51.100.2", 53))).containsExactly(false, true);
        assertThat(succeed("map", "dump", "block", "blocked")).isEqualTo("198.51.100.1: 1\n");
        assertThat(succeed("programs")).containsPattern("block +inbound +drop +\\d+ +880 +0 +1 +blocked");
        IntStream.range(3, 12).forEach(host -> succeed("map", "update", "block", "blocked", "198.51.100." + host, "1"));
        assertThat(oko("map", "update", "--keep", "block", "blocked", "198.51.100.99", "1").output())
            .contains("no room", "'blocked'").doesNotContain("Kept");
        assertThat(succeed("map", "update", "--keep", "block", "blocked", "198.51.100.1", "1"))
            .contains("Kept the entry; in force on 1 of 1");
        device.close();
        device = EmbeddedSwitch.builder(631_000).controller(controller.okoPort()).start();
        eventually(() -> passes("198.51.100.3", 53));
        assertThat(passes("198.51.100.1", 53)).as("on a switch that has lost its maps").isFalse();
        succeed("map", "delete", "block", "blocked", "198.51.100.1");
        assertThat(oko("map", "lookup", "block", "blocked", "198.51.100.1").status()).isOne();

        Path rules = Files.writeString(folder.resolve("rules.yaml"), """
            - {name: office, action: allow, source: 198.51.100.2}
            - {name: ssh, action: deny, protocol: tcp, destination-port: 22, opening: true}
            - name: high
              action: deny
              protocol: udp
              destination-port: 1024-65535
            """);
        succeed("rules", rules.toString());
        assertThat(List.of(passes("198.51.100.1", 2000), passes("198.51.100.2", 2000))).containsExactly(false, true);
        assertThat(succeed("rules")).containsPattern("high +inbound +deny +udp +1024-65535 +false +1");
        assertThat(succeed("usage")).contains("acme owns prefix 10.0.1.0/24, port 2").containsPattern("rules +15 +500");
        assertThat(oko("rules", Files.writeString(rules, "").toString()).status()).isEqualTo(2);
        succeed("rules", Files.writeString(rules, "[]").toString());
        succeed("unload", "block");
        assertThat(passes("198.51.100.1", 2000)).isTrue();
        assertThat(oko("usage", "--tenant", "other").status()).isOne();
    }

    @Test
    void theManualsCommandsRun() throws IOException {
        try {
            DocRunner.run(controller, "docs/tenants.md");
        } finally {
            restconf.tryRpc("oko-users:remove-user", json("{'name':'acme-vm'}"));
        }
        DocRunner.run(controller, "docs/tenant-guide.md", Map.of("OKO_URL", restconf.baseUrl(), "TMPDIR",
            folder.toString(), "OKO_TOKEN", Files.readString(folder.resolve("token"))), commands -> { });
    }

    private boolean passes(String source, int port) {
        return device.forwards(1, PacketBuilder.udp(source, 4000, "10.0.1.5", port).build());
    }

    private String succeed(String... words) {
        Child.Result result = oko(words);
        assertThat(result.status()).as(result.output()).isZero();
        return result.output();
    }

    private Child.Result oko(String... words) {
        return OkoCommand.run(Stream.of(Stream.of("tenant"), Stream.of(words),
                Stream.of("--url", restconf.baseUrl(), "--token-file", folder.resolve("token").toString()))
            .flatMap(Function.identity()).toArray(String[]::new));
    }
}
