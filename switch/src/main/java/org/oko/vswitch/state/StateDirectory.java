package org.oko.vswitch.state;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.zip.CRC32;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.In;

/** A directory that one switch at a time owns. Its files are replaced whole and carry a checksum. */
public final class StateDirectory implements AutoCloseable {
    private static final int FORMAT = 0x4f4b5301;
    private static final int HEADER = 8;

    private final Path path;
    private final FileChannel lock;

    /** Creates the directory for its owner alone, if need be. Fails if another switch uses it. */
    public StateDirectory(Path path) throws IOException {
        this.path = path;
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new IOException(path + " is not a directory");
        }
        Files.createDirectories(path,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        lock = FileChannel.open(path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (!acquire(lock)) {
            lock.close();
            throw new IOException("Another switch is running with the state directory " + path);
        }
    }

    private static boolean acquire(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }

    public Path path() {
        return path;
    }

    Optional<In> read(String name) throws IOException {
        Path file = path.resolve(name);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        ByteBuffer content = ByteBuffer.wrap(Files.readAllBytes(file));
        if (content.remaining() < HEADER || content.getInt() != FORMAT || content.getInt() != checksum(content)) {
            throw new IOException(file + " is damaged or of another version; move it away to start without it");
        }
        return Optional.of(new In(content, ErrorCode.MALFORMED));
    }

    void write(String name, byte[] content) throws IOException {
        Path draft = path.resolve(name + ".new");
        ByteBuffer file = ByteBuffer.allocate(HEADER + content.length).putInt(FORMAT)
            .putInt(checksum(ByteBuffer.wrap(content))).put(content);
        Files.write(draft, file.array(), StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING,
            StandardOpenOption.WRITE, StandardOpenOption.DSYNC);
        Files.move(draft, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }

    private static int checksum(ByteBuffer content) {
        CRC32 crc = new CRC32();
        crc.update(content.duplicate());
        return (int) crc.getValue();
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
