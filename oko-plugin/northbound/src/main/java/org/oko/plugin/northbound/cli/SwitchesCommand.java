package org.oko.plugin.northbound.cli;

import java.util.Comparator;
import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.plugin.northbound.model.Names;
import org.oko.plugin.northbound.model.SwitchState;

/** {@code oko:switches}. */
@Service
@Command(scope = "oko", name = "switches", description = "List the connected switches of the whole cluster.")
public final class SwitchesCommand extends OkoCommand {
    @Override
    void run() {
        table(List.of("Switch", "Status", "Target", "Rules left", "Node", "Deployments", "Detail"),
            northbound.state().switches().values().stream()
                .sorted(Comparator.comparing(SwitchState::id, Names.SWITCH_ORDER)).toList(),
            state -> row(state.id(), state.status(), state.target(), state.ruleBudget(), state.node(),
                state.deployments().stream().map(on -> on.name() + " (" + Names.of(on.status()) + ")").toList(),
                state.reason()));
    }
}
