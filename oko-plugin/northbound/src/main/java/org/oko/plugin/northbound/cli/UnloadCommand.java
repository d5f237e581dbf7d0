package org.oko.plugin.northbound.cli;

import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** {@code oko:unload}. */
@Service
@Command(scope = "oko", name = "unload", description = "Remove a version that no deployment uses from the library.")
public final class UnloadCommand extends OkoCommand {
    @Argument(index = 0, name = "name", required = true, description = "The program.")
    @Completion(Choices.Programs.class)
    String name;

    @Argument(index = 1, name = "version", required = true, description = "Its version.")
    long version;

    @Override
    void run() {
        northbound.library().remove(name, version);
        say("Removed version " + version + " of " + name + ".");
    }
}
