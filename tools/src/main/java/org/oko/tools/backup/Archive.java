package org.oko.tools.backup;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.oko.cli.BadInputException;
import org.oko.tools.run.Folders;

/**
 * A backup: a ZIP file with {@code manifest.json}, {@code config.json} as RESTCONF gives it, and the node's files under
 * {@code history/}. Opening one checks all of it, so that a damaged file is refused before anything is changed.
 */
public final class Archive implements AutoCloseable {
    static final int FORMAT = 1;
    private static final String MANIFEST = "manifest.json";
    private static final String CONFIG = "config.json";
    private static final String HISTORY = "history/";
    private static final int MAX_JSON_BYTES = 128 << 20;
    private static final long MAX_HISTORY_BYTES = 64L << 30;
    private static final Pattern PLAIN_PATH = Pattern.compile("(\\w[\\w.+-]*/)*\\w[\\w.+-]*");
    private static final ObjectMapper JSON = new ObjectMapper();

    private final ZipFile zip;
    private final ObjectNode config;

    private Archive(ZipFile zip) throws IOException {
        this.zip = zip;
        int format = json(MANIFEST).path("format").asInt();
        if (format != FORMAT) {
            throw new ZipException("its format is " + format + ", and this release reads format " + FORMAT);
        }
        config = json(CONFIG);
        if (history().mapToLong(ZipEntry::getSize).sum() > MAX_HISTORY_BYTES) {
            throw new ZipException("its history is larger than " + (MAX_HISTORY_BYTES >> 30) + " GiB");
        }
        for (ZipEntry entry : history().toList()) {
            if (!PLAIN_PATH.matcher(entry.getName()).matches()) {
                throw new ZipException("'" + entry.getName() + "' is not a plain file name");
            }
            copy(entry, OutputStream.nullOutputStream());
        }
    }

    public static Archive open(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new BadInputException("there is no file " + file);
        }
        ZipFile zip = null;
        try {
            zip = new ZipFile(file.toFile());
            return new Archive(zip);
        } catch (IOException e) {
            if (zip != null) {
                zip.close();
            }
            throw new BadInputException(file + " is not a usable backup: " + e.getMessage());
        }
    }

    /** Writes a backup that only its owner can read. An earlier file of that name stays until the new one is whole. */
    public static void write(Path file, ObjectNode config, Path historyFolder, Instant now) throws IOException {
        Path partial = Files.createTempFile(file.toAbsolutePath().resolveSibling("."), ".oko-backup", ".partial");
        Path staged = Files.createTempFile(partial.resolveSibling("."), ".oko-backup", ".staged");
        try {
            try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(partial))) {
                put(out, MANIFEST, JSON.createObjectNode().put("format", FORMAT).put("created", now.toString()));
                put(out, CONFIG, config);
                for (Path stored : Files.isDirectory(historyFolder) ? Folders.files(historyFolder) : List.<Path>of()) {
                    if (copyIfPresent(stored, staged)) {
                        out.putNextEntry(new ZipEntry(HISTORY + historyFolder.relativize(stored)));
                        Files.copy(staged, out);
                    }
                }
            }
            try (FileChannel written = FileChannel.open(partial, StandardOpenOption.WRITE)) {
                written.force(true);
            }
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
            Files.deleteIfExists(staged);
        }
    }

    /**
     * The apps' databases append, and reuse no space for 45 seconds, so a copy made within that time opens as it would
     * after a crash. Compressing is slower than that, and so comes afterwards.
     */
    private static boolean copyIfPresent(Path live, Path copy) throws IOException {
        try (OutputStream out = Files.newOutputStream(copy)) {
            Files.copy(live, out);
            return true;
        } catch (NoSuchFileException expired) {
            return false;
        }
    }

    private static void put(ZipOutputStream out, String name, JsonNode json) throws IOException {
        out.putNextEntry(new ZipEntry(name));
        out.write(JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(json));
    }

    /** The top-level containers by their RESTCONF names. */
    public ObjectNode config() {
        return config.deepCopy();
    }

    /** The folders of history, one for each part that keeps some. */
    public Set<String> historyFolders() {
        return history().map(entry -> entry.getName().split("/")).filter(path -> path.length > 2).map(path -> path[1])
            .collect(Collectors.toCollection(TreeSet::new));
    }

    public void extractHistory(String folder, Path target) throws IOException {
        String prefix = HISTORY + folder + "/";
        for (ZipEntry entry : history().filter(stored -> stored.getName().startsWith(prefix)).toList()) {
            Path file = target.resolve(entry.getName().substring(prefix.length()));
            Folders.createParents(file);
            try (OutputStream out = Files.newOutputStream(file)) {
                copy(entry, out);
            }
        }
    }

    private Stream<ZipEntry> history() {
        return zip.stream().map(ZipEntry.class::cast)
            .filter(entry -> !entry.isDirectory() && entry.getName().startsWith(HISTORY));
    }

    private ObjectNode json(String name) throws IOException {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null || entry.getSize() > MAX_JSON_BYTES) {
            throw new ZipException(name + " is missing or larger than " + (MAX_JSON_BYTES >> 20) + " MiB");
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        copy(entry, bytes);
        if (JSON.readTree(bytes.toByteArray()) instanceof ObjectNode object) {
            return object;
        }
        throw new ZipException(name + " is not a JSON object");
    }

    /** {@link ZipFile} checks neither an entry's checksum nor its size. */
    private void copy(ZipEntry entry, OutputStream out) throws IOException {
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            byte[] buffer = new byte[64 << 10];
            long size = 0;
            for (int count = in.read(buffer); count >= 0 && size <= entry.getSize(); count = in.read(buffer)) {
                out.write(buffer, 0, count);
                size += count;
            }
            if (size != entry.getSize() || in.getChecksum().getValue() != entry.getCrc()) {
                throw new ZipException(entry.getName() + " is damaged");
            }
        }
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
