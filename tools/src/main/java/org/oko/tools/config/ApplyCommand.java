package org.oko.tools.config;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.cli.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code oko apply}. */
@Command(description = "Make the config of all apps what a folder says, or change nothing. "
    + "What the folder lacks is removed, but for what the controller wrote itself.")
public final class ApplyCommand extends FolderCommand {
    private static final int LONGEST_TRIAL = 86_400;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record Summary(int changes, boolean applied, @Nullable String confirmBy) {
    }

    @Mixin
    private final ControllerOptions controller = new ControllerOptions();

    @Option(names = "--dry-run", description = "Compile and check all of it, show the changes, and make none.")
    private boolean dryRun;

    @Option(names = "--confirm-within", paramLabel = "SECONDS",
        description = "The controller rolls back unless 'oko confirm' follows in time. From 1 to 86400.")
    private Integer confirmWithin;

    @Override
    int run() throws IOException {
        ObjectNode options = ConfigRpcs.input().put("dry-run", dryRun);
        if (confirmWithin != null) {
            if (confirmWithin < 1 || confirmWithin > LONGEST_TRIAL) {
                throw new BadInputException("--confirm-within takes 1 to " + LONGEST_TRIAL + " seconds");
            }
            options.put("confirm-within", confirmWithin);
        }
        JsonNode result = submit(ConfigFolder.read(folder), controller.connect(), options);
        int count = printChanges(result);
        Summary summary = new Summary(count, !dryRun, result.path("confirm-by").textValue());
        output.report(summary, count == 0 ? "No changes."
            : dryRun ? "Would make " + changes(count) + "." : "Made " + changes(count) + ".");
        if (summary.confirmBy() != null) {
            output.text("Run 'oko confirm' by " + summary.confirmBy() + ", or the controller rolls back.");
        }
        return 0;
    }
}
