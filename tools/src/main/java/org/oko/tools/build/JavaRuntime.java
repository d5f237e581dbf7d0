package org.oko.tools.build;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.oko.tools.run.Child;

/** Cuts a runtime out of the JDK that runs this process. */
final class JavaRuntime {
    /** The parts of java.desktop that draw or play. They would make a server depend on X11, fonts and ALSA. */
    private static final String DESKTOP_LIBRARIES =
        "regex:.*/lib(awt.*|jawt|fontmanager|freetype|javajpeg|lcms|mlib_image|splashscreen|jsound)\\.so";

    private JavaRuntime() {
    }

    /** The modules that the classes in these jars name. */
    static List<String> modulesOf(List<Path> jars) {
        var arguments = new ArrayList<>(List.of("--print-module-deps", "--ignore-missing-deps"));
        jars.forEach(jar -> arguments.add(jar.toString()));
        return List.of(tool("jdeps", arguments).strip().lines().toList().getLast().split(","));
    }

    static void write(List<String> modules, Path folder) {
        tool("jlink", List.of("--add-modules", String.join(",", modules), "--no-header-files", "--no-man-pages",
            "--exclude-files", DESKTOP_LIBRARIES, "--output", folder.toString()));
        // The archive of the JDK's own classes, for a quicker start.
        Child.check(folder.resolve("bin/java").toString(), "-Xshare:dump");
    }

    private static String tool(String name, List<String> arguments) {
        var command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", name).toString(),
            "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"));
        command.addAll(arguments);
        return Child.start(command).succeed(Duration.ofMinutes(10));
    }
}
