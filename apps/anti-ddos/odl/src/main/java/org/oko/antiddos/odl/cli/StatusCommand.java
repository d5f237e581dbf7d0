package org.oko.antiddos.odl.cli;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.antiddos.core.model.Names;
import org.oko.antiddos.core.model.Status;

/** {@code ddos:status}. */
@Service
@Command(scope = "ddos", name = "status", description = "Show the protected services and the switches.")
public final class StatusCommand extends DdosCommand {
    @Override
    void run() {
        Status status = await(antiDdos.status());
        print("Service, Condition, SYN/s, Normal, Threshold, Dropped", status.services().stream()
            .map(service -> new Object[] {service.name(), Names.of(service.condition()), service.synRate(),
                service.normalRate(), service.threshold(), service.dropped()}));
        System.out.println();
        print("Switch, Status, Method, Error, Switched off", status.switches().stream()
            .map(device -> new Object[] {device.id(), Names.of(device.progress()), Names.of(device.method()),
                device.error(), String.join("; ", device.switchedOff())}));
    }
}
