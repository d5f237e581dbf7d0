package org.oko.plugin.northbound.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.plugin.northbound.deploy.Overrides;

/** {@code oko:exempt}. */
@Service
@Command(scope = "oko", name = "exempt", description = "Let an address skip stages, in an emergency. Audited.")
public final class ExemptCommand extends OkoCommand {
    @Argument(index = 0, name = "prefix", required = true, description = "An IPv4 or IPv6 address or prefix.")
    String prefix;

    @Argument(index = 1, name = "reason", required = true, multiValued = true, description = "For the audit log.")
    List<String> reason;

    @Option(name = "--stage", multiValued = true, description = "A stage to skip. All by default.")
    @Completion(Choices.Stages.class)
    List<String> stages;

    @Option(name = "--lift", description = "End the exemption.")
    boolean lift;

    @Override
    void run() {
        northbound.overrides().exempt(new Overrides.Exempt(prefix, orNone(stages), String.join(" ", reason), lift));
        table(List.of("Exempt prefix", "Stages", "Since", "Reason"), northbound.config().exemptions(), exemption ->
            row(exemption.prefix(), exemption.stages().isEmpty() ? "all" : exemption.stages(), exemption.since(),
                exemption.reason()));
    }
}
