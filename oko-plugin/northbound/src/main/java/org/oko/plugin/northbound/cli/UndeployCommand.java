package org.oko.plugin.northbound.cli;

import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** {@code oko:undeploy}. */
@Service
@Command(scope = "oko", name = "undeploy", description = "Remove a deployment from the config and the switches.")
public final class UndeployCommand extends OkoCommand {
    @Argument(name = "name", required = true, description = "The deployment.")
    @Completion(Choices.DeploymentNames.class)
    String name;

    @Override
    void run() {
        northbound.deployments().remove(name);
        say("Removed " + name + " from the config.");
    }
}
