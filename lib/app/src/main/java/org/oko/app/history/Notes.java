package org.oko.app.history;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Small values by name, a JSON file each, that an app can do without: what cannot be read or written is logged and
 * lost. For one thread at a time.
 */
public record Notes<T>(Path folder, Function<byte[], T> reader) {
    private static final Logger LOG = LoggerFactory.getLogger(Notes.class);
    private static final String SUFFIX = ".json";

    public static <T> Notes<T> of(Path folder, Class<T> type) {
        return new Notes<>(folder, bytes -> Json.FIELDS.read(bytes, type));
    }

    /** Each note is a map by names. */
    public static <V> Notes<Map<String, V>> ofMaps(Path folder, Class<V> value) {
        return new Notes<>(folder, bytes -> Json.FIELDS.readMap(bytes, value));
    }

    public List<String> names() {
        return History.namesIn(folder).filter(name -> name.endsWith(SUFFIX))
            .map(name -> name.substring(0, name.length() - SUFFIX.length())).toList();
    }

    public Optional<T> read(String name) {
        Path file = file(name);
        try {
            return Files.exists(file) ? Optional.of(reader.apply(Files.readAllBytes(file))) : Optional.empty();
        } catch (IOException | IllegalArgumentException e) {
            Damage.setAside(file, e);
            return Optional.empty();
        }
    }

    /** Null removes the note. Returns whether the disk took the change. */
    public boolean write(String name, @Nullable T value) {
        try {
            if (value == null) {
                Files.deleteIfExists(file(name));
            } else {
                Path draft = Files.write(Files.createDirectories(folder).resolve("draft"), Json.FIELDS.bytes(value));
                Files.move(draft, file(name), StandardCopyOption.ATOMIC_MOVE);
            }
            return true;
        } catch (IOException e) {
            LOG.warn("{} cannot be written: {}", file(name), e.toString());
            return false;
        }
    }

    private Path file(String name) {
        if (!name.matches("\\w[\\w.-]*")) {
            throw new IllegalArgumentException("'" + name + "' cannot name a file");
        }
        return folder.resolve(name + SUFFIX);
    }
}
