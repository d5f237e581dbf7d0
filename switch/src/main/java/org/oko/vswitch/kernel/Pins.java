package org.oko.vswitch.kernel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfObject;
import org.oko.vswitch.kernel.sys.Handle;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.Posix;

/** The objects that outlive the agent, as files in the BPF file system. Without a state directory there are none. */
final class Pins {
    static final Path FILE_SYSTEM = Path.of("/sys/fs/bpf");

    private final @Nullable Path directory;
    private final Set<String> claimed = ConcurrentHashMap.newKeySet();

    Pins(@Nullable Path state) {
        directory = state == null ? null : directoryOf(state);
    }

    /** Named after the state directory, by whichever path that is reached. */
    static Path directoryOf(Path state) {
        try {
            String path = state.toFile().getCanonicalPath();
            return FILE_SYSTEM.resolve("oko-" + BpfObject.hash(path.getBytes(StandardCharsets.UTF_8)).substring(0, 16));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void create() throws IOException {
        if (directory != null) {
            Posix.ensureBpfMounted(FILE_SYSTEM);
            Files.createDirectories(directory);
        }
    }

    Optional<Path> find(String name) {
        return Optional.ofNullable(directory).map(folder -> folder.resolve(name)).filter(Files::exists);
    }

    List<String> names() {
        String[] names = directory == null ? null : directory.toFile().list();
        return names == null ? List.of() : List.of(names);
    }

    /** The pinned map of this name if it has this shape, and otherwise a new one that is pinned in its place. */
    MapHandle map(String name, String label, MapHandle.Shape shape) {
        return map(name, label, shape, 0);
    }

    /** The same for a map of maps that are like the one with the given descriptor. */
    MapHandle map(String name, String label, MapHandle.Shape shape, int inner) {
        Optional<MapHandle> old = find(name).map(MapHandle::open);
        if (old.isPresent() && old.get().shape().equals(shape)) {
            claimed.add(name);
            return old.get();
        }
        old.ifPresent(MapHandle::close);
        MapHandle map = MapHandle.create(label, shape, inner);
        put(name, map);
        return map;
    }

    void put(String name, Handle handle) {
        remove(name);
        claimed.add(name);
        if (directory != null) {
            handle.pin(directory.resolve(name));
        }
    }

    void claim(String name) {
        claimed.add(name);
    }

    List<String> unclaimed() {
        return names().stream().filter(name -> !claimed.contains(name)).toList();
    }

    void remove(String name) {
        claimed.remove(name);
        find(name).ifPresent(Pins::delete);
    }

    void removeAll() {
        names().forEach(this::remove);
        if (directory != null) {
            delete(directory);
        }
    }

    private static void delete(Path path) {
        try {
            Files.deleteIfExists(path);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
