package org.oko.systemtests.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oko.lab.Lab;
import org.oko.lab.OpenVSwitch;
import org.oko.lab.SwitchKind;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Installation;
import org.oko.vswitch.EmbeddedSwitch;

class DeploymentsTest extends OperatorTestBase {
    private static final String DENYING = "'instance':[{'name':'main','parameter':"
        + "[{'name':'deny_by_default','value':'1'}]}],'rule':[{'name':'r',%s," + DROP + "}]";

    @BeforeEach
    void loadTheAccessList() {
        load("acl", example("acl"));
    }

    @Test
    void badInputGetsA4xxThatNamesTheCauseAndChangesNothing() {
        rpc("deploy", "{'name':'user','program':'acl','wait':0,'rule':[{'name':'r','priority':7}]}");
        String before = restconf.get("oko:config").toString();
        assertRefused(restconf.send("DELETE", "/rests/data/oko:config/program=acl,1", ""), "'user' needs version 1");
        assertRefused(restconf.send("DELETE", "/rests/data/oko:config/deployment=none", ""), "does not exist");
        Map<String, String> deployments = Map.of(
            "'version':9,'rule':[{'name':'r'}]", "needs version 9 of program 'acl'",
            "'rule':[{'name':'r'}]", "needs a 'version'",
            "'version':1,'rule':[{'name':'r','match':{'tunnel':{'tunnel-id':1}}}]", "cannot match on tunnel/tunnel-id",
            "'version':1,'rule':[{'name':'r','action':[{'order':0,'dec-nw-ttl':{}}]}]", "cannot do dec-nw-ttl",
            "'version':1,'switch':['s1'],'rule':[{'name':'r'}]", "openflow:N");
        deployments.forEach((body, cause) -> assertRefused(restconf.send("PUT", "/rests/data/oko:config/deployment=d",
            json("{'oko:deployment':[{'name':'d','program':'acl',%s}]}", body)), cause));
        assertRefused(restconf.send("PUT", "/rests/data/oko:config/program=junk,1",
            json("{'oko:program':[{'name':'junk','version':1,'object':[{'target':'extended','elf':'AAAA'}]}]}")),
            "ELF");
        assertRefused(restconf.send("PUT", "/rests/data/oko:config/pipeline",
            json("{'oko:pipeline':{'first-table':250}}")), "first table 250");
        assertRefused(restconf.tryRpc("oko:load-program", json("{'name':'c','source':'int x = ;'}")), "c.c:1:");
        assertRefused(restconf.tryRpc("oko:load-program", json("{'name':'s','signature':['4:64']}")), "ittl");
        assertRefused(restconf.tryRpc("oko:load-program", "{}"), "'name' is required");
        Map.of("'dryrun':true", "dryrun", "'dry-run':'y\\\\es'", "for boolean", "'switch':['1']", "openflow:",
            "'rule':[{'name':'r','match':{'udp-destination-port':70000}}]", "70000").forEach((member, cause) ->
                assertRefused(restconf.tryRpc("oko:deploy", json("{'name':'d','program':'acl',%s}", member)), cause));
        assertRefused(restconf.tryRpc("oko:exempt-address", json("{'prefix':'10.0.0/8','reason':'x'}")), "10.0.0");
        assertRefused(restconf.tryRpc("oko:list-map-entries",
            json("{'switch':'openflow:77','deployment':'d','map':'m'}")), "openflow:77");
        assertThat(restconf.get("oko:config").toString()).isEqualTo(before);
    }

    @Test
    void aRollOutThatOneSwitchRefusesTakesTheCanaryBack() {
        EmbeddedSwitch canary = connect(false);
        EmbeddedSwitch limited = connect(true);

        // Upstream Oko needs an IP protocol in the match.
        JsonNode result = rpc("deploy", "{'name':'d','program':'acl','canary':'%s','switch':['%s','%s'],'wait':120,"
            + DENYING + "}", canary.id(), canary.id(), limited.id(), "'match':{'ipv4-source':'10.7.0.0/16'}");

        assertThat(result.path("outcome").asText()).isEqualTo("halted");
        assertThat(result.findValuesAsText("status")).containsExactly("active", "failed");
        assertThat(result.findPath("reason").asText()).contains("proto");
        assertThat(restconf.get("oko:config/deployment=d").isMissingNode()).isTrue();
        eventually(() -> canary.forwards(1, udp("10.7.0.1", 53)));
        assertThat(limited.forwards(1, udp("10.7.0.1", 53))).isTrue();
    }

