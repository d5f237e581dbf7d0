package org.oko.vswitch.ports;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.vswitch.kernel.sys.Posix;
import org.oko.vswitch.netlink.Device;
import org.oko.vswitch.store.StateFiles;
import org.slf4j.LoggerFactory;

/** Says that a running switch has an interface, for as long as its process lives. */
final class Claim implements AutoCloseable {
    /** Closing any channel to a file would end this process's lock on it. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final @Nullable FileChannel channel;

    private Claim(Path file, @Nullable FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    static Claim on(Device device) throws IOException {
        Path file = StateFiles.RUNTIME.resolve("port-" + Posix.namespace() + "-" + device.index());
        if (HELD.add(file)) {
            Claim claim = new Claim(file, open(file));
            if (claim.channel == null || claim.channel.tryLock() != null) {
                return claim;
            }
            claim.channel.close();
            HELD.remove(file);
        }
        throw new IOException("'" + device.name() + "' is a port of another switch that is running");
    }

    /** A switch that is not run as root goes without. */
    private static @Nullable FileChannel open(Path file) {
        try {
            Files.createDirectories(StateFiles.RUNTIME);
            return FileChannel.open(file, Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (IOException e) {
            return null;
        }
    }

    @Override
    public void close() {
        try (channel) {
            if (channel != null) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Claim.class).debug("Cannot delete {}: {}", file, e.toString());
        } finally {
            HELD.remove(file);
        }
    }
}
