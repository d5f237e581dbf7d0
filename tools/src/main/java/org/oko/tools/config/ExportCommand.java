package org.oko.tools.config;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Locale;
import org.oko.cli.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code oko export}. */
@Command(description = "Write the config of all apps to a folder, without secrets or what the controller wrote itself.")
public final class ExportCommand extends FolderCommand {
    private record Done(String file, String action) {
    }

    @Mixin
    private final ControllerOptions controller = new ControllerOptions();

    @Option(names = "--format", paramLabel = "FORMAT", description = "yaml or json, for new files. Default: yaml.")
    private Format format = Format.YAML;

    @Override
    int run() throws IOException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new BadInputException(folder + " is not a folder");
        }
        return controller.connect().fetch("export-config", parcel -> {
            Export export = new Export(folder, parcel, this::note);
            export.write(format).forEach((file, action) -> {
                Done done = new Done(file.toString(), action.name().toLowerCase(Locale.ROOT));
                output.report(done, "%-9s %s".formatted(done.action(), done.file()));
            });
            if (!export.variables().isEmpty()) {
                note("apply takes secrets from " + String.join(", ", export.variables()));
            }
            return 0;
        });
    }
}
