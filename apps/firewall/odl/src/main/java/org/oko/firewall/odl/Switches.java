package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.oko.firewall.core.history.DenialLog.Denial;
import org.oko.firewall.core.policy.Assignments;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchListener;
import org.oko.plugin.api.SwitchStatus;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.FirewallState;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.state.Switch;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.state.SwitchKey;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;

/** The switches that this node owns, and their operational state. Any thread may call; one thread does the work. */
final class Switches implements SwitchListener {
    private static final int TICKS_A_RETRY = 30;
    /** So often the state is written although unchanged: a former owner's late delete may have removed it. */
    private static final int TICKS_A_REWRITE = 10;

    /** What the edge is made of. */
    record Services(Datastore datastore, YangJson yang, Metrics metrics, Clock clock, PriorityFiles priorities,
            Function<List<Denial>, CompletableFuture<Void>> log, OkoService oko) {
    }

    private final class Guarded {
        private final OkoSwitch device;
        private final Enforcer enforcer;
        private Monitor monitor = newMonitor();
        private Optional<SwitchMetrics> metrics = Optional.empty();
        private Optional<ObjectNode> published = Optional.empty();

        Guarded(OkoSwitch device) {
            this.device = device;
            enforcer = new Enforcer(device, thread, services.priorities, () -> publish(false));
        }

        void publish(boolean evenIfUnchanged) {
            if (guarded.get(device.id()) != this) {
                return;
            }
            Optional<ObjectNode> state = enforcer.state();
            if (state.isEmpty()) {
                withdraw();
                return;
            }
            monitor.describe(state.orElseThrow());
            if (bypassed.contains(device.id())) {
                state.orElseThrow().put("status", "bypassed");
            }
            if (evenIfUnchanged || !state.equals(published)) {
                services.datastore.putState(path(), services.yang.toState(state.orElseThrow()));
                published = state;
                metrics = metrics.or(() -> Optional.of(new SwitchMetrics(services.metrics, device.id().toString())));
                metrics.orElseThrow().update(state.orElseThrow());
            }
        }

        void withdraw() {
            if (published.isPresent()) {
                services.datastore.deleteState(path());
                metrics.ifPresent(SwitchMetrics::close);
                metrics = Optional.empty();
                published = Optional.empty();
                monitor = newMonitor();
            }
        }

        private DataObjectIdentifier<Switch> path() {
            return DataObjectIdentifier.builder(FirewallState.class)
                .child(Switch.class, new SwitchKey(device.id().toString())).build();
        }
    }

    private final Executor thread;
    private final Services services;
    private final Map<SwitchId, Guarded> guarded = new TreeMap<>();
    /** Empty until the datastore has spoken. Till then a switch keeps what it has. */
    private Optional<Assignments> config = Optional.empty();
    private Set<SwitchId> bypassed = Set.of();
    private long ticks;

    Switches(Executor thread, Services services) {
        this.thread = thread;
        this.services = services;
    }

    void configure(Assignments assignments) {
        thread.execute(() -> {
            config = Optional.of(assignments);
            guarded.values().forEach(this::apply);
        });
    }

    @Override
    public void attached(OkoSwitch device) {
        thread.execute(() -> {
            Guarded fresh = new Guarded(device);
            Optional.ofNullable(guarded.put(device.id(), fresh)).ifPresent(Guarded::withdraw);
            apply(fresh);
        });
    }

    @Override
    public void detached(OkoSwitch device) {
        thread.execute(() -> {
            Guarded known = guarded.get(device.id());
            if (known != null && known.device == device) {
                guarded.remove(device.id()).withdraw();
            }
        });
    }

    /** To be called once a second, on the working thread. */
    void tick() {
        long tick = ++ticks;
        bypassed = services.oko.statuses().stream().filter(status -> status.stages().containsKey(Stage.FIREWALL)
            && status.stages().get(Stage.FIREWALL).bypassed()).map(SwitchStatus::id).collect(Collectors.toSet());
        for (Guarded each : guarded.values()) {
            if (tick % TICKS_A_RETRY == 0) {
                each.enforcer.retry();
            }
            each.enforcer.inForce().ifPresent(
                firewall -> each.monitor.poll(firewall, () -> each.publish(tick % TICKS_A_REWRITE == 0)));
        }
    }

    CompletableFuture<List<InForce>> inForce() {
        return CompletableFuture.supplyAsync(
            () -> guarded.values().stream().flatMap(each -> each.enforcer.inForce().stream()).toList(), thread);
    }

    CompletableFuture<List<JsonNode>> states() {
        return CompletableFuture.supplyAsync(
            () -> guarded.values().stream().<JsonNode>flatMap(each -> each.published.stream()).toList(), thread);
    }

    /** Withdraws the state. The switches keep their rules, and go on enforcing. */
    CompletableFuture<Void> stop() {
        return CompletableFuture.runAsync(() -> {
            guarded.values().forEach(Guarded::withdraw);
            guarded.clear();
        }, thread);
    }

    private void apply(Guarded each) {
        config.ifPresent(assignments -> each.enforcer.want(assignments.of(each.device.id().toString())));
    }

    private Monitor newMonitor() {
        return new Monitor(thread, services.clock, services.log);
    }
}
