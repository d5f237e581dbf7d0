package org.oko.tools.backup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.oko.cli.BadInputException;
import org.oko.cli.Output;
import org.oko.tools.run.Controller;
import org.oko.tools.run.StateOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code oko backup}. */
@Command(description = "Save the config of every Oko module, and this node's history and audit log, to a file.")
public final class BackupCommand implements Callable<Integer> {
    private record Report(String file, long bytes, List<String> config, Set<String> history) {
    }

    @Mixin
    private final Output output = new Output();
    @Mixin
    private final StateOption state = new StateOption();

    @Parameters(paramLabel = "FILE", description = "The ZIP file to write.")
    private Path file;

    @Override
    public Integer call() throws IOException {
        if (Files.isDirectory(file) || !Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
            throw new BadInputException(file + " must name a file in a folder that exists");
        }
        Controller controller = state.runningController();
        Archive.write(file, out -> StoredConfig.dump(controller.restconf(), out), new History(controller).folder(),
            Instant.now());
        try (Archive written = Archive.open(file)) {
            Report report = new Report(file.toString(), Files.size(file),
                written.config().properties().stream().map(Map.Entry::getKey).toList(), written.historyFolders());
            output.report(report, "Saved config %s and history %s to %s (%d bytes)".formatted(report.config(),
                report.history(), file, report.bytes()));
        }
        return 0;
    }
}
