package org.oko.plugin.admin;

import java.time.Duration;
import java.time.InstantSource;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Stage;
import org.oko.plugin.admin.maps.Instances;
import org.oko.plugin.admin.maps.Maps;
import org.oko.plugin.admin.pipeline.Coverage;
import org.oko.plugin.admin.pipeline.Overrides;
import org.oko.plugin.admin.pipeline.PipelineConfig;
import org.oko.plugin.admin.pipeline.Pipelines;
import org.oko.plugin.admin.pipeline.SwitchState;
import org.oko.plugin.api.AddressSets;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.HostedApp;
import org.oko.plugin.host.Meters;
import org.oko.plugin.host.StateList;
import org.oko.plugin.host.StateTree;
import org.opendaylight.yang.svc.v1.urn.oko.plugin.rev261225.YangModuleInfoImpl;
import org.opendaylight.yangtools.yang.common.QName;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Serves the plugin's part of the YANG module {@code oko}. An OSGi service, for the app that has the other part. */
@Component(service = Administration.class, immediate = true)
public final class Administration extends HostedApp {
    public static final QName MODEL = YangModuleInfoImpl.qnameOf("config");

    private final Instances instances = new Instances();
    private final Overrides overrides;
    private final Maps maps;
    private final Runnable publish;
    private volatile Map<String, List<SwitchState.Deployed>> deployed = Map.of();

    @Activate
    public Administration(@Reference AppHost host) {
        super(host.openWithoutDefaults("admin", MODEL));
        ConfigTree<PipelineConfig> config =
            app.config("config", PipelineConfig.class, "pipeline", "bypass", "app-bypass", "exemption");
        Meters<PipelineConfig> meters = meters();
        AddressSets.Allowance allowance = app.own(app.sets().allowance("exemptions"));
        Set<String> warned = new HashSet<>();
        config.follow((before, after) -> after.settings(), stored -> {
            PipelineConfig now = stored.orElse(PipelineConfig.NONE);
            app.oko().configure(now.settings());
            meters.update(List.of(now));
            allowance.set(now.exemptEverywhere(), List.of());
            now.exemptions().forEach(exemption -> IpPrefix.hostBitsWarning(exemption.prefix()).filter(warned::add)
                .ifPresent(warning -> app.log().warn("The exemption {}", warning)));
        });

        StateTree state = app.state("state");
        StateList rows = state.owned("switch");
        publish = app.thread().paced(() -> rows.set(app.oko().statuses().stream()
            .map(status -> SwitchState.of(status, deployed.getOrDefault(status.id().toString(), List.of()))).toList()));
        app.own(app.oko().watchStatus(status -> publish.run()));
        app.thread().every(Duration.ofSeconds(1), publish);
        // A leader of release 1.0 withdraws the switches of each node that does not answer this.
        app.query("oko:member", Json.YANG, String.class, String.class, none -> app.members().self());

        overrides = new Overrides(app, config, InstantSource.system());
        new Coverage(app, config);
        maps = new Maps(app, instances);
        new Commands(app, config, state, overrides, new Pipelines(app, instances), maps).add();
    }

    /** Says how the deployments stand on this node's switches, whose rows in the state show it. */
    public void reportDeployments(Map<String, List<SwitchState.Deployed>> bySwitch) {
        deployed = bySwitch;
        publish.run();
    }

    public Instances instances() {
        return instances;
    }

    public Overrides overrides() {
        return overrides;
    }

    public Maps maps() {
        return maps;
    }

    private Meters<PipelineConfig> meters() {
        Meters<PipelineConfig> meters = app.<PipelineConfig>meters("oko_", config -> "")
            .gauge("exemptions", "Exempt prefixes.", config -> config.exemptions().size());
        for (Stage stage : EnumSet.complementOf(EnumSet.of(Stage.FORWARDING))) {
            meters.gauge("stage_bypassed", "1 if the stage is bypassed on any switch.",
                Map.of("stage", Names.of(stage)), config -> config.bypass(stage.id()).isPresent() ? 1 : 0);
        }
        return meters.gauge("stage_bypassed", "1 if the stage is bypassed on any switch.", Map.of("stage", "other"),
            config -> config.appBypasses().isEmpty() ? 0 : 1);
    }
}
