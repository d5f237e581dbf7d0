package org.oko.deployments.deploy;

import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.plugin.admin.maps.MapRequest;
import org.oko.plugin.host.App;

/** The stage of the deployments that run before the firewall. No pipeline has it until one of them asks for it. */
public final class EarlyStage {
    private static final StageDefinition DEFINITION = StageDefinition.of(MapRequest.EARLY_DEPLOYMENTS.name(),
        (Stage.ANTI_DDOS.order() + Stage.FIREWALL.order()) / 2, Stage.DEPLOYMENTS.id().name());

    private final App app;

    public EarlyStage(App app) {
        this.app = app;
    }

    /** It then stays, because a switch may fall back to a release that the config no longer has. */
    public void require() {
        app.require(DEFINITION);
    }
}
