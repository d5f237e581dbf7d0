package org.oko.plugin.northbound;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.northbound.deploy.Overrides;

class OverridesTest extends NorthboundTestBase {
    private void bypass(boolean lift, String... switches) {
        node.north.overrides().bypass(new Overrides.Bypass("Firewall", List.of(switches), "outage", lift));
    }

    private List<Long> bypassing() {
        return Stream.of(1L, 2L, 3L)
            .filter(id -> node.settings.apply(new SwitchId(id)).bypassed().contains(Stage.FIREWALL)).toList();
    }

    @Test
    void switchesJoinAndLeaveABypassOneByOneAndEachStepIsAudited() {
        bypass(false, "1");
        bypass(false, "openflow:2");
        assertThat(bypassing()).containsExactly(1L, 2L);
        bypass(true, "1");
        assertThat(bypassing()).containsExactly(2L);
        bypass(true, "2");
        assertThat(bypassing()).isEmpty();
        assertThat(node.audited).hasSize(4).startsWith("bypassed the firewall stage on openflow:1: outage");
    }

    @Test
    void aBypassOfEverySwitchIsNeitherNarrowedNorPartlyLiftedByNamingOne() {
        bypass(false);
        bypass(false, "1");
        assertThatIllegalArgumentException().isThrownBy(() -> bypass(true, "1")).withMessageContaining("every switch");
        assertThat(bypassing()).containsExactly(1L, 2L, 3L);
    }

    @Test
    void anExemptionIsLiftedByAnySpellingOfItsPrefix() {
        node.north.overrides().exempt(new Overrides.Exempt("2001:DB8::/32", List.of(), "backup server", false));
        assertThat(node.settings.apply(new SwitchId(1)).exemptions()).hasSize(4);
        node.north.overrides().exempt(new Overrides.Exempt(" 2001:db8:0::/32", List.of(), "done", true));
        assertThat(node.settings.apply(new SwitchId(1)).exemptions()).isEmpty();
    }

    @Test
    void aBlankReasonAndTheForwardingStageAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> node.north.overrides()
            .bypass(new Overrides.Bypass("dapper", List.of(), " ", false))).withMessageContaining("reason");
        assertThatIllegalArgumentException().isThrownBy(() -> node.north.overrides()
            .bypass(new Overrides.Bypass("forwarding", List.of(), "x", false))).withMessageContaining("forwarding");
        assertThat(node.audited).isEmpty();
    }
}
