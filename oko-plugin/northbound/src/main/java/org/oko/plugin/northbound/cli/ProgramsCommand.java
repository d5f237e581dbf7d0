package org.oko.plugin.northbound.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.plugin.northbound.library.ProgramSummary;
import org.oko.plugin.northbound.model.MapDescription;

/** {@code oko:programs}. */
@Service
@Command(scope = "oko", name = "programs", description = "List the program library.")
public final class ProgramsCommand extends OkoCommand {
    @Override
    void run() {
        print(northbound.library().list());
    }

    static void print(List<ProgramSummary> programs) {
        table(List.of("Program", "Version", "Kind", "Targets", "Maps", "Parameters", "Owner", "Deployments"), programs,
            program -> row(program.name(), program.version(), program.kind(),
                program.builds().stream().filter(build -> build.size() != null).map(ProgramSummary.Build::target)
                    .toList(), program.maps().stream().map(MapDescription::name).toList(),
                pairTexts(program.parameters()), program.owner(), program.deployments()));
    }
}
