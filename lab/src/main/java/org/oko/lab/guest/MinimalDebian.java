package org.oko.lab.guest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.oko.lab.Cache;
import org.oko.tools.run.Child;

/** A minimal Debian 12 with systemd and without Java, as a disk image or a folder. */
public final class MinimalDebian {
    private static final Duration BUILD_LIMIT = Duration.ofMinutes(20);
    private static final String PACKAGES = "systemd-sysv,udev,kmod,iproute2,procps";
    private static final String SHELL_UNIT = """
        [Unit]
        Description=Commands from the lab
        After=multi-user.target

        [Service]
        ExecStart=/lab/shell
        """;

    private MinimalDebian() {
    }

    /** Writes a fresh disk image. */
    static void copyDisk(Path file) {
        Child.check("cp", "--sparse=always", cached().resolve("disk.img").toString(), file.toString());
    }

    /** Writes a fresh root folder, for what is too slow to run in a guest. */
    public static void copyRoot(Path folder) {
        Child.check("cp", "--archive", cached().resolve("root").toString(), folder.toString());
    }

    /** The command line that runs a command in such a root, with nothing of this machine's environment. */
    public static List<String> chroot(Path root, String... words) {
        var command = new ArrayList<>(List.of("unshare", "--mount", "sh", "-ec",
            "mount -t proc proc \"$0/proc\"; mount -t sysfs -o ro sys \"$0/sys\"; exec chroot \"$0\" \"$@\"",
            root.toString(), "env", "-i", "PATH=/usr/sbin:/usr/bin", "HOME=/root"));
        command.addAll(List.of(words));
        return command;
    }

    private static Path cached() {
        return Cache.folder("debian-12-%08x".formatted((PACKAGES + SHELL_UNIT).hashCode()), MinimalDebian::build);
    }

    private static void build(Path folder) throws IOException {
        Path root = folder.resolve("root");
        Child.start(List.of("unshare", "--mount", "mmdebstrap", "--quiet", "--variant=apt", "--architectures=amd64",
            "--include=" + PACKAGES, "bookworm", root.toString())).succeed(BUILD_LIMIT);
        Path units = root.resolve("etc/systemd/system");
        Files.writeString(units.resolve("lab-shell.service"), SHELL_UNIT);
        Files.createSymbolicLink(Files.createDirectories(units.resolve("graphical.target.wants"))
            .resolve("lab-shell.service"), Path.of("../lab-shell.service"));
        Files.writeString(root.resolve("etc/hostname"), "guest\n");
        Files.writeString(root.resolve("etc/hosts"), "127.0.0.1 localhost guest\n");
        Files.writeString(root.resolve("etc/resolv.conf"), "");
        Child.start(List.of("mke2fs", "-q", "-t", "ext4", "-d", root.toString(), folder.resolve("disk.img").toString(),
            "4G")).succeed(BUILD_LIMIT);
    }
}
