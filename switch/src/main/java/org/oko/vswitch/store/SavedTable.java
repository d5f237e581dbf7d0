package org.oko.vswitch.store;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;

/** A few names with their values, in one file of a state directory. Without a directory they are only remembered. */
public final class SavedTable {
    private static final int FORMAT = 1;

    private final String name;
    private final @Nullable StateFiles files;
    /** Guarded by this. */
    private Map<String, String> entries = Map.of();

    public SavedTable(@Nullable Path directory, String name) throws IOException {
        this.name = name;
        files = directory == null || !Files.isDirectory(directory) ? null : new StateFiles(directory, name);
        Optional<StateFiles.Content> saved = files == null ? Optional.empty() : files.read(name, FORMAT);
        if (saved.isPresent()) {
            entries = parse(StandardCharsets.UTF_8.decode(saved.get().bytes()).toString());
        }
    }

    /** In the order in which they were given. */
    public synchronized Map<String, String> entries() {
        return new LinkedHashMap<>(entries);
    }

    public synchronized void put(String key, String value) {
        Map<String, String> changed = entries();
        changed.put(key, value);
        replace(changed);
    }

    /** Keys have no white space, and values no line ends. Each call also tries again what a full disk has refused. */
    public synchronized void replace(Map<String, String> wanted) {
        String text = format(wanted);
        if (files != null) {
            files.retry();
            if (!text.equals(format(entries))) {
                files.write(name, FORMAT, text.getBytes(StandardCharsets.UTF_8));
            }
        }
        entries = new LinkedHashMap<>(wanted);
    }

    private static String format(Map<String, String> entries) {
        return entries.entrySet().stream().map(entry -> entry.getKey() + " " + entry.getValue() + "\n")
            .collect(Collectors.joining());
    }

    private static Map<String, String> parse(String text) {
        Map<String, String> entries = new LinkedHashMap<>();
        text.lines().map(line -> line.split(" ", 2)).forEach(parts -> entries.put(parts[0], parts[1]));
        return entries;
    }
}
