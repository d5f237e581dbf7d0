package org.oko.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StageDefinitionTest {
    @Test
    void stagesSortByPlaceAndThenByName() {
        assertThat(Stream.of(Stage.DAPPER.definition(), StageDefinition.of("b", 15_000, "x"),
                Stage.FIREWALL.definition(), StageDefinition.of("a", 15_000, "x"), Stage.ANTI_DDOS.definition())
            .sorted(StageDefinition.IN_ORDER).map(stage -> stage.id().name()))
            .containsExactly("anti-ddos", "a", "b", "firewall", "dapper");
    }

    @Test
    void aDefinitionThatNoSwitchCouldHoldIsRefusedWithItsCause() {
        assertThatThrownBy(() -> StageDefinition.of("Big:Name", 1, "x")).hasMessageContaining("no name for a stage");
        assertThatThrownBy(() -> StageDefinition.of("a", 50_000, "x")).hasMessageContaining("outside 1 to 49999");
        assertThatThrownBy(() -> StageDefinition.of("a", 1, " ")).hasMessageContaining("no owner");
        assertThatThrownBy(() -> StageDefinition.of("a", 1, "x").seeing()).hasMessageContaining("by 0 matches");
        assertThatThrownBy(() -> StageDefinition.of("a", 1, "x").seeing(Match.ANY.metadata(1, 1)))
            .hasMessageContaining("by metadata");
        assertThatThrownBy(() -> StageDefinition.of("firewall", 1, "x")).hasMessageContaining("built in");
        assertThatThrownBy(Stage.FORWARDING::definition).hasMessageContaining("cannot be defined");
    }
}
