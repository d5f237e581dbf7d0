package org.oko.tools.run;

import java.nio.file.Path;
import org.oko.cli.FailedException;
import picocli.CommandLine.Option;

/** The {@code --state} option of the commands that act on a controller, as a picocli mixin. */
public final class StateOption {
    @Option(names = "--state", paramLabel = "DIR",
        description = "The controller's state folder. Default: $OKO_STATE, else .oko beside the oko script.")
    private Path state = Installation.defaultState();

    public Controller controller() {
        return Controller.in(state);
    }

    public Controller runningController() {
        Controller controller = controller();
        if (!controller.karaf().running()) {
            throw new FailedException("no controller runs from " + state + "; start one with 'oko up'");
        }
        return controller;
    }
}
