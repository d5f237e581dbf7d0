package org.oko.lab.guest;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.oko.cli.FailedException;
import org.oko.lab.Cache;
import org.oko.tools.run.Child;
import org.oko.tools.run.Folders;

/** The stock kernels of Debian 12. The newest package of a series is fetched with apt once, and never installed. */
public enum GuestKernel {
    LINUX_6_1("6.1"),
    LINUX_6_12("6.12");

    /** What a guest may need before it sees its files. */
    private static final List<String> EARLY_DRIVERS =
        List.of("virtio_pci", "9pnet_virtio", "9p", "overlay", "virtio_blk", "ext4", "virtio_net", "e1000e");
    /** Most of the package, which would only slow unpacking and depmod down. */
    private static final List<String> UNUSED = List.of("sound", "drivers/gpu", "drivers/media", "drivers/scsi",
        "drivers/infiniband", "drivers/staging", "drivers/iio", "drivers/usb", "drivers/net/wireless",
        "drivers/net/ethernet/[!i]*", "drivers/ata", "fs/[bcgux]*");
    private static final Duration FETCH_LIMIT = Duration.ofMinutes(10);

    private final String series;

    GuestKernel(String series) {
        this.series = series;
    }

    /** The start of {@code uname -r}, such as 6.12. */
    public String series() {
        return series;
    }

    /** A folder with {@code vmlinux}, {@code lib/modules}, and {@code initrd} without its init. */
    Path folder() {
        return Cache.folder("linux-" + series, this::fetch);
    }

    /** Writes the initial file system. It is not cached, so that it always has this version's init. */
    Path writeInitrd(Path scratch) throws IOException {
        Path image = scratch.resolve("initrd.img");
        script("init", scratch);
        shell(folder().resolve("initrd"), "find . | cpio -o -H newc --quiet > \"$1\"; cd \"$2\"; "
            + "echo init | cpio -o -H newc --quiet >> \"$1\"", image, scratch);
        return image;
    }

    /** Copies one of the guest's scripts into a folder. */
    static void script(String name, Path folder) throws IOException {
        try (InputStream script = Objects.requireNonNull(GuestKernel.class.getResourceAsStream(name))) {
            Files.copy(script, folder.resolve(name));
        }
        Files.setPosixFilePermissions(folder.resolve(name), PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    private void fetch(Path folder) throws IOException {
        String name;
        try {
            name = download(folder);
        } catch (FailedException staleLists) {
            shell(folder, "apt-get -qq update");
            name = download(folder);
        }
        String version = name.substring("linux-image-".length());
        shell(folder, "dpkg-deb --fsys-tarfile *.deb | tar -x \"$@\"; rm *.deb",
            UNUSED.stream().map(part -> "--exclude=*/kernel/" + part).toArray());
        shell(folder, "depmod -b . \"$1\"", version);
        uncompress(folder.resolve("boot/vmlinuz-" + version), folder);
        Path initrd = folder.resolve("initrd");
        for (String empty : List.of("bin", "proc", "sys", "dev", "lower", "rw", "new", "modules")) {
            Files.createDirectories(initrd.resolve(empty));
        }
        shell(initrd, "cp \"$(command -v busybox)\" bin/");
        for (String driver : EARLY_DRIVERS) {
            var needed = new ArrayList<String>();
            for (String line : shell(folder, "modprobe -d . -S \"$1\" --show-depends \"$2\"", version, driver)
                    .lines().filter(line -> line.startsWith("insmod ")).toList()) {
                String file = line.substring("insmod ".length()).strip();
                String module = file.replaceAll(".*/|\\.xz$", "");
                shell(folder, "xz -dcf \"$1\" > \"initrd/modules/$2\"", file, module);
                needed.add(module);
            }
            Files.write(initrd.resolve("modules").resolve(driver), needed);
        }
    }

    private String download(Path folder) {
        String name = shell(folder, "apt-cache search --names-only \"$1\" | cut -d' ' -f1 | sort -V | tail -1",
            "^linux-image-" + series.replace(".", "\\.") + "\\.[0-9]+(-[0-9]+|\\+deb[0-9]+)-amd64$").strip();
        if (name.isEmpty()) {
            throw new FailedException("apt has no Linux " + series + " for amd64; guests need Debian 12's sources");
        }
        shell(folder, "apt-get -qq download \"$1\"", name);
        return name;
    }

    /** An emulated processor takes seconds to unpack the kernel. The offsets are those of the x86 boot protocol. */
    private static void uncompress(Path bzImage, Path folder) throws IOException {
        ByteBuffer image = ByteBuffer.wrap(Files.readAllBytes(bzImage)).order(ByteOrder.LITTLE_ENDIAN);
        int start = ((image.get(0x1f1) & 0xff) + 1) * 512 + image.getInt(0x248);
        // The payload ends with its unpacked size.
        int end = start + image.getInt(0x24c) - Integer.BYTES;
        Files.write(folder.resolve("payload"), Arrays.copyOfRange(image.array(), start, end));
        shell(folder, "\"$1\" -dc < payload > vmlinux; rm payload", image.get(start) == (byte) 0xfd ? "xz" : "zstd");
        Folders.delete(folder.resolve("boot"));
    }

    private static String shell(Path folder, String pipeline, Object... arguments) {
        var command = new ArrayList<>(List.of("bash", "-euo", "pipefail", "-c", pipeline, "bash"));
        Arrays.stream(arguments).map(Object::toString).forEach(command::add);
        return Child.start(new ProcessBuilder(command).directory(folder.toFile())).succeed(FETCH_LIMIT);
    }
}
