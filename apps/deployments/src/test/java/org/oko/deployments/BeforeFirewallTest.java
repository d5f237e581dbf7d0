package org.oko.deployments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.app.stage.Progress;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Rule;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.admin.maps.MapRequest;
import org.oko.plugin.testkit.OfflineSwitch;

class BeforeFirewallTest extends DeploymentsTestBase {
    private static final String EARLY = "'before-firewall':true";

    private final OfflineSwitch device = node.attach(1);

    @BeforeEach
    void load() {
        node.load("all", MATCH_ALL);
    }

    private List<String> rules(StageId stage) {
        return device.stage(stage).inForce().orElse(StageSpec.EMPTY).rules().stream().map(Rule::name).toList();
    }

    private List<String> stages() {
        return node.node.switches.definitions(device.id()).stream().map(stage -> stage.id().name()).toList();
    }

    @Test
    void aDeploymentMovesBetweenItsTwoPlacesAndIsNeverInNeither() {
        node.deploy(dropping("d", "all", 53, ""));
        assertThat(stages()).doesNotContain("early-deployments");

        device.accepted.clear();
        assertThat(node.deploy(dropping("d", "all", 53, EARLY)).outcome()).isEqualTo("active");
        assertThat(stages()).containsSequence("anti-ddos", "early-deployments", "firewall");
        assertThat(rules(MapRequest.EARLY_DEPLOYMENTS)).containsOnly("d/r");
        assertThat(rules(Stage.DEPLOYMENTS.id())).isEmpty();
        assertThat(device.accepted).extracting(StageSpec::isEmpty).containsExactly(false, true);

        device.accepted.clear();
        node.deploy(dropping("d", "all", 53, ""));
        assertThat(rules(MapRequest.EARLY_DEPLOYMENTS)).isEmpty();
        assertThat(device.accepted).extracting(StageSpec::isEmpty).containsExactly(false, true);
    }

    @ParameterizedTest
    @ValueSource(strings = {"'output-action':{'output-node-connector':'2'}", "'flood-action':{}",
        "'output-action':{'output-node-connector':'NORMAL'}", "'flood-all-action':{}", "'loopback-action':{}"})
    void nothingCanBeSentPastTheFirewall(String action) {
        assertThatIllegalArgumentException().isThrownBy(() -> node.deploy(
            "{'name':'d','program':'all'," + EARLY + ",'rule':[{'name':'r','action':[{'order':0," + action + "}]}]}"))
            .withMessageContaining("past the firewall");
        assertThat(node.app.config().deployments()).isEmpty();
    }

    @Test
    void aSwitchWithoutAPlaceForItFailsThatDeploymentAlone() {
        OfflineSwitch upstream = node.attach(2, Capabilities.UPSTREAM);
        assertThat(node.deploy(dropping("d", "all", 53, EARLY)).switches().getLast()).satisfies(on -> {
            assertThat(on.status()).isEqualTo(Progress.FAILED);
            assertThat(on.reason()).contains("before-firewall");
        });
        assertThat(node.deploy(dropping("other", "all", 53, "")).outcome()).isEqualTo("active");
        assertThat(upstream.passes(udp("10.0.0.1", 53))).isFalse();
    }

    @Test
    void aRefusedMoveLeavesTheDeploymentWhereItWas() {
        node.deploy(dropping("d", "all", 53, EARLY));
        device.refuse(spec -> spec.rules().stream().anyMatch(rule -> rule.name().equals("d/new")));
        assertThat(node.deploy(dropping("d", "all", 53, "").replace("'r'", "'new'")).outcome()).isEqualTo("failed");
        assertThat(rules(MapRequest.EARLY_DEPLOYMENTS)).containsOnly("d/r");
    }

    @Test
    void dryRunsMapsAndPushesFindItThere() {
        node.load("count", Fixture.example("count").replace("OKO_NO_MATCH", "OKO_MATCH"));
        String pushing = "{'name':'d','program':'count'," + EARLY + ",'rule':[{'name':'r','action':"
            + "[{'order':0,'send-maps-action':{'map':['sources']}}]}]";
        assertThat(node.deploy(pushing + ",'dry-run':true}").switches().getFirst().changes())
            .containsExactly("load d/main", "add rule d/r");
        node.deploy(pushing + "}");
        await().until(() -> device.subscriberCount() == 1);

        device.passes(udp("172.16.0.14", 53));

        assertThat(node.admin.maps().list(map("d", "sources", "")).total()).isEqualTo(1);
        assertThat(node.node.notifications()).hasSize(1);
    }
}
