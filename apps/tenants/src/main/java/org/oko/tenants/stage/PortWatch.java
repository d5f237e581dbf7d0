package org.oko.tenants.stage;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchPort;
import org.oko.tenants.model.Tenant;

/** Reads which ports one switch has. Every method is for the app's thread. */
final class PortWatch {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final OkoSwitch device;
    private final Executor thread;
    private Optional<Set<String>> present = Optional.empty();
    private long dueNanos = System.nanoTime();
    private boolean asking;

    PortWatch(OkoSwitch device, Executor thread) {
        this.device = device;
        this.thread = thread;
    }

    void readIfDue() {
        if (!asking && System.nanoTime() - dueNanos >= 0) {
            asking = true;
            device.ports().thenApply(PortWatch::namesAndNumbers).whenCompleteAsync((found, failure) -> {
                asking = false;
                dueNanos = System.nanoTime() + PERIOD_NANOS;
                present = Optional.ofNullable(found);
            }, thread);
        }
    }

    /** None while the switch has not said. */
    List<String> lackedOf(Tenant tenant) {
        return present.map(ports -> tenant.portsLacked(device.id().toString(), ports)).orElse(List.of());
    }

    private static Set<String> namesAndNumbers(List<SwitchPort> ports) {
        return ports.stream().flatMap(port -> Stream.of(port.name(), Long.toString(port.number())))
            .collect(Collectors.toSet());
    }
}
