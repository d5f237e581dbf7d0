package org.oko.tools.backup;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.oko.app.Parcel;
import org.oko.cli.Output;
import org.oko.tools.config.RestconfRpcs;
import org.oko.tools.run.Controller;
import org.oko.tools.run.StateOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code oko restore}. */
@Command(description = "Replace the config of every Oko module, and this node's history, by those of a backup.")
public final class RestoreCommand implements Callable<Integer> {
    private record Report(List<String> config, List<String> history) {
    }

    @Mixin
    private final Output output = new Output();
    @Mixin
    private final StateOption state = new StateOption();

    @Parameters(paramLabel = "FILE", description = "A file that 'oko backup' wrote.")
    private Path file;

    @Option(names = "--config-only", description = "Leave the history as it is.")
    private boolean configOnly;

    @Option(names = "--users", description = "Also replace the users by the backup's, with the passwords and tokens "
        + "of its day.")
    private boolean users;

    @Override
    public Integer call() throws IOException {
        try (Archive archive = Archive.open(file)) {
            Controller controller = state.runningController();
            ObjectNode config = archive.config();
            boolean usersLeftOut = !users && config.remove(Parcel.USERS) != null;
            // The config goes first, because the controller may refuse it.
            StoredConfig.replace(new RestconfRpcs(controller.restconf()), out -> {
                archive.packConfig(out);
                if (users) {
                    out.add(Parcel.WITH_USERS, new byte[0]);
                }
            });
            History history = new History(controller);
            Report report = new Report(config.properties().stream().map(Map.Entry::getKey).toList(),
                configOnly ? List.of() : history.restore(archive));
            output.report(report, "Restored config " + report.config() + " and history " + report.history());
            if (usersLeftOut) {
                output.progress("The users stay as they were. --users brings back the backup's, with any password or "
                    + "token that has been ended since.");
            }
            if (!report.history().isEmpty()) {
                output.text("The history from before is in " + history.previous());
            }
        }
        return 0;
    }
}
