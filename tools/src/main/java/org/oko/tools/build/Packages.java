package org.oko.tools.build;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.oko.cli.FailedException;
import org.oko.tools.run.Child;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;

/** The offline archive and the KAR. */
public final class Packages {
    static final List<String> SCRIPTS = List.of("oko", "bootstrap/toolchain.sh");

    private static final String NAME = "oko";
    /** Our bundles, and those that they need and OpenDaylight does not bring. */
    private static final List<String> KAR_FOLDERS =
        List.of("org/oko", "org/apache/commons/commons-compress", "org/tukaani/xz", "com/github/luben/zstd-jni");

    private Packages() {
    }

    /** Writes {@code oko.tar.gz}: controller, sidecar, switch, the {@code oko} script and the manual. */
    public static Path archive(Path folder) throws IOException {
        Path root = Installation.root();
        Map<String, Path> jars = withCheck(jars("lab"));
        Path staging = Folders.temporary("oko-package");
        Path top = staging.resolve(NAME);
        for (String name : Stream.of(SCRIPTS, Manual.paths(), List.of("packaging/systemd")).flatMap(List::stream)
                .toList()) {
            link(root.resolve(name), top.resolve(name));
        }
        link(Installation.karafHome(), top.resolve("controller"));
        for (var jar : jars.entrySet()) {
            link(jar.getValue(), top.resolve("lib").resolve(jar.getKey()));
        }
        Path archive = Files.createDirectories(folder).resolve(NAME + ".tar.gz").toAbsolutePath();
        // Nearly all of it is jars, which harder compression does not shrink.
        Child.check("tar", "--create", "--dereference", "--hard-dereference", "--owner=0", "--group=0",
            "--use-compress-program=gzip -1", "--file", archive.toString(), "--directory", staging.toString(), NAME);
        Folders.delete(staging);
        return archive;
    }

    /** Writes {@code oko.kar}: our bundles and features. Installing it starts none, so that each app is a choice. */
    public static Path kar(Path folder) throws IOException {
        Path repository = Installation.karafHome().resolve("system");
        var manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Karaf-Feature-Start", "false");
        Path kar = Files.createDirectories(folder).resolve(NAME + ".kar").toAbsolutePath();
        try (var out = new JarOutputStream(Files.newOutputStream(kar), manifest)) {
            for (String group : KAR_FOLDERS) {
                for (Path file : Folders.files(repository.resolve(group))) {
                    out.putNextEntry(new JarEntry("repository/" + repository.relativize(file)));
                    Files.copy(file, out);
                }
            }
        }
        return kar;
    }

    /** A module's jar and those that it needs to run, by the names that they have in a package. */
    static Map<String, Path> jars(String module) throws IOException {
        Path target = Installation.root().resolve(module).resolve("target");
        if (!Files.exists(target.resolve("classpath.txt"))) {
            throw new FailedException("packages are made from a built checkout, and " + Installation.root()
                + " is none");
        }
        var jars = new TreeMap<String, Path>();
        jars.put("oko-" + module + ".jar", target.resolve("oko-" + module + ".jar"));
        for (String jar : Files.readString(target.resolve("classpath.txt")).strip().split(File.pathSeparator)) {
            jars.put(jar.substring(jar.lastIndexOf('/') + 1).replaceFirst("^(oko-[a-z0-9-]+?)-\\d.*", "$1.jar"),
                Path.of(jar));
        }
        return jars;
    }

    /** Adds the jars that only {@code oko check} loads, in a folder that is not on the class path. */
    static Map<String, Path> withCheck(Map<String, Path> jars) throws IOException {
        var all = new TreeMap<>(jars);
        jars("check").forEach((name, jar) -> all.putIfAbsent(jars.containsKey(name) ? name : "check/" + name, jar));
        return all;
    }

    private static void link(Path target, Path name) throws IOException {
        Folders.createParents(name);
        Files.createSymbolicLink(name, target);
    }
}
