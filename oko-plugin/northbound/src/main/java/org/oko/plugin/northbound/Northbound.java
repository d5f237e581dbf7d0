package org.oko.plugin.northbound;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.northbound.deploy.Deployments;
import org.oko.plugin.northbound.deploy.DryRun;
import org.oko.plugin.northbound.deploy.Fleet;
import org.oko.plugin.northbound.deploy.Gauges;
import org.oko.plugin.northbound.deploy.Overrides;
import org.oko.plugin.northbound.deploy.StateView;
import org.oko.plugin.northbound.deploy.StateWriter;
import org.oko.plugin.northbound.inspect.Instances;
import org.oko.plugin.northbound.inspect.Maps;
import org.oko.plugin.northbound.inspect.Pipelines;
import org.oko.plugin.northbound.inspect.PushRelay;
import org.oko.plugin.northbound.library.Compiler;
import org.oko.plugin.northbound.library.Library;
import org.oko.plugin.northbound.library.Variants;
import org.oko.plugin.northbound.model.Config;
import org.oko.plugin.northbound.model.DeploymentState;
import org.oko.plugin.northbound.model.Questions;
import org.oko.plugin.northbound.model.Store;
import org.oko.plugin.northbound.model.SwitchState;
import org.oko.plugin.northbound.rules.ConfigCheck;
import org.oko.plugin.northbound.rules.Releases;
import org.oko.plugin.northbound.rules.Specs;
import org.opendaylight.yangtools.concepts.Registration;

/** The parts of this module, put together. RESTCONF and the console call the same ones. An OSGi service. */
public final class Northbound implements AutoCloseable {
    private static final Duration TIDY = Duration.ofMinutes(1);

    /** What the rest of the controller provides. */
    public record Platform(OkoService service, Members members, Metrics metrics, Audit audit, Compiler compiler) {
    }

    private final ExecutorService executor =
        Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("oko-northbound-", 0).factory());
    private final ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().name("oko-northbound-timer").factory());
    private final List<Registration> registrations = new ArrayList<>();
    private final StateView view = new StateView();
    private final Store store;
    private final Questions questions;
    private final ConfigCheck check;
    private final Library library;
    private final Deployments deployments;
    private final Overrides overrides;
    private final Pipelines pipelines;
    private final Maps maps;
    private final PushRelay relay;
    private final Fleet fleet;
    private final StateWriter writer;
    private final Gauges gauges;

    /** The publisher returns false if it had no room for a notification. */
    public Northbound(Platform platform, Store store, Predicate<PushRelay.Push> publisher) {
        this.store = store;
        OkoService service = platform.service();
        Variants variants = new Variants();
        Specs specs = new Specs(variants);
        Instances instances = new Instances();
        questions = new Questions(platform.members(), executor);
        check = new ConfigCheck(variants, specs);
        library = new Library(store, platform.compiler(), variants, platform.audit());
        deployments = new Deployments(store, check, view, new DryRun(store, service, specs, questions),
            platform.audit());
        overrides = new Overrides(store, platform.audit(), InstantSource.system());
        pipelines = new Pipelines(service, instances, questions);
        maps = new Maps(service, instances, questions, platform.audit());
        relay = new PushRelay(service, instances, questions, platform.metrics(), publisher);
        fleet = new Fleet(service, specs, executor, this::moved);
        writer = new StateWriter(store, view, platform.members(), questions,
            () -> service.statuses().stream().map(fleet::state).toList());
        gauges = new Gauges(platform.metrics(), view);
        registrations.add(service.watch(fleet));
        registrations.add(service.watchStatus(status -> writer.wake()));
        timer.scheduleWithFixedDelay(maps::tidy, TIDY.toSeconds(), TIDY.toSeconds(), TimeUnit.SECONDS);
    }

    private void moved(SwitchId id) {
        relay.refresh(id);
        writer.wake();
    }

    /** Refuses a change of the config, with the cause, before it is committed. */
    public void check(Config before, Config after) {
        check.check(before, after);
    }

    public void configChanged(Config config) {
        Releases releases = new Releases(config);
        fleet.configure(releases);
        writer.configure(releases);
        gauges.configure(config);
    }

    public void switchStateChanged(String id, @Nullable SwitchState state) {
        view.switchChanged(id, state);
        writer.wake();
    }

    public void deploymentStateChanged(String name, @Nullable DeploymentState state) {
        view.deploymentChanged(name, state);
        writer.wake();
    }

    public Config config() {
        return store.config();
    }

    public StateView state() {
        return view;
    }

    public Library library() {
        return library;
    }

    public Deployments deployments() {
        return deployments;
    }

    public Overrides overrides() {
        return overrides;
    }

    public Pipelines pipelines() {
        return pipelines;
    }

    public Maps maps() {
        return maps;
    }

    /** Leaves everything on the switches in force. */
    @Override
    public void close() {
        registrations.forEach(Registration::close);
        fleet.close();
        relay.close();
        writer.close();
        gauges.close();
        questions.close();
        timer.shutdownNow();
        executor.shutdownNow();
    }
}
