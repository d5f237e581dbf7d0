package org.oko.tools.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.oko.cli.Output;
import org.oko.tools.run.Installation;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Make oko.tar.gz, which runs offline, oko.kar for an existing OpenDaylight, "
    + "and the Debian packages oko-controller.deb and oko-switch.deb.")
public final class PackageCommand implements Callable<Integer> {
    @Mixin
    private final Output output = new Output();

    @Option(names = {"-o", "--out"}, paramLabel = "DIR", description = "Where to write them. Default: target.")
    private Path folder = Installation.root().resolve("target");

    @Override
    public Integer call() throws IOException {
        output.progress("Packing...");
        report(Packages.archive(folder));
        report(Packages.kar(folder));
        if (DebianPackages.possible()) {
            String version = DebianPackages.defaultVersion();
            report(DebianPackages.controller(version, folder));
            report(DebianPackages.vswitch(version, folder));
        } else {
            output.progress("The Debian packages are left out, because dpkg-dev is not installed.");
        }
        return 0;
    }

    private void report(Path file) throws IOException {
        output.report(Map.of("file", file.toString(), "bytes", Files.size(file)), file.toString());
        output.flush();
    }
}
