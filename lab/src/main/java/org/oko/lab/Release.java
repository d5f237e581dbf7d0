package org.oko.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.oko.tools.run.Child;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;

/** A released version, built from this checkout's history by its own {@code oko package}, once. */
public record Release(String commit) {
    public static final Release FIRST = new Release("f93c904");

    private static final Duration BUILD_LIMIT = Duration.ofMinutes(30);

    /** False in a shallow clone, or a copy of the sources without git. */
    public boolean inHistory() {
        return Child.start(git("cat-file", "-e", commit + "^{commit}")).finish(BUILD_LIMIT).ok();
    }

    /** The command line for {@code oko ARGUMENTS} of that version. */
    public List<String> oko(String... arguments) {
        var command = new ArrayList<>(List.of("env", "JAVA_HOME=" + System.getProperty("java.home"),
            Cache.folder("release-" + commit, this::build).resolve("oko/oko").toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    private void build(Path folder) throws IOException {
        Path work = folder.resolve("work");
        Path sources = Files.createDirectories(work.resolve("sources"));
        Child.check(git("archive", "--output=" + work.resolve("sources.tar"), commit));
        Child.check("tar", "xf", work.resolve("sources.tar").toString(), "-C", sources.toString());
        var build = new ProcessBuilder(sources.resolve("oko").toString(), "package", "--out", work.toString());
        build.environment().remove("OKO_NO_BUILD");
        build.environment().merge("MAVEN_OPTS", " -Dmaven.repo.local=" + ownRepository(work), String::concat);
        Child.start(build).succeed(BUILD_LIMIT);
        Child.check("tar", "xzf", work.resolve("oko.tar.gz").toString(), "-C", folder.toString());
        Folders.delete(work);
    }

    /** The release's jars have the coordinates of today's, and must not replace them in the user's repository. */
    private static Path ownRepository(Path work) {
        Path own = work.resolve("repository");
        // Links only save downloads, so it does not matter if they cannot be made.
        Child.start(List.of("cp", "--archive", "--link",
            System.getProperty("localRepository", System.getProperty("user.home") + "/.m2/repository") + "/.",
            own.toString())).finish(BUILD_LIMIT);
        Folders.delete(own.resolve("org/oko"));
        return own;
    }

    private static List<String> git(String... arguments) {
        var command = new ArrayList<>(List.of("git", "-C", Installation.root().toString()));
        command.addAll(List.of(arguments));
        return command;
    }
}
