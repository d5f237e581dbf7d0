package org.oko.tools.run;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Where this copy of Oko keeps its parts: a built source checkout or an unpacked archive. */
public final class Installation {
    private Installation() {
    }

    public static Path root() {
        return Path.of(System.getProperty("oko.root", ".")).toAbsolutePath().normalize();
    }

    /** The Karaf distribution. It is only read; each controller writes to its own state folder. */
    public static Path karafHome() {
        Path packaged = root().resolve("controller");
        return Files.isDirectory(packaged) ? packaged : root().resolve("features/karaf/target/assembly");
    }

    public static Path defaultState() {
        return environment("OKO_STATE").map(Path::of).orElse(root().resolve(".oko")).toAbsolutePath();
    }

    public static String defaultAddress() {
        return environment("OKO_ADDRESS").orElse("127.0.0.1");
    }

    public static Optional<String> environment(String name) {
        return Optional.ofNullable(System.getenv(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    /** The options in {@code OKO_JAVA_OPTS}, which every Java process that Oko starts gets. */
    public static List<String> javaOptions() {
        return environment("OKO_JAVA_OPTS").map(text -> List.of(text.split("\\s+"))).orElse(List.of());
    }

    /** The command line that runs a main class in a new process, with this process's Java and class path. */
    public static List<String> java(String mainClass, String... arguments) {
        var command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC", "-Doko.root=" + root()));
        command.addAll(javaOptions());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass));
        command.addAll(Arrays.asList(arguments));
        return command;
    }

    /** The command line for {@code oko ARGUMENTS} in a new process. */
    public static List<String> oko(String... arguments) {
        return java("org.oko.tools.cli.Main", arguments);
    }
}
