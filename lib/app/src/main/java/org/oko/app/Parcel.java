package org.oko.app;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Config with the files that belong to it, as a ZIP file: a backup, and what the commands and the controller send each
 * other. Entries are read one at a time, so the whole need not fit in memory.
 */
public final class Parcel implements AutoCloseable {
    public static final String CONFIG = "config.json";
    /** The folder of the bulk content that the config names. */
    public static final String BULK = "bulk/";
    /** The container of {@link #CONFIG} that a restore leaves as it is, unless the parcel has {@link #WITH_USERS}. */
    public static final String USERS = "oko-users:users";
    /** An empty entry. */
    public static final String WITH_USERS = "with-users";
    /** Of one entry that is read into memory. */
    public static final int MAX_ENTRY_BYTES = 256 << 20;

    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
        .streamReadConstraints(StreamReadConstraints.builder().maxStringLength(MAX_ENTRY_BYTES).build()).build())
        .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private final ZipFile zip;

    /** Writes a parcel, which is whole once this is closed. */
    public static final class Writer implements AutoCloseable {
        private final ZipOutputStream out;

        public Writer(Path file) throws IOException {
            out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
            out.setLevel(Deflater.BEST_SPEED);
        }

        public void add(String name, JsonNode json) throws IOException {
            add(name, JSON.writeValueAsBytes(json));
        }

        public void add(String name, byte[] content) throws IOException {
            if (content.length > MAX_ENTRY_BYTES) {
                throw tooLarge(name);
            }
            begin(name).write(content);
        }

        /** Where the entry's content goes until the next one begins. It must not be closed. */
        public OutputStream begin(String name) throws IOException {
            out.putNextEntry(new ZipEntry(name));
            return out;
        }

        @Override
        public void close() throws IOException {
            out.close();
        }
    }

    public Parcel(Path file) throws IOException {
        zip = new ZipFile(file.toFile());
    }

    public List<String> names(String prefix) {
        return zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName)
            .filter(name -> name.startsWith(prefix)).toList();
    }

    public long size(String name) throws IOException {
        return entry(name).getSize();
    }

    public ObjectNode json(String name) throws IOException {
        try {
            if (JSON.readTree(bytes(name)) instanceof ObjectNode object) {
                return object;
            }
            throw new ZipException(name + " is not a JSON object");
        } catch (JsonProcessingException e) {
            throw new IOException(name + " is not JSON", e);
        }
    }

    public byte[] bytes(String name) throws IOException {
        if (size(name) > MAX_ENTRY_BYTES) {
            throw tooLarge(name);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        copy(name, bytes);
        return bytes.toByteArray();
    }

    /** Copies the config and its bulk content into another parcel. */
    public void copyConfig(Writer to) throws IOException {
        copy(CONFIG, to.begin(CONFIG));
        for (String name : names(BULK)) {
            copy(name, to.begin(name));
        }
    }

    /** {@link ZipFile} checks neither an entry's checksum nor its size. */
    public void copy(String name, OutputStream out) throws IOException {
        ZipEntry entry = entry(name);
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            byte[] buffer = new byte[64 << 10];
            long size = 0;
            for (int count = in.read(buffer); count >= 0 && size <= entry.getSize(); count = in.read(buffer)) {
                out.write(buffer, 0, count);
                size += count;
            }
            if (size != entry.getSize() || in.getChecksum().getValue() != entry.getCrc()) {
                throw new ZipException(name + " is damaged");
            }
        }
    }

    private ZipEntry entry(String name) throws ZipException {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null) {
            throw new ZipException(name + " is missing");
        }
        return entry;
    }

    private static ZipException tooLarge(String name) {
        return new ZipException(name + " is larger than " + (MAX_ENTRY_BYTES >> 20) + " MiB");
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
