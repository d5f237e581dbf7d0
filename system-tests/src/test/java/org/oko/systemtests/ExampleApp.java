package org.oko.systemtests;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.oko.tools.run.Child;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;

/** {@code examples/blocklist-app}, built once as a stranger would: in a folder of its own, against installed jars. */
public final class ExampleApp {
    public static final String FEATURE = "blocklist";

    private static String repository;

    private ExampleApp() {
    }

    public static Path jar() throws IOException {
        try (Stream<Path> built = Files.list(Path.of(URI.create(repository())).resolveSibling("."))) {
            return built.filter(file -> file.toString().endsWith(".jar")).findAny().orElseThrow();
        }
    }

    /** The URL for {@code feature:repo-add}. */
    public static synchronized String repository() {
        if (repository == null) {
            Path copy = Folders.temporary("oko-example").resolve("blocklist-app");
            Child.check("cp", "-r", Installation.root().resolve("examples/blocklist-app").toString(), copy.toString());
            ProcessBuilder maven = new ProcessBuilder(System.getProperty("maven.home") + "/bin/mvn", "-B", "-q", "-nsu",
                "-Dmaven.repo.local=" + System.getProperty("oko.repository"), "package").directory(copy.toFile());
            maven.environment().put("JAVA_HOME", System.getProperty("java.home"));
            Child.start(maven).succeed(Duration.ofMinutes(10));
            repository = copy.resolve("target/features.xml").toUri().toString();
        }
        return repository;
    }
}
