package org.oko.vswitch.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Files of a state directory, which are replaced whole and carry a checksum. A full disk must not stop a mitigation,
 * nor bring back older rules after a crash. So what cannot be written waits under {@code /run}, which lasts as long as
 * the kernel datapath does, and is read from there until it has been written.
 */
public final class StateFiles {
    /** The format's number, and the bytes after the header. */
    public record Content(int format, ByteBuffer bytes) { }

    /** For what the switch keeps until the next boot. */
    public static final Path RUNTIME = Path.of("/run/oko");

    private static final Logger LOG = LoggerFactory.getLogger(StateFiles.class);
    private static final int MAGIC = 0x4f4b5300;
    private static final int HEADER = 8;
    private static final String DRAFT = ".new";

    private final Path directory;
    private final Path spare;
    private final NavigableMap<String, byte[]> owed = new TreeMap<>();
    private long failures;

    /** Each group of files has one instance. Those that waited reach the disk in the order of their names. */
    public StateFiles(Path directory, String group) throws IOException {
        this.directory = directory;
        // A directory that is made anew in the same place is not to inherit the last one's files.
        Path lock = directory.resolve("lock");
        String identity = directory.toRealPath() + " " + (Files.exists(lock) ? Files.getLastModifiedTime(lock) : "");
        spare = RUNTIME.resolve(group + "-" + UUID.nameUUIDFromBytes(identity.getBytes(StandardCharsets.UTF_8)));
        for (String name : list(spare)) {
            owed.put(name, Files.readAllBytes(spare.resolve(name)));
        }
    }

    public Optional<Content> read(String name, int newestFormat) throws IOException {
        Path file = directory.resolve(name);
        if (!owed.containsKey(name) && !Files.exists(file)) {
            return Optional.empty();
        }
        ByteBuffer content = ByteBuffer.wrap(owed.containsKey(name) ? owed.get(name) : Files.readAllBytes(file));
        int format = content.remaining() < HEADER ? 0 : content.getInt() - MAGIC;
        if (format < 1 || format > newestFormat || content.getInt() != checksum(content)) {
            throw new IOException(file + " is damaged or of another version; move it away to start without it");
        }
        return Optional.of(new Content(format, content));
    }

    /** Once one file waits, all later ones do, so that the disk never has a file without those written before it. */
    public void write(String name, int format, byte[] content) {
        byte[] file = ByteBuffer.allocate(HEADER + content.length).putInt(MAGIC + format)
            .putInt(checksum(ByteBuffer.wrap(content))).put(content).array();
        if (owed.isEmpty() && save(name, file)) {
            return;
        }
        owed.put(name, file);
        try {
            Files.createDirectories(RUNTIME);
            Files.createDirectories(spare,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            replace(spare, name, file);
        } catch (IOException e) {
            LOG.debug("Cannot keep {} in {} either: {}", name, spare, e.toString());
            delete(spare.resolve(name));
        }
    }

    /** Tries again to write what waits. */
    public void retry() {
        if (owed.isEmpty()) {
            return;
        }
        while (!owed.isEmpty() && save(owed.firstKey(), owed.firstEntry().getValue())) {
            delete(spare.resolve(owed.pollFirstEntry().getKey()));
        }
        if (owed.isEmpty()) {
            delete(spare);
            LOG.warn("The state is saved in {} again", directory);
        }
    }

    /** Deletes a file, unless the disk's older files may still need it. Returns whether it has gone. */
    public boolean remove(String name) {
        if (owed.remove(name) != null) {
            delete(spare.resolve(name));
        }
        return owed.isEmpty() && delete(directory.resolve(name));
    }

    public List<String> names() {
        return Stream.concat(owed.keySet().stream(), list(directory).stream()).distinct().toList();
    }

    /** Whether a reboot would bring back older files. */
    public boolean hasUnsaved() {
        return !owed.isEmpty();
    }

    public long failures() {
        return failures;
    }

    private boolean save(String name, byte[] file) {
        try {
            replace(directory, name, file);
            return true;
        } catch (IOException e) {
            if (owed.isEmpty() || failures == 0) {
                LOG.error("Cannot save the state, so a reboot would bring back an older one: {}", e.toString());
            }
            failures++;
            return false;
        }
    }

    private static void replace(Path folder, String name, byte[] file) throws IOException {
        Path draft = folder.resolve(name + DRAFT);
        try {
            Files.write(draft, file, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.WRITE, StandardOpenOption.DSYNC);
        } catch (IOException e) {
            if (Files.isRegularFile(draft)) {
                delete(draft);
            }
            throw e;
        }
        Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }

    private static boolean delete(Path file) {
        return file.toFile().delete() || !Files.exists(file);
    }

    private static List<String> list(Path folder) {
        return Stream.ofNullable(folder.toFile().list()).flatMap(Stream::of).filter(name -> !name.endsWith(DRAFT))
            .toList();
    }

    private static int checksum(ByteBuffer content) {
        CRC32 crc = new CRC32();
        crc.update(content.duplicate());
        return (int) crc.getValue();
    }
}
