package org.oko.tools.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.oko.tools.run.Child;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;

/** The files of one Debian package with one service, starting from its folder in {@code packaging/debian}. */
final class DebianTree {
    private static final Duration LIMIT = Duration.ofMinutes(10);

    private final String name;
    private final Path sources;
    private final Path work = Folders.temporary("oko-deb");
    /** Where dpkg-shlibdeps expects a package's files. */
    private final Path tree;

    DebianTree(String name, String command) throws IOException {
        this.name = name;
        Path root = Installation.root();
        sources = root.resolve("packaging/debian").resolve(name);
        tree = work.resolve("debian").resolve(name);
        copy(sources.resolve("launcher"), "usr/bin/" + command);
        copy(sources.resolve("default"), "etc/default/" + name);
        copy(root.resolve("LICENSE"), "usr/share/doc/" + name + "/copyright");
        for (String script : List.of("postinst", "prerm", "postrm")) {
            copy(sources.resolve(script), "DEBIAN/" + script);
        }
        Files.writeString(file("DEBIAN/conffiles"), "/etc/default/" + name + "\n");
        Files.writeString(file("lib/systemd/system/" + name + ".service"),
            Files.readString(root.resolve("packaging/systemd/" + name + ".service"))
                .replace("/opt/oko/oko switch", "/usr/bin/oko-switch").replace("/opt/oko/oko", "/usr/bin/oko"));
    }

    /** A place in the package, whose folder exists. */
    Path file(String path) throws IOException {
        Folders.createParents(tree.resolve(path));
        return tree.resolve(path);
    }

    /** Copies a file or a folder. It keeps the times, by which a controller knows that it was upgraded. */
    void copy(Path from, String path) throws IOException {
        Child.check("cp", "--recursive", "--dereference", "--preserve=timestamps", from.toString(),
            file(path).toString());
    }

    /** Writes {@code NAME.deb} and deletes the tree. */
    Path pack(String version, Path folder) throws IOException {
        Files.writeString(file("DEBIAN/control"),
            Files.readString(sources.resolve("control")).replace("${shlibs:Depends}", sharedLibraries())
                + "Version: " + version + "\nArchitecture: " + run(tree, List.of("dpkg", "--print-architecture"))
                + "Installed-Size: " + run(tree, List.of("du", "-sk", "--apparent-size")).split("\\s")[0] + "\n");
        var checksums = new ArrayList<>(List.of("md5sum"));
        Folders.files(tree).stream().map(file -> tree.relativize(file).toString())
            .filter(file -> !file.startsWith("DEBIAN/") && !file.startsWith("etc/")).forEach(checksums::add);
        Files.writeString(file("DEBIAN/md5sums"), run(tree, checksums));
        run(tree, List.of("chmod", "-R", "u+w,go=rX,g-s", "."));
        Path deb = Files.createDirectories(folder).resolve(name + ".deb").toAbsolutePath();
        run(work, List.of("dpkg-deb", "--root-owner-group", "-Zgzip", "-z1", "--build", tree.toString(),
            deb.toString()));
        Folders.delete(work);
        return deb;
    }

    /** The packages that the runtime links to, which differ from one maker's JDK to the next. */
    private String sharedLibraries() throws IOException {
        Files.writeString(work.resolve("debian/control"), "Source: oko\n");
        var command = new ArrayList<>(List.of("dpkg-shlibdeps", "--warnings=0", "-Tsubstvars"));
        for (Path file : Folders.files(tree)) {
            if (file.toString().endsWith(".so")) {
                command.add("-e" + file);
            }
            if (file.endsWith("libjvm.so")) {
                command.add("-l" + file.resolve("..").normalize());
            }
        }
        run(work, command);
        return Files.readString(work.resolve("substvars")).strip().replace("shlibs:Depends=", "");
    }

    private static String run(Path folder, List<String> command) {
        var builder = new ProcessBuilder(command).directory(folder.toFile());
        return Child.start(builder).succeed(LIMIT);
    }
}
