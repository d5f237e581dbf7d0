package org.oko.plugin.api;

import java.util.List;
import java.util.OptionalLong;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Stage;

/**
 * A declared program instance as it runs on a switch.
 *
 * @param stage null for a stage that is not built in, whose programs only {@link SwitchStage#programs} lists
 * @param programId its id on the switch, as in flow statistics
 * @param sha256 the hash of its ELF object, in hex
 * @param maps the names of its maps, in order of their ids
 * @param runs how often it has run, where the switch counts that
 */
public record LoadedProgram(@Nullable Stage stage, String instance, int programId, String sha256, List<String> maps,
        OptionalLong runs) {
    public LoadedProgram {
        maps = List.copyOf(maps);
    }
}
