package org.oko.tools.run;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Stop the controller, the sidecar and any BGP speaker. Switches go on enforcing, and all "
    + "state is kept.")
public final class DownCommand implements Callable<Integer> {
    @Mixin
    private final StateOption state = new StateOption();

    @Override
    public Integer call() {
        state.controller().stop();
        return 0;
    }
}
