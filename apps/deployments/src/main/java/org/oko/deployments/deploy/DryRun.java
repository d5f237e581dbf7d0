package org.oko.deployments.deploy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.app.stage.Progress;
import org.oko.deployments.model.Config;
import org.oko.deployments.model.ConfigStore;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.DeploymentState;
import org.oko.deployments.model.DeploymentState.OnSwitch;
import org.oko.deployments.rules.Release;
import org.oko.deployments.rules.Specs;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.admin.maps.MapRequest;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchStage;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;

/** Asks the owner of each switch what a deployment would change there. */
public final class DryRun {
    private record Plans(List<OnSwitch> switches) {
    }

    private final App app;
    private final ConfigStore store;
    private final OkoService service;
    private final Specs specs;
    private final EarlyStage early;
    private final ClusterQuery<Deployment, Plans> owners;

    public DryRun(App app, ConfigStore store, Specs specs, EarlyStage early) {
        this.app = app;
        this.store = store;
        this.service = app.oko();
        this.specs = specs;
        this.early = early;
        owners = app.query("oko:plan", Json.YANG, Deployment.class, Plans.class, this::planHere);
    }

    List<OnSwitch> plan(Deployment deployment) {
        Map<String, OnSwitch> plans = new HashMap<>();
        deployment.switches().forEach(id ->
            plans.put(id, new OnSwitch(id, Progress.PENDING, null, "the switch is not connected")));
        owners.askAll(deployment).all()
            .forEach(answer -> answer.switches().forEach(plan -> plans.put(plan.id(), plan)));
        return DeploymentState.of(deployment.name(), List.copyOf(plans.values())).switches();
    }

    private Plans planHere(Deployment deployment) {
        if (deployment.runsEarly()) {
            early.require();
        }
        Config now = store.config();
        Release release = Release.of(deployment, now).with(app.sets(deployment.sets()));
        List<OnSwitch> plans = new ArrayList<>();
        for (SwitchStatus status : service.statuses()) {
            String id = status.id().toString();
            Optional<OkoSwitch> device = service.find(status.id());
            if (device.isPresent() && (deployment.covers(id) || now.deploymentsOn(id).containsKey(release.name()))) {
                plans.add(plan(device.get(), release));
            } else if (deployment.switches().contains(id)) {
                plans.add(new OnSwitch(id, Progress.FAILED, null, Summaries.whyUnfit(status)));
            }
        }
        return new Plans(plans);
    }

    /** Plans against what is in force, so that another deployment's failure is not blamed on this one. */
    private OnSwitch plan(OkoSwitch device, Release release) {
        String id = device.id().toString();
        try {
            List<String> steps = new ArrayList<>();
            for (StageId stage : List.of(MapRequest.EARLY_DEPLOYMENTS, Stage.DEPLOYMENTS.id())) {
                boolean there = release.deployment().covers(id) && release.deployment().stage().equals(stage);
                steps.addAll(plan(device.stage(stage), Deployment.qualify(release.name(), ""),
                    there ? specs.of(release, device.capabilities()) : StageSpec.EMPTY));
            }
            return new OnSwitch(id, steps.isEmpty() ? Progress.ACTIVE : Progress.PENDING, null, null, steps);
        } catch (IllegalArgumentException | SwitchException e) {
            return new OnSwitch(id, Progress.FAILED, null, e.getMessage());
        }
    }

    /** The steps that put this in place of what has names that start with {@code own}. */
    private static List<String> plan(SwitchStage stage, String own, StageSpec added) {
        StageSpec old = stage.inForce().orElse(StageSpec.EMPTY);
        StageSpec wanted = new StageSpec(
            Stream.concat(old.instances().stream().filter(instance -> !instance.name().startsWith(own)),
                added.instances().stream()).toList(),
            Stream.concat(old.rules().stream().filter(rule -> !rule.name().startsWith(own)),
                added.rules().stream()).toList());
        return old.isEmpty() && wanted.isEmpty() ? List.of() : steps(Futures.await(stage.plan(wanted)));
    }

    private static List<String> steps(Changes changes) {
        return Stream.of(changes.programsLoaded().stream().map(name -> "load " + name),
            counted("write map entries", changes.entriesWritten()),
            counted("delete map entries", changes.entriesDeleted()),
            changes.rulesAdded().stream().map(name -> "add rule " + name),
            counted("remove rules", changes.rulesRemoved()),
            changes.programsUnloaded().stream().map(name -> "unload " + name))
            .flatMap(Function.identity()).distinct().toList();
    }

    private static Stream<String> counted(String step, int count) {
        return count == 0 ? Stream.empty() : Stream.of(step + ": " + count);
    }
}
