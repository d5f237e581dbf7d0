package org.oko.tools.config;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code oko diff}. */
@Command(description = "Show what applying a folder would change on the controller.")
public final class DiffCommand extends FolderCommand {
    @Mixin
    private final ControllerOptions controller = new ControllerOptions();

    @Option(names = "--exit-code", description = "Exit with 1 if there is a difference.")
    private boolean exitCode;

    @Override
    int run() throws IOException {
        JsonNode result = submit(ConfigFolder.read(folder), controller.connect(),
            ConfigRpcs.input().put("dry-run", true).put("example-secrets", true));
        int count = printChanges(result);
        if (result.has("confirm-by")) {
            note("the controller rolls its last apply back at " + result.get("confirm-by").asText());
        }
        output.report(Map.of("changes", count), count == 0 ? "No changes." : changes(count) + ".");
        return exitCode && count > 0 ? 1 : 0;
    }
}
