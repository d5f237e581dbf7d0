package org.oko.antiddos.odl.cli;

import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** {@code ddos:withdraw}. */
@Service
@Command(scope = "ddos", name = "withdraw", description = "Withdraw or reject a mitigation.")
public final class WithdrawCommand extends DdosCommand {
    @Argument(name = "id", required = true, description = "The mitigation.")
    @Completion(Completions.Mitigations.class)
    String id;

    @Override
    void run() {
        await(antiDdos.withdraw(id));
        audit.record("withdrew mitigation " + id);
        System.out.println("Withdrew " + id + ".");
    }
}
