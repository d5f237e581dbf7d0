package org.oko.tools.build;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;

/** {@code oko-controller} and {@code oko-switch}, each with a Java runtime. They share no file. */
public final class DebianPackages {
    /** Bundles come and go at run time, so this is all of Java SE and what OpenDaylight and its operators use. */
    private static final List<String> CONTROLLER_MODULES = List.of("java.se", "jdk.charsets", "jdk.crypto.ec",
        "jdk.httpserver", "jdk.jcmd", "jdk.jfr", "jdk.management", "jdk.management.agent", "jdk.naming.dns",
        "jdk.naming.rmi", "jdk.net", "jdk.random", "jdk.security.auth", "jdk.unsupported", "jdk.xml.dom", "jdk.zipfs");
    /** What the switch needs and does not name: JNA's logging, TLS's curves, and the default random generators. */
    private static final List<String> SWITCH_MODULES = List.of("java.logging", "jdk.crypto.ec", "jdk.random");

    private DebianPackages() {
    }

    /** Whether this machine has Debian's packaging tools. */
    public static boolean possible() {
        return Files.isExecutable(Path.of("/usr/bin/dpkg-shlibdeps"));
    }

    /** The project's version and the time, so that apt takes each new build as an upgrade. */
    public static String defaultVersion() throws IOException {
        return Pattern.compile("<version>(.*?)</version>").matcher(Files.readString(
            Installation.root().resolve("pom.xml"))).results().findFirst().orElseThrow().group(1)
            + ZonedDateTime.now(ZoneOffset.UTC).format(DateTimeFormatter.ofPattern("-yyyyMMdd.HHmmss"));
    }

    public static Path controller(String version, Path folder) throws IOException {
        Map<String, Path> jars = Packages.withCheck(Packages.jars("tools"));
        var tree = new DebianTree("oko-controller", "oko");
        for (var jar : jars.entrySet()) {
            tree.copy(jar.getValue(), "usr/lib/oko/lib/" + jar.getKey());
        }
        for (String name : Packages.SCRIPTS) {
            tree.copy(Installation.root().resolve(name), "usr/lib/oko/" + name);
        }
        for (String name : Manual.paths()) {
            tree.copy(Installation.root().resolve(name), "usr/share/doc/oko-controller/" + name);
        }
        tree.copy(Installation.karafHome(), "usr/lib/oko/controller");
        JavaRuntime.write(CONTROLLER_MODULES, tree.file("usr/lib/oko/runtime"));
        return tree.pack(version, folder);
    }

    public static Path vswitch(String version, Path folder) throws IOException {
        Map<String, Path> jars = Packages.jars("switch");
        var tree = new DebianTree("oko-switch", "oko-switch");
        for (var jar : jars.entrySet()) {
            tree.copy(jar.getValue(), "usr/lib/oko-switch/lib/" + jar.getKey());
            if (jar.getKey().startsWith("jna-")) {
                extract(jar.getValue(), "com/sun/jna/linux-" + System.getProperty("os.arch").replace("amd64", "x86-64"),
                    tree.file("usr/lib/oko-switch/native"));
            }
        }
        // The apps' objects, without the apps, so that --preflight can try them on this kernel.
        for (Path jar : Packages.jars("tools").values()) {
            extract(jar, "bpf", tree.file("usr/lib/oko-switch/programs/bpf"));
        }
        var modules = new ArrayList<>(SWITCH_MODULES);
        modules.addAll(JavaRuntime.modulesOf(jars.entrySet().stream().filter(jar -> jar.getKey().startsWith("oko-"))
            .map(Map.Entry::getValue).toList()));
        JavaRuntime.write(modules, tree.file("usr/lib/oko-switch/runtime"));
        return tree.pack(version, folder);
    }

    /** Copies the files in one folder of a jar, if it has that folder. */
    private static void extract(Path jar, String folder, Path to) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(jar)) {
            Path from = zip.getPath(folder);
            for (Path file : Files.isDirectory(from) ? Folders.files(from) : List.<Path>of()) {
                Path copy = to.resolve(from.relativize(file).toString());
                Folders.createParents(copy);
                Files.copy(file, copy);
            }
        }
    }
}
