package org.oko.deployments.deploy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Names;
import org.oko.app.stage.Progress;
import org.oko.deployments.model.Config;
import org.oko.deployments.model.ConfigStore;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.DeploymentState;
import org.oko.deployments.model.DeploymentState.OnSwitch;
import org.oko.deployments.rules.ConfigCheck;
import org.oko.deployments.rules.Release;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.host.Edit;

/** Creates, replaces and removes deployments, and tells the caller what became of them on the switches. */
public final class Deployments {
    private static final int DEFAULT_WAIT_SECONDS = 30;

    /** How to deploy: the input of the {@code deploy} RPC beside the deployment. */
    public record Options(boolean dryRun, @Nullable String canary, @Nullable Integer batchSize,
            @JsonProperty("wait") @Nullable Integer waitSeconds) {
        public static final Options AT_ONCE = new Options(false, null, null, null);

        Duration patience() {
            return Duration.ofSeconds(Objects.requireNonNullElse(waitSeconds, DEFAULT_WAIT_SECONDS));
        }
    }

    /** The output of the {@code deploy} RPC. */
    public record Result(String outcome, long version, @JsonProperty("switch") List<OnSwitch> switches,
            @JsonProperty("warning") List<String> warnings) {
        public static final String HALTED = "halted";
        public static final String PLANNED = "planned";

        static Result of(String outcome, Release release, List<OnSwitch> switches) {
            return new Result(outcome, release.program().version(), switches, release.deployment().warnings());
        }
    }

    private final ConfigStore store;
    private final ConfigCheck check;
    private final StateView view;
    private final DryRun dryRun;
    private final Audit audit;

    public Deployments(ConfigStore store, ConfigCheck check, StateView view, DryRun dryRun, Audit audit) {
        this.store = store;
        this.check = check;
        this.view = view;
        this.dryRun = dryRun;
        this.audit = audit;
    }

    public Result deploy(Deployment asked, Options options) {
        Config config = store.config();
        Deployment deployment = asked.version() != null ? asked : asked.withVersion(config.newest(asked.program())
            .orElseThrow(() -> new IllegalArgumentException("the library has no program '" + asked.program() + "'"))
            .version());
        // This also leaves the verifier's work done before the commit asks for it.
        check.check(config, config.with(deployment));
        Release release = Release.of(deployment, config);
        if (options.dryRun()) {
            return Result.of(Result.PLANNED, release, dryRun.plan(deployment));
        }
        if (options.canary() != null) {
            return rollOut(release, options);
        }
        if (options.batchSize() != null) {
            throw new IllegalArgumentException("'batch-size' needs a 'canary'");
        }
        return commit(release, options, current -> { });
    }

    /** Removes a deployment and any roll-out of it. */
    public void remove(String name) {
        store.editConfig(config -> {
            if (config.deployment(name).isEmpty() && config.rollout(name).isEmpty()) {
                throw new NoSuchElementException("there is no deployment '" + name + "'");
            }
            return List.of(Edit.delete("deployment", name), endRollout(name));
        });
        audit.record("removed deployment '" + name + "'");
    }

    private Result commit(Release release, Options options, Consumer<Config> precondition) {
        store.editConfig(config -> {
            precondition.accept(config);
            return List.of(Edit.put(release.deployment(), "deployment", release.name()),
                endRollout(release.name()));
        });
        audit.record("deployed " + release.program() + " as '" + release.name() + "'");
        List<OnSwitch> switches = view.settle(release, view.targets(release.deployment()), options.patience());
        return Result.of(Names.of(DeploymentState.of(release.name(), switches).status()), release, switches);
    }

    /**
     * Each step is in the config, so the switches agree with it whenever the controller stops. The deployment itself
     * changes only at the end, which makes a halt as simple as deleting the roll-out.
     */
    private Result rollOut(Release release, Options options) {
        List<String> reached = new ArrayList<>();
        Config.Rollout last = null;
        for (List<String> step : steps(release.deployment(), options)) {
            reached.addAll(step);
            Config.Rollout previous = last;
            Config.Rollout next = new Config.Rollout(release.name(), release.deployment(), reached);
            store.editConfig(config -> {
                requireUndisturbed(config, previous);
                return List.of(Edit.put(next, "rollout", release.name()));
            });
            last = next;
            List<OnSwitch> switches = view.settle(release, reached, options.patience());
            if (switches.stream().anyMatch(on -> on.status() != Progress.ACTIVE)) {
                return halt(release, next, switches);
            }
        }
        Config.Rollout complete = last;
        return commit(release, options, config -> requireUndisturbed(config, complete));
    }

    private List<List<String>> steps(Deployment deployment, Options options) {
        String canary = SwitchId.parse(Objects.requireNonNull(options.canary())).toString();
        List<String> rest = new ArrayList<>(view.targets(deployment));
        rest.retainAll(view.switches().keySet());
        if (!rest.remove(canary)) {
            throw new IllegalArgumentException(
                "the canary " + canary + " is not one of the deployment's connected switches");
        }
        int size = Objects.requireNonNullElse(options.batchSize(), Integer.MAX_VALUE);
        if (size < 1) {
            throw new IllegalArgumentException("'batch-size' must be at least 1");
        }
        return Stream.concat(Stream.of(List.of(canary)), Lists.partition(rest, size).stream()).toList();
    }

    private Result halt(Release release, Config.Rollout rollout, List<OnSwitch> switches) {
        store.editConfig(config -> {
            requireUndisturbed(config, rollout);
            return List.of(endRollout(release.name()));
        });
        audit.record("halted the roll-out of " + release.program() + " as '" + release.name() + "'");
        return Result.of(Result.HALTED, release, switches);
    }

    private static void requireUndisturbed(Config config, Config.@Nullable Rollout ours) {
        if (ours != null && !config.rollout(ours.name()).equals(Optional.of(ours))) {
            throw new NoSuchElementException("the roll-out of '" + ours.name() + "' was deleted or replaced meanwhile");
        }
    }

    private static Edit endRollout(String name) {
        return Edit.delete("rollout", name);
    }
}
