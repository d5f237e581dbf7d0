package org.oko.plugin.northbound.deploy;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.northbound.model.Config;
import org.oko.plugin.northbound.model.Names;
import org.oko.plugin.northbound.model.Status;
import org.opendaylight.yangtools.concepts.Registration;

/** The metrics of the library, the deployments and the emergency overrides. */
public final class Gauges implements AutoCloseable {
    private final List<Registration> registrations = new ArrayList<>();
    private volatile Config config = Config.EMPTY;

    public Gauges(Metrics metrics, StateView view) {
        registrations.add(metrics.gauge("oko_library_programs", "Program versions in the library.",
            () -> config.programs().size()));
        registrations.add(metrics.gauge("oko_rollouts", "Roll-outs under way, or left by a controller that stopped.",
            () -> config.rollouts().size()));
        registrations.add(metrics.gauge("oko_exemptions", "Exempt prefixes.", () -> config.exemptions().size()));
        for (Status status : Status.values()) {
            registrations.add(metrics.gauge("oko_deployments", "Deployments in the cluster, by status.",
                Map.of("status", Names.of(status)),
                () -> view.deployments().values().stream().filter(state -> state.status() == status).count()));
        }
        for (Stage stage : EnumSet.complementOf(EnumSet.of(Stage.FORWARDING))) {
            registrations.add(metrics.gauge("oko_stage_bypassed", "1 if the stage is bypassed on any switch.",
                Map.of("stage", Names.of(stage)),
                () -> config.bypasses().stream().filter(bypass -> bypass.stage().equals(Names.of(stage))).count()));
        }
    }

    public void configure(Config next) {
        config = next;
    }

    @Override
    public void close() {
        registrations.forEach(Registration::close);
    }
}
