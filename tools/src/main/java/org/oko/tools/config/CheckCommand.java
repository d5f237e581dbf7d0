package org.oko.tools.config;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code oko check}. */
@Command(description = "Check a folder as apply would, with the apps' own checks and the compiler, but no controller.")
public final class CheckCommand extends FolderCommand {
    @Option(names = "--app", paramLabel = "JAR",
        description = "A further app's jar, or one that it needs. Its code is run. May be repeated.")
    private List<Path> apps = new ArrayList<>();

    @Override
    int run() throws IOException {
        ConfigFolder files = ConfigFolder.read(folder);
        // The apps would tell of their start.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(classPath(), getClass().getClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            try (OfflineController controller = start(loader)) {
                submit(files, controller, ConfigRpcs.input().put("dry-run", true).put("example-secrets", true));
            }
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
        output.report(Map.of("valid", true), folder + " is valid.");
        return 0;
    }

    private static OfflineController start(ClassLoader loader) {
        try {
            return ServiceLoader.load(OfflineController.class, loader).findFirst()
                .orElseThrow(() -> new FailedException("the apps are not built in " + Installation.root()));
        } catch (ServiceConfigurationError e) {
            throw new FailedException("the apps do not start: " + (e.getCause() == null ? e : e.getCause()), e);
        }
    }

    private URL[] classPath() throws IOException {
        for (Path jar : apps) {
            try {
                new JarFile(jar.toFile()).close();
            } catch (ZipException e) {
                throw new BadInputException(jar + " is not a jar", e);
            }
        }
        List<URL> urls = new ArrayList<>();
        for (Path jar : Stream.concat(ownJars().stream(), apps.stream()).toList()) {
            urls.add(jar.toUri().toURL());
        }
        return urls.toArray(URL[]::new);
    }

    /** Those of a package, or else of a built checkout. */
    private static List<Path> ownJars() throws IOException {
        Path packaged = Installation.root().resolve("lib/check");
        Path built = Installation.root().resolve("check/target");
        if (Files.isDirectory(packaged)) {
            return Folders.files(packaged);
        }
        if (!Files.exists(built.resolve("classpath.txt"))) {
            return List.of();
        }
        return Stream.concat(Stream.of(built.resolve("oko-check.jar")),
            Stream.of(Files.readString(built.resolve("classpath.txt")).strip().split(File.pathSeparator)).map(Path::of))
            .toList();
    }
}
