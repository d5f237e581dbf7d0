package org.oko.plugin.northbound.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.plugin.northbound.deploy.Overrides;

/** {@code oko:bypass}. */
@Service
@Command(scope = "oko", name = "bypass", description = "Let packets skip a stage, in an emergency. Audited.")
public final class BypassCommand extends OkoCommand {
    @Argument(index = 0, name = "stage", required = true, description = "The stage.")
    @Completion(Choices.Stages.class)
    String stage;

    @Argument(index = 1, name = "reason", required = true, multiValued = true, description = "For the audit log.")
    List<String> reason;

    @Option(name = "--switch", multiValued = true, description = "A switch. All by default.")
    @Completion(Choices.Switches.class)
    List<String> switches;

    @Option(name = "--lift", description = "End the bypass.")
    boolean lift;

    @Override
    void run() {
        northbound.overrides().bypass(new Overrides.Bypass(stage, orNone(switches), String.join(" ", reason), lift));
        table(List.of("Bypassed stage", "Switches", "Since", "Reason"), northbound.config().bypasses(), bypass ->
            row(bypass.stage(), bypass.switches().isEmpty() ? "all" : bypass.switches(), bypass.since(),
                bypass.reason()));
    }
}
