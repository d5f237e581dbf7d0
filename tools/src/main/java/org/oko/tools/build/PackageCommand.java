package org.oko.tools.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.oko.cli.Output;
import org.oko.tools.run.Installation;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Make oko.tar.gz, which runs offline, and oko.kar for an existing OpenDaylight.")
public final class PackageCommand implements Callable<Integer> {
    @Mixin
    private final Output output = new Output();

    @Option(names = {"-o", "--out"}, paramLabel = "DIR", description = "Where to write them. Default: target.")
    private Path folder = Installation.root().resolve("target");

    @Override
    public Integer call() throws IOException {
        output.progress("Packing...");
        for (Path file : List.of(Packages.archive(folder), Packages.kar(folder))) {
            output.report(Map.of("file", file.toString(), "bytes", Files.size(file)), file.toString());
        }
        return 0;
    }
}
