package org.oko.tools.config;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import org.oko.cli.Output;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code oko confirm}. */
@Command(description = "Keep the config that 'oko apply --confirm-within' has put on trial.")
public final class ConfirmCommand implements Callable<Integer> {
    @Mixin
    private final Output output = new Output();
    @Mixin
    private final ControllerOptions controller = new ControllerOptions();

    @Override
    public Integer call() throws IOException {
        controller.connect().call("confirm-config", ConfigRpcs.input());
        output.report(Map.of("confirmed", true), "Confirmed.");
        return 0;
    }
}
