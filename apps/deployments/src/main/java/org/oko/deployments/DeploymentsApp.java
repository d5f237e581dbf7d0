package org.oko.deployments;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.app.stage.Progress;
import org.oko.app.stage.StageKeepers;
import org.oko.compiler.client.CompilerClient;
import org.oko.compiler.client.SidecarState;
import org.oko.deployments.deploy.DeploymentAlarms;
import org.oko.deployments.deploy.DeploymentKeeper;
import org.oko.deployments.deploy.Deployments;
import org.oko.deployments.deploy.DryRun;
import org.oko.deployments.deploy.EarlyStage;
import org.oko.deployments.deploy.PushRelay;
import org.oko.deployments.deploy.StateView;
import org.oko.deployments.deploy.Summaries;
import org.oko.deployments.library.Compiler;
import org.oko.deployments.library.Library;
import org.oko.deployments.library.ProgramFolder;
import org.oko.deployments.library.SidecarCompiler;
import org.oko.deployments.library.Variants;
import org.oko.deployments.model.Config;
import org.oko.deployments.model.ConfigStore;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.DeploymentState;
import org.oko.deployments.rules.ConfigCheck;
import org.oko.deployments.rules.Release;
import org.oko.deployments.rules.Releases;
import org.oko.deployments.rules.Specs;
import org.oko.pipeline.Stage;
import org.oko.plugin.admin.Administration;
import org.oko.plugin.admin.pipeline.SwitchState;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.HostedApp;
import org.oko.plugin.host.Invocation;
import org.oko.plugin.host.StateTree;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Runs the library and the deployments on the host. RESTCONF and the console call the same parts. */
@Component(service = {})
public final class DeploymentsApp extends HostedApp {
    private final StateView view = new StateView();
    private final EarlyStage early = new EarlyStage(app);
    private final ConfigStore store;
    private final Library library;
    private final Deployments deployments;
    private volatile Optional<Releases> configured = Optional.empty();
    /** Empty until the datastore and the sets have spoken. No stage is declared till then, as that would clear it. */
    private volatile Optional<Releases> followed = Optional.empty();

    @Activate
    public DeploymentsApp(@Reference AppHost host, @Reference Administration admin, @Reference CompilerClient sidecar) {
        this(host, admin, new SidecarCompiler(sidecar));
        app.gauge("oko_sidecars", "Compiler sidecars that are configured.", Map.of(), () -> sidecar.state().size());
        app.gauge("oko_sidecars_up", "Compiler sidecars that answered when they were last asked.", Map.of(),
            () -> sidecar.state().stream().filter(SidecarState::up).count());
        app.command("oko:sidecars", "List this node's compiler sidecars.")
            .runs(call -> call.table("Sidecar, Status, Since, Detail", sidecar.state(),
                state -> Invocation.row(state.url(), state.up() ? "up" : "down", state.since(), state.detail())));
    }

    DeploymentsApp(AppHost host, Administration admin, Compiler compiler) {
        super(host.openWithoutDefaults("deployments", Administration.MODEL));
        Variants variants = new Variants();
        Specs specs = new Specs(variants);
        ConfigCheck check = new ConfigCheck(variants, specs);
        store = new ConfigStore(app.config("config", Config.class, "program", "deployment", "rollout"));
        library = new Library(store, compiler, variants, app.audit());
        deployments = new Deployments(store, check, view, new DryRun(app, store, specs, early), app.audit());

        Runnable summarize = followState();
        PushRelay relay = new PushRelay(app, admin.instances());
        Cache<String, Map<String, Release>> departed =
            CacheBuilder.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofDays(1)).build();
        AtomicBoolean stopping = new AtomicBoolean();
        DeploymentAlarms alarms = new DeploymentAlarms(app.events(DeploymentAlarms.FAILED));
        StageKeepers<DeploymentKeeper> keepers = app.keep(Stage.DEPLOYMENTS.definition(),
            stage -> new DeploymentKeeper(stage, () -> followed, departed.asMap(), specs, app.workers(), relay),
            all -> {
                alarms.update(all);
                admin.reportDeployments(stopping.get() ? Map.of()
                    : Summaries.bySwitch(followed, app.oko().statuses(), all));
            });
        app.onClose(() -> stopping.set(true));
        Runnable plan = () -> configured.flatMap(releases -> releases.with(app::sets)).ifPresent(releases -> {
            followed = Optional.of(releases);
            keepers.replan();
            summarize.run();
        });
        app.own(app.sets().listen(() -> app.thread().execute(plan)));
        store.tree().follow((before, after) -> check.check(before.get().orElse(Config.EMPTY), after), config -> {
            configure(new Releases(config.orElse(Config.EMPTY)));
            plan.run();
        });

        app.folderForm("config", new ProgramFolder(library));
        app.rpc("load-program", Library.Load.class, library::load);
        app.rpc("list-programs", () -> Map.of("program", library.list()));
        app.rpc("deploy", JsonNode.class, input -> deployments.deploy(Json.YANG.read(input, Deployment.class),
            Json.YANG.read(input, Deployments.Options.class)));
        addGauges();
        new Commands(this).addTo(app);
    }

    private void configure(Releases releases) {
        for (Deployment one : releases.config().deployments()) {
            releases.warnings(one.name()).stream()
                .filter(warning -> configured.filter(old -> old.warnings(one.name()).contains(warning)).isEmpty())
                .forEach(warning -> app.log().warn("Deployment {}, {}", one.name(), warning));
        }
        if (releases.config().deploymentsAndCandidates().stream().anyMatch(Deployment::runsEarly)) {
            early.require();
        }
        configured = Optional.of(releases);
        app.sets().use("deployment", releases.setUsers());
    }

    /** Returns what has each deployment's state worked out anew. */
    private Runnable followState() {
        StateTree state = app.state("state");
        Runnable summarize = app.thread().paced(() -> followed.ifPresent(
            releases -> state.setLed("deployment", Summaries.byDeployment(releases, view.switches()))));
        state.watch("deployment", DeploymentState.class, view::deploymentChanged);
        state.watch("switch", SwitchState.class, (id, row) -> {
            view.switchChanged(id, row);
            summarize.run();
        });
        return summarize;
    }

    private void addGauges() {
        Supplier<Config> config = () -> followed.map(Releases::config).orElse(Config.EMPTY);
        app.gauge("oko_library_programs", "Program versions in the library.", Map.of(),
            () -> config.get().programs().size());
        app.gauge("oko_rollouts", "Roll-outs under way, or left by a controller that stopped.", Map.of(),
            () -> config.get().rollouts().size());
        for (Progress status : Progress.values()) {
            app.gauge("oko_deployments", "Deployments in the cluster, by status.", Map.of("status", Names.of(status)),
                () -> view.deployments().values().stream().filter(state -> state.status() == status).count());
        }
    }

    Config config() {
        return store.config();
    }

    StateView state() {
        return view;
    }

    Library library() {
        return library;
    }

    Deployments deployments() {
        return deployments;
    }
}
