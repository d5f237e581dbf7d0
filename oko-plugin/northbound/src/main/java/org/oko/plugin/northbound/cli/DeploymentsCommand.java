package org.oko.plugin.northbound.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.plugin.northbound.model.DeploymentState;
import org.oko.plugin.northbound.model.Names;

/** {@code oko:deployments}. */
@Service
@Command(scope = "oko", name = "deployments", description = "Show each deployment on each of its switches.")
public final class DeploymentsCommand extends OkoCommand {
    @Override
    void run() {
        List<List<?>> rows = new ArrayList<>();
        for (DeploymentState state : new TreeMap<>(northbound.state().deployments()).values()) {
            if (state.switches().isEmpty()) {
                rows.add(row(state.name(), null, Names.of(state.status()), null, "no Oko switch is connected"));
            }
            state.switches().forEach(on ->
                rows.add(row(state.name(), on.id(), Names.of(on.status()), on.version(), on.reason())));
        }
        table(List.of("Deployment", "Switch", "Status", "Version", "Reason"), rows, cells -> cells);
    }
}
