package org.oko.plugin.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.plugin.admin.pipeline.Overrides;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;
import org.opendaylight.yangtools.concepts.Registration;

class OverridesTest {
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("member-1", Path.of("unused"));
    private final Overrides overrides = node.run(new Administration(node.host)).overrides();

    @AfterEach
    void stop() {
        cluster.close();
    }

    private void bypass(boolean lift, String... switches) {
        overrides.bypass(new Overrides.Bypass("Firewall", null, List.of(switches), "outage", lift));
    }

    private void awaitBypassing(Long... ids) {
        await().untilAsserted(() -> assertThat(Stream.of(1L, 2L, 3L)
            .filter(id -> node.switches.settings(id).isBypassed(Stage.FIREWALL.id()))).containsExactly(ids));
    }

    @Test
    void switchesJoinAndLeaveABypassOneByOneAndEachStepIsAudited() {
        bypass(false, "1");
        bypass(false, "openflow:2");
        awaitBypassing(1L, 2L);
        bypass(true, "1");
        awaitBypassing(2L);
        bypass(true, "2");
        awaitBypassing();
        assertThat(node.audited).hasSize(4).startsWith("bypassed the firewall stage on openflow:1: outage");
    }

    @Test
    void aBypassOfEverySwitchIsNeitherNarrowedNorPartlyLiftedByNamingOne() {
        bypass(false);
        bypass(false, "1");
        assertThatIllegalArgumentException().isThrownBy(() -> bypass(true, "1")).withMessageContaining("every switch");
        awaitBypassing(1L, 2L, 3L);
    }

    @Test
    void anExemptionIsLiftedByAnySpellingOfItsPrefix() {
        overrides.exempt(new Overrides.Exempt("2001:DB8::/32", List.of(), List.of(), "backup server", false));
        await().until(() -> Stream.of(Stage.ANTI_DDOS, Stage.FIREWALL, Stage.DEPLOYMENTS, Stage.DAPPER)
            .allMatch(stage -> node.switches.settings(1).exemptFrom(stage.id()).size() == 2));
        overrides.exempt(new Overrides.Exempt(" 2001:db8:0::/32", List.of(), List.of(), "done", true));
        await().until(() -> node.switches.settings(1).skips().isEmpty());
    }

    @Test
    void aBlankReasonAndTheForwardingStageAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> overrides
            .bypass(new Overrides.Bypass("dapper", null, List.of(), " ", false))).withMessageContaining("reason");
        assertThatIllegalArgumentException().isThrownBy(() -> overrides
            .bypass(new Overrides.Bypass("forwarding", null, List.of(), "x", false)))
            .withMessageContaining("forwarding");
        assertThat(node.audited).isEmpty();
    }

    @Test
    void aStageThatAnAppRegisteredIsShownAndSkippedAndCanBeFreedAfterTheAppHasGone() {
        StageId own = new StageId("blocklist");
        node.switches.attach(1);
        try (Registration registered = node.switches.register(StageDefinition.of(own.name(), 45_000, "test"))) {
            assertThat(node.console("oko:bypass", "blocklist", "false", "alarm")).contains("false alarm");
            node.rpc("oko:exempt-address", "{'prefix':'192.0.2.1','app-stage':['blocklist'],'reason':'probe'}");
            await().until(() -> node.switches.settings(1).skips().size() == 2);
            assertThat(node.switches.settings(1).exemptFrom(Stage.FIREWALL.id())).isEmpty();
            assertThat(node.rpc("oko:get-pipelines", "{}").findParent("app-stage").path("bypassed").asBoolean())
                .isTrue();
        }
        node.rpc("oko:bypass-stage", "{'app-stage':'blocklist','reason':'gone','lift':true}");
        await().until(() -> !node.switches.settings(1).isBypassed(own));
    }
}
