package org.oko.systemtests.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.Policies;
import org.oko.systemtests.SharedController;
import org.oko.vswitch.EmbeddedSwitch;

/** Tenants between the real controller and a switch. Port 1 is the uplink, acme has port 2 and blue port 3. */
class TenantStagesTest extends TenantTestBase {
    private static final String ACME = "{'name':'acme','prefix':['10.0.1.0/24'],'port':['p2']}";
    private static final String BLUE = "{'name':'blue','prefix':['10.0.2.0/24'],'port':['3']}";
    private static final String BOTH = "'tenant':[" + ACME + "," + BLUE + "]";
    private static final String OUTSIDE = "198.51.100.1";
    private static final String COUNTER = """
        #include "oko.h"
        OKO_HASH(seen, oko_ip, u64, 16);
        u64 entry(void *frame, u64 length) {
            struct oko_packet packet;
            if (!oko_parse(&packet, frame, length)) return OKO_NO_MATCH;
            oko_ip to = packet.destination;
            u64 *count = oko_lookup(seen, &to), one = 1;
            if (count) oko_count(count, 1); else oko_update(seen, &to, &one);
            return %s;
        }
        """;

    @Test
    void aTenantNarrowsTheOperatorsPolicyAndItsProgramSeesOnlyItsOwnPackets() {
        try (EmbeddedSwitch device = start(630_000).start()) {
            configure(device.id(), BOTH);
            Policies.commit(restconf, device.id(), json("{'oko-firewall:policy':[{'name':'test','switch':['%s'],"
                + "'default-action':'accept','aces':{'ace':[{'name':'ssh','matches':{'udp':{'destination-port':"
                + "{'port':22}}},'actions':{'forwarding':'drop'}}]}}]}", device.id()), "enforcing");
            call("acme", "set-rules", "'rule':[{'name':'low','action':'allow','protocol':'udp',"
                + "'destination-port':'1-100'},{'name':'rest','action':'deny'},"
                + "{'name':'mail','direction':'outbound','action':'deny','protocol':'udp','destination-port':'25'}]");
            load("acme", "count", COUNTER.formatted("OKO_NO_MATCH"), "inbound", "drop");

            assertThat(List.of(53, 22, 101)).map(port -> passes(device, 1, OUTSIDE, "10.0.1.5", port))
                .containsExactly(true, false, false);
            assertThat(List.of(53, 22, 101)).map(port -> passes(device, 1, OUTSIDE, "10.0.2.5", port))
                .containsExactly(true, false, true);
            assertThat(List.of(passes(device, 2, "10.0.1.5", OUTSIDE, 25), passes(device, 3, "10.0.2.5", OUTSIDE, 25),
                passes(device, 1, "10.0.1.5", OUTSIDE, 25), passes(device, 3, "10.0.1.5", OUTSIDE, 80)))
                .as("acme's, blue's, acme's address from outside, and from blue")
                .containsExactly(false, true, true, false);

            load("acme", "count", COUNTER.formatted("OKO_MATCH"), "inbound", "drop");
            assertThat(passes(device, 1, OUTSIDE, "10.0.1.5", 53)).isFalse();
            assertThat(call("acme", "list-map-entries", "'program':'count','map':'seen'").path("entry"))
                .map(entry -> entry.path("key").asText() + " " + entry.path("value").asText())
                .containsExactly("10.0.1.5 2");
            assertThat(call("blue", "list-rules", "").path("forged-sources").asInt()).isOne();
            eventually(() -> standing(call("blue", "get-usage", ""), device.id()).at("/usage/packets").asInt() == 4);
        }
    }