    @Test
    void whatADeploymentDropsBeforeTheFirewallStaysOutOfTheConnectionTable() {
        EmbeddedSwitch device = connect(false);
        EmbeddedSwitch limited = connect(true);
        try {
            restconf.rpc("oko-firewall:commit-policy", json("{'policy':[{'name':'p','switch':['%s']}],'acls':'%s'}",
                device.id(), ("{'acls':{'acl':[{'name':'a','type':'ipv4-acl-type','aces':{'ace':[{'name':'all',"
                    + "'actions':{'forwarding':'accept'}}]}}]}}").replace("'", "\\'")));
            JsonNode result = rpc("deploy", "{'name':'d','program':'acl','before-firewall':true,'wait':120,"
                + "'switch':['%s','%s']," + DENYING + "}", device.id(), limited.id(), UDP);
            assertThat(result.findValuesAsText("status")).containsExactly("active", "failed");
            eventually(() -> restconf.get("oko-firewall:firewall-state/switch=" + device.id()).findPath("status")
                .asText().equals("enforcing"));

            assertThat(device.forwards(1, udp("10.7.0.1", 53))).isFalse();
            assertThat(device.forwards(1, PacketBuilder.icmp("10.8.0.1", "10.0.0.2", 8, 0).build())).isTrue();

            assertThat(restconf.rpc("oko-firewall:list-connections", "{}").findValuesAsText("source"))
                .containsExactly("10.8.0.1");
            assertThat(rpc("get-pipelines", "{'switch':'%s'}", limited.id()).findValuesAsText("status"))
                .as("the stage has no place there, and needs none").doesNotContain("failed");
        } finally {
            restconf.delete("oko-firewall:firewall");
            restconf.delete("oko-firewall:firewall-history");
        }
    }

    @Test
    void aBypassAndAnExemptionLetPacketsThroughUntilLiftedAndAreAudited() throws IOException {
        EmbeddedSwitch device = connect(false);
        rpc("deploy", "{'name':'d','program':'acl','wait':120," + DENYING + "}", UDP);
        assertThat(device.forwards(1, udp("10.7.0.1", 53))).isFalse();

        rpc("bypass-stage", "{'stage':'deployments','reason':'ticket 71'}");
        eventually(() -> device.forwards(1, udp("10.7.0.1", 53)));
        rpc("bypass-stage", "{'stage':'deployments','reason':'fixed','lift':true}");
        eventually(() -> !device.forwards(1, udp("10.7.0.1", 53)));

        rpc("exempt-address", "{'prefix':'10.7.0.1','reason':'ticket 72'}");
        eventually(() -> device.forwards(1, udp("10.7.0.1", 53)));
        assertThat(device.forwards(1, udp("10.7.0.2", 53))).isFalse();
        assertThat(Files.readString(controller.base().resolve("oko-data/audit/audit.log")))
            .contains("ticket 71", "ticket 72");
    }

    @Test
    void aDeploymentToAPlainOpenVSwitchSaysThatItIsNoOkoAndSendsItNothing() {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("a", "b")) {
            OpenVSwitch plain = (OpenVSwitch) lab.startSwitch(SwitchKind.OVS, controller.plainPort());
            awaitStatus(plain.id(), "plain");

            JsonNode result = rpc("deploy", "{'name':'d','program':'acl','switch':['%s']," + DENYING + "}",
                plain.id(), UDP);

            assertThat(result.path("outcome").asText()).isEqualTo("failed");
            assertThat(restconf.get("oko:state/switch=" + plain.id() + "/deployment=d").findPath("reason").asText())
                .isEqualTo("the switch is not an Oko switch");
            assertThat(plain.tool("ovs-ofctl", "-O", "OpenFlow13", "dump-flows", "br0")).doesNotContain("cookie=");
        }
    }

    @Test
    void theConsoleLoadsDeploysAndShowsAMap() {
        EmbeddedSwitch device = connect(false);
        String printed = controller.console(String.join("\n",
            "oko:load limiter " + Installation.root().resolve("examples/rate-limit.c"),
            "oko:programs",
            "oko:deploy --match ip-protocol=17 --action drop --switch " + device.id() + " edge acl",
            "oko:deploy --priority 150 edge acl",
            "oko:deploy --action drop edge acl",
            "oko:map-update " + device.id() + " edge acl source=172.16.0.14 decision=DENY",
            "oko:map-dump " + device.id() + " edge acl",
            "oko:switches",
            "oko:sidecars",
            "oko:deployments",
            "oko:pipeline " + device.id()));

        assertThat(printed.replaceAll(" +", " ")).contains("limiter | 1 | c | extended, upstream | sketch",
            "Version 1 of acl as edge: active", "172.16.0.14 | 0 | DENY | 0", "edge (active)",
            "edge | " + device.id() + " | active | 1", "deployments | edge/main | 0 | 150",
            controller.settings().compilerUrl() + " | up");
        assertThat(device.forwards(1, udp("172.16.0.14", 53))).isFalse();
        assertThat(restconf.get("oko:config/deployment=edge").findPath("ip-protocol").asInt()).isEqualTo(17);
        assertThat(controller.tryConsole("oko:unload acl 1").output()).contains("deployment 'edge' needs version 1");
    }
}
