package org.oko.antiddos.odl.cli;

import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** {@code ddos:approve}. */
@Service
@Command(scope = "ddos", name = "approve", description = "Install a proposed mitigation.")
public final class ApproveCommand extends DdosCommand {
    @Argument(name = "id", required = true, description = "The mitigation.")
    @Completion(Completions.Mitigations.class)
    String id;

    @Override
    void run() {
        await(antiDdos.approve(id));
        audit.record("approved mitigation " + id);
        System.out.println("Approved " + id + ".");
    }
}
