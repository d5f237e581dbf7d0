package org.oko.plugin.northbound.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.compiler.client.CompilerClient;

/** {@code oko:sidecars}. */
@Service
@Command(scope = "oko", name = "sidecars", description = "List this node's compiler sidecars.")
public final class SidecarsCommand extends OkoCommand {
    @Reference
    CompilerClient compiler;

    @Override
    void run() {
        table(List.of("Sidecar", "Status", "Since", "Detail"), compiler.state(),
            state -> row(state.url(), state.up() ? "up" : "down", state.since(), state.detail()));
    }
}
