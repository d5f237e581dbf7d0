package org.oko.tenants.stage;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.app.Names;
import org.oko.app.stage.Progress;
import org.oko.app.stage.StageKeepers;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchListener;
import org.oko.plugin.host.App;
import org.oko.plugin.host.HostedStage;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.Tenant;
import org.oko.tenants.model.Tenants;

/** Every tenant's stage on every switch of this node. Its state belongs to the app's thread. */
public final class TenantFleet implements SwitchListener {
    private final App app;
    private final Function<String, byte[]> contents;
    private final Map<String, Attached> switches = new TreeMap<>(Names.SWITCH_ORDER);
    private final Map<String, StageKeepers<TenantKeeper>> keepers = new TreeMap<>();
    private final Runnable replan;
    private Optional<Map<String, TenantKeeper.Goal>> goals = Optional.empty();
    /** Those of tenants, and of deleted ones whose holdings are still kept. */
    private Set<String> names = Set.of();
    private boolean fairCpu;

    /** The tenants whose stages have been emptied on this connection are {@code cleared}. */
    private record Attached(OkoSwitch device, UsageWatch usage, PortWatch ports, Set<String> cleared) { }

    /** The contents are those of the bulk store, by id. */
    public TenantFleet(App app, Function<String, byte[]> contents) {
        this.app = app;
        this.contents = contents;
        replan = app.thread().paced(this::replan);
        app.onClose(() -> app.thread().run(() -> keepers.values().forEach(StageKeepers::close)));
    }

    public void start() {
        app.own(app.oko().watch(this));
        app.own(app.oko().watchStatus(status -> replan.run()));
        app.thread().every(Duration.ofSeconds(1), this::tick);
    }

    public void configure(Tenants config) {
        fairCpu = config.fairCpu();
        names = Stream.concat(config.tenants().stream().map(Tenant::name),
            config.holdings().stream().map(Holding::tenant)).collect(Collectors.toSet());
        goals = Optional.of(config.tenants().stream().collect(Collectors.toMap(Tenant::name,
            tenant -> new TenantKeeper.Goal(tenant, config.holding(tenant.name())))));
        replan();
    }

    @Override
    public void attached(OkoSwitch device) {
        app.thread().execute(() -> {
            String id = device.id().toString();
            keepers.values().forEach(ofTenant -> ofTenant.detach(id));
            switches.put(id, new Attached(device, new UsageWatch(device, app.thread()),
                new PortWatch(device, app.thread()), new HashSet<>()));
            replan();
        });
    }

    @Override
    public void detached(OkoSwitch device) {
        app.thread().execute(() -> {
            String id = device.id().toString();
            if (switches.containsKey(id) && switches.get(id).device() == device) {
                switches.remove(id);
                keepers.values().forEach(ofTenant -> ofTenant.detach(id));
            }
        });
    }

    /** Of one tenant, or of all. */
    public List<Standing> standings(Optional<String> tenant) {
        return keepers.entrySet().stream().filter(entry -> tenant.map(entry.getKey()::equals).orElse(true))
            .flatMap(entry -> entry.getValue().all().stream().map(keeper -> standing(entry.getKey(), keeper))).toList();
    }

    public List<HostedStage> stages(String tenant) {
        return Stream.ofNullable(keepers.get(tenant)).flatMap(ofTenant -> ofTenant.all().stream())
            .map(TenantKeeper::stage).toList();
    }

    private Standing standing(String tenant, TenantKeeper keeper) {
        Attached attached = switches.get(keeper.id());
        UsageWatch watch = attached.usage();
        StageId stage = Tenant.stageOf(tenant);
        return new Standing(tenant, keeper.id(), keeper.progress(),
            keeper.progress() == Progress.FAILED ? keeper.detail().orElse(null) : null, keeper.revision(),
            StagePlan.targetOf(attached.device().capabilities()),
            goalOn(attached.device(), tenant).map(goal -> attached.ports().lackedOf(goal.tenant())).orElse(List.of()),
            Stream.of(keeper.notEnforced().stream(),
                Stream.of("shares of the CPU, which the operator has turned off").filter(text -> !fairCpu),
                Stream.of("rules and programs, which the operator has bypassed").filter(text -> keeper.isBypassed()))
                .flatMap(Function.identity()).toList(),
            watch.cpuPercent(stage).filter(percent -> fairCpu).orElse(null), watch.usage(stage).orElse(null));
    }

    private void tick() {
        keepers.values().forEach(StageKeepers::tick);
        if (goals.stream().flatMap(all -> all.values().stream()).anyMatch(goal -> !goal.tenant().ports().isEmpty())) {
            switches.values().forEach(one -> one.ports().readIfDue());
        }
        goals.ifPresent(wanted -> switches.values().stream().filter(one -> !wanted.isEmpty() || !one.usage().isIdle())
            .forEach(one -> one.usage().read(held -> clearStrays(one.device(), held))));
    }

    /** A tenant may have been deleted while the switch was away. Its programs must not see the next owner's packets. */
    private void clearStrays(OkoSwitch device, Set<StageId> held) {
        held.stream().filter(stage -> Tenant.ofStage(stage).filter(name -> goalOn(device, name).isEmpty()).isPresent())
            .forEach(stage -> device.stage(stage).declare(StageSpec.EMPTY));
    }

    /** A switch without tenants of its own does not say whose stages it holds, so each that it may hold is emptied. */
    private void clearUnlisted(Attached one) {
        for (String name : one.device().capabilities().has(Capabilities.Feature.TENANTS) ? Set.<String>of() : names) {
            if (goalOn(one.device(), name).isPresent()) {
                one.cleared().remove(name);
            } else if (one.cleared().add(name)) {
                one.device().stage(Tenant.stageOf(name)).declare(StageSpec.EMPTY);
            }
        }
    }

    private Optional<TenantKeeper.Goal> goalOn(OkoSwitch device, String tenant) {
        return goals.map(all -> all.get(tenant)).filter(goal -> goal.tenant().isOn(device.id().toString()));
    }

    private void replan() {
        Set<String> wanted = goals.map(Map::keySet).orElse(Set.of());
        wanted.forEach(name -> keepers.computeIfAbsent(name,
            absent -> new StageKeepers<>(System::currentTimeMillis, app.thread(), () -> { })));
        if (!keepers.isEmpty()) {
            switches.values().forEach(one -> replan(one.device()));
        }
        switches.values().forEach(this::clearUnlisted);
        keepers.keySet().retainAll(wanted);
        keepers.values().forEach(StageKeepers::replan);
    }

    private void replan(OkoSwitch device) {
        String id = device.id().toString();
        Set<StageId> defined =
            app.stages().definitions(device.id()).stream().map(StageDefinition::id).collect(Collectors.toSet());
        keepers.forEach((name, ofTenant) -> {
            StageId stage = Tenant.stageOf(name);
            Optional<TenantKeeper.Goal> goal = goalOn(device, name);
            if (goal.isEmpty() && ofTenant.find(id).isPresent()) {
                ofTenant.detach(id);
                device.stage(stage).declare(StageSpec.EMPTY);
            } else if (goal.isPresent() && ofTenant.find(id).isEmpty()) {
                ofTenant.attach(new TenantKeeper(app.stageOn(device, stage), contents, app.workers()));
            }
            ofTenant.find(id).ifPresent(keeper -> keeper.want(goal.filter(known -> defined.contains(stage))));
        });
    }
}
