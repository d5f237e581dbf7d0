package org.oko.tools.backup;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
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
import java.util.zip.ZipException;
import org.oko.app.Parcel;
import org.oko.cli.BadInputException;
import org.oko.tools.config.ConfigRpcs;
import org.oko.tools.run.Folders;

/**
 * A backup: a ZIP file with {@code manifest.json}, {@code config.json} in RESTCONF's form, the bulk content that it
 * names under {@code bulk/}, and the node's files under {@code history/}. Opening one checks all of it, so that a
 * damaged file is refused before anything is changed.
 */
public final class Archive implements AutoCloseable {
    /** Format 1 has no bulk content. */
    static final int FORMAT = 2;
    private static final String MANIFEST = "manifest.json";
    private static final String HISTORY = "history/";
    private static final long MAX_BYTES = 64L << 30;
    private static final Pattern PLAIN_PATH = Pattern.compile("(\\w[\\w.+-]*/)*\\w[\\w.+-]*");

    private final Parcel zip;
    private final ObjectNode config;

    private Archive(Parcel zip) throws IOException {
        this.zip = zip;
        int format = zip.json(MANIFEST).path("format").asInt();
        if (format < 1 || format > FORMAT) {
            throw new ZipException("its format is " + format + ", and this release reads formats 1 to " + FORMAT);
        }
        config = zip.json(Parcel.CONFIG);
        long bytes = 0;
        for (String name : Stream.of(HISTORY, Parcel.BULK).map(zip::names).flatMap(List::stream).toList()) {
            if (!PLAIN_PATH.matcher(name).matches()) {
                throw new ZipException("'" + name + "' is not a plain file name");
            }
            bytes += zip.size(name);
            if (bytes > MAX_BYTES) {
                throw new ZipException("it holds more than " + (MAX_BYTES >> 30) + " GiB");
            }
            zip.copy(name, OutputStream.nullOutputStream());
        }
    }

    public static Archive open(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new BadInputException("there is no file " + file);
        }
        Parcel zip = null;
        try {
            zip = new Parcel(file);
            return new Archive(zip);
        } catch (IOException e) {
            if (zip != null) {
                zip.close();
            }
            throw new BadInputException(file + " is not a usable backup: " + e.getMessage());
        }
    }

    /** For config that names no bulk content. */
    public static void write(Path file, ObjectNode config, Path historyFolder, Instant now) throws IOException {
        write(file, out -> out.add(Parcel.CONFIG, config), historyFolder, now);
    }

    /** Writes a backup that only its owner can read. An earlier file of that name stays until the new one is whole. */
    public static void write(Path file, ConfigRpcs.Content config, Path historyFolder, Instant now) throws IOException {
        Path partial = Files.createTempFile(file.toAbsolutePath().resolveSibling("."), ".oko-backup", ".partial");
        Path staged = Files.createTempFile(partial.resolveSibling("."), ".oko-backup", ".staged");
        try {
            try (Parcel.Writer out = new Parcel.Writer(partial)) {
                out.add(MANIFEST,
                    JsonNodeFactory.instance.objectNode().put("format", FORMAT).put("created", now.toString()));
                config.pack(out);
                for (Path stored : Files.isDirectory(historyFolder) ? Folders.files(historyFolder) : List.<Path>of()) {
                    if (copyIfPresent(stored, staged)) {
                        Files.copy(staged, out.begin(HISTORY + historyFolder.relativize(stored)));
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

    /** The top-level containers by their RESTCONF names. */
    public ObjectNode config() {
        return config.deepCopy();
    }

    /** Writes what {@code restore-config} takes. */
    public void packConfig(Parcel.Writer out) throws IOException {
        zip.copyConfig(out);
    }

    /** The folders of history, one for each part that keeps some. */
    public Set<String> historyFolders() {
        return zip.names(HISTORY).stream().map(name -> name.split("/")).filter(path -> path.length > 2)
            .map(path -> path[1]).collect(Collectors.toCollection(TreeSet::new));
    }

    public void extractHistory(String folder, Path target) throws IOException {
        String prefix = HISTORY + folder + "/";
        for (String name : zip.names(prefix)) {
            Path file = target.resolve(name.substring(prefix.length()));
            Folders.createParents(file);
            try (OutputStream out = Files.newOutputStream(file)) {
                zip.copy(name, out);
            }
        }
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
