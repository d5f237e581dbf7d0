package org.oko.plugin.impl.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.pipeline.Stage.FIREWALL;
import static org.oko.plugin.impl.session.Samples.MAP;
import static org.oko.plugin.impl.session.Samples.UDP;
import static org.oko.plugin.impl.session.Samples.blocked;
import static org.oko.plugin.impl.session.Samples.blocking;
import static org.oko.plugin.impl.session.Samples.list;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.openflow.wire.Wire;

/** The work-arounds for upstream Oko, on a switch that has its limits. */
class UpstreamFaultsTest {
    private final TestController controller = new TestController(SwitchKind.UPSTREAM);

    @AfterEach
    void close() throws Exception {
        controller.close();
    }

    @Test
    void theProbeComesFirstAndASwitchWithoutExtensionsGetsUpstreamsCapabilities() {
        assertThat(controller.device().capabilities()).isEqualTo(Capabilities.UPSTREAM);
        assertThat(controller.sent.getFirst()).hasSize(20).endsWith(0, 0, 0x23, 0x20, 0, 0, 0, 33, 0, 0, 0, 0);
    }

    @Test
    void theBudgetIsCountedAndAChangeThatOverdrawsItIsRefusedBeforeItStarts() {
        controller.declare(FIREWALL, manyRules(list(1, 2), 200));
        assertThat(controller.device().capabilities().ruleBudget()).isEqualTo(55);
        assertThat(controller.fleet.statuses().getFirst().programRulesLeft()).hasValue(55);

        assertThatThrownBy(() -> controller.declare(FIREWALL, manyRules(list(2, 3), 200)))
            .hasMessageContaining("needs 200 more rules with programs").hasMessageContaining("room for 55");
        assertThat(blocked(controller.edge)).containsExactly(2);
    }

    @Test
    void upgradesNeverReuseAnIdOrLoseASlot() {
        for (int version = 0; version < 30; version++) {
            controller.declare(FIREWALL, manyRules(list(version, 2), 20));
        }

        assertThat(controller.sent.stream().filter(message -> message[1] == Wire.EXPERIMENTER && message[15] == 31)
            .map(message -> ByteBuffer.wrap(message).getShort(16))).hasSize(30).doesNotHaveDuplicates();
        assertThat(controller.device().capabilities().ruleBudget()).isEqualTo(235);
    }

    @Test
    void changingAConfiguredValueSendsNoFlowMod() {
        controller.declare(FIREWALL, blocking(list(1, 2)));
        controller.takeChanges();

        controller.declare(FIREWALL, blocking(list(1).withEntries(MAP, List.of(Samples.entry(2, 99)))));

        assertThat(controller.takeChanges()).singleElement()
            .satisfies(message -> assertThat(message[1]).isEqualTo((byte) Wire.EXPERIMENTER));
    }

    @Test
    void aDumpThatCouldWrapItsLengthIsNeverAskedFor() {
        controller.declare(FIREWALL, blocking(ProgramInstance.of("list", Samples.program(1, 5459))));
        assertThatThrownBy(() -> controller.device().map(FIREWALL, "list", MAP).dump().join())
            .hasMessageContaining("could take 65544 bytes");

        controller.declare(FIREWALL, blocking(ProgramInstance.of("list", Samples.program(1, 5458))
            .withEntries(MAP, Samples.entries(IntStream.range(0, 5458).toArray()))));
        assertThat(controller.device().map(FIREWALL, "list", MAP).dump().join()).hasSize(5458);
    }

    @Test
    void rulesThatTheSwitchWouldGetWrongAreRefused() {
        assertThatThrownBy(() -> controller.declare(FIREWALL,
            new StageSpec(List.of(list(1)), List.of(Rule.named("any").program("list").drop()))))
            .hasMessageContaining("must match an IP protocol");
        assertThatThrownBy(() -> controller.declare(FIREWALL, new StageSpec(List.of(list(1)), List.of(
            Rule.named("first").priority(9).match(UDP).program("list").drop(),
            Rule.named("sample").priority(8).match(UDP).program("list").toController(64).pass()))))
            .hasMessageContaining("would drop those packets");
        assertThatThrownBy(() -> controller.declare(FIREWALL, new StageSpec(List.of(list(1).sharing(MAP, "both"),
            ProgramInstance.of("other", list(1).elf()).sharing(MAP, "both")), List.of())))
            .hasMessageContaining("share the map 'both'");
    }

    private static StageSpec manyRules(ProgramInstance list, int count) {
        return new StageSpec(List.of(list), IntStream.rangeClosed(1, count)
            .mapToObj(host -> Samples.from(host).program("list").drop()).toList());
    }
}