    @Test
    void aRestartedSwitchEnforcesWithoutTheControllerAndForgetsATenantThatWentMeanwhile(@TempDir Path state) {
        try (EmbeddedSwitch device = start(630_001).state(state).start()) {
            configure(device.id(), BOTH);
            call("acme", "set-rules", "'rule':[{'name':'all','direction':'both','action':'deny'}]");
        }
        try (EmbeddedSwitch alone = EmbeddedSwitch.builder(630_001).ports(3).state(state).start()) {
            assertThat(List.of(passes(alone, 2, "10.0.1.5", OUTSIDE, 53), passes(alone, 3, "10.0.2.5", OUTSIDE, 53)))
                .containsExactly(false, true);
        }
        restconf.delete(CONFIG + "/tenant=acme");
        eventually(() -> restconf.get(CONFIG).toString().contains("orphaned"));
        try (EmbeddedSwitch device = start(630_001).state(state).start()) {
            eventually(() -> passes(device, 2, "10.0.1.5", OUTSIDE, 53));
        }
    }

    @Test
    void aSwitchWithUpstreamsLimitsForgetsATenantThatWentWhileItWasAway(@TempDir Path state) {
        try (EmbeddedSwitch device = start(630_003).upstreamLimits(true).state(state).start()) {
            configure(device.id(), BOTH);
            load("acme", "count", COUNTER.formatted("OKO_MATCH"), "inbound", "drop");
            call("blue", "set-rules", "'rule':[{'name':'all','action':'deny'}]");
        }
        try (EmbeddedSwitch alone = EmbeddedSwitch.builder(630_003).ports(3).upstreamLimits(true).state(state)
                .start()) {
            assertThat(passes(alone, 1, OUTSIDE, "10.0.1.5", 53)).isFalse();
        }
        restconf.delete(CONFIG + "/tenant=acme");
        eventually(() -> restconf.get(CONFIG).toString().contains("orphaned"));
        try (EmbeddedSwitch device = start(630_003).upstreamLimits(true).state(state).start()) {
            eventually(() -> passes(device, 1, OUTSIDE, "10.0.1.5", 53));
            assertThat(passes(device, 1, OUTSIDE, "10.0.2.5", 53)).isFalse();
        }
    }

    @Test
    void aSwitchWithUpstreamsLimitsRunsInboundProgramsAndSaysWhatItDoesNot() {
        try (EmbeddedSwitch device = start(630_002).upstreamLimits(true).start()) {
            configure(device.id(), BOTH);
            load("acme", "count", COUNTER.formatted("OKO_MATCH"), "both", "drop");
            JsonNode standing = standing(load("acme", "reject", """
                #include "oko.h"
                u64 entry(void *frame, u64 length) { oko_answer(oko_scratch(64), 64); return OKO_MATCH; }
                """, "inbound", "drop"), device.id());
            assertThat(standing.path("status").asText()).isEqualTo("active");
            assertThat(standing.path("not-enforced").toString()).contains("CPU", "outbound", "program 'reject'");
            assertThat(standing.has("usage")).isFalse();
            assertThat(List.of("10.0.1.5", "10.0.2.5")).map(to -> passes(device, 1, OUTSIDE, to, 53))
                .containsExactly(false, true);
        }
    }

    @Test
    void upstreamOkoRunsATenantsProgramOnItsInboundPackets() {
        SharedController.assumeUpstream();
        try (Lab lab = Lab.create("client", "acme", "other")) {
            String id = lab.startSwitch(SwitchKind.UPSTREAM, controller.okoPort()).id();
            configure(id, "'tenant':[{'name':'acme','prefix':['" + lab.host("acme").ipv4() + "']}]");
            Predicate<String> answers =
                host -> lab.host("client").run("ping", "-c1", "-W1", lab.host(host).ipv4()).status() == 0;
            eventually(() -> answers.test("acme"));
            load("acme", "count", COUNTER.formatted("OKO_MATCH"), "inbound", "drop");
            eventually(() -> !answers.test("acme"));
            assertThat(answers.test("other")).isTrue();
            assertThat(call("acme", "list-map-entries", "'program':'count','map':'seen'").findValuesAsText("key"))
                .containsExactly(lab.host("acme").ipv4());
        }
    }

    private EmbeddedSwitch.Builder start(long id) {
        return EmbeddedSwitch.builder(id).ports(3).controller(controller.okoPort());
    }

    private static boolean passes(EmbeddedSwitch device, int port, String from, String to, int service) {
        return device.forwards(port, PacketBuilder.udp(from, 4000, to, service).build());
    }
}
