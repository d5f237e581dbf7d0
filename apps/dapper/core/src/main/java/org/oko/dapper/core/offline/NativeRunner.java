package org.oko.dapper.core.offline;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.pipeline.MapEntry;

/**
 * Runs the program as the machine code that {@link BuildRunner} made of it. HotSpot would need longer to compile the
 * program than this needs for ten million packets. The controller never loads it.
 */
final class NativeRunner implements Runner {
    static final String LIBRARY = "runner-" + System.getProperty("os.arch") + ".so";

    private static final BpfObject OBJECT = DapperProgram.EXTENDED;

    private final long handle;

    /** Holds what only a process that runs the library must do. */
    private static final class Library {
        static final boolean LOADED = load();

        private static boolean load() {
            try (InputStream built = NativeRunner.class.getResourceAsStream(LIBRARY)) {
                if (built == null) {
                    return false;
                }
                Path file = Files.createTempFile("oko-", ".so");
                try {
                    Files.write(file, built.readAllBytes());
                    System.load(file.toAbsolutePath().toString());
                } finally {
                    Files.delete(file);
                }
                return checksum() == checksumOf(OBJECT);
            } catch (IOException | UnsatisfiedLinkError e) {
                return false;
            }
        }
    }

    private NativeRunner(long handle) {
        this.handle = handle;
    }

    /** Empty if the build was for another processor or program, or temporary files cannot be written and run. */
    static Optional<Runner> open() {
        long handle = Library.LOADED ? create(ThreadLocalRandom.current().nextLong()) : 0;
        return handle == 0 ? Optional.empty() : Optional.of(new NativeRunner(handle));
    }

    static long checksumOf(BpfObject object) {
        CRC32 checksum = new CRC32();
        checksum.update(object.elf());
        return checksum.getValue();
    }

    @Override
    public int run(Batch batch, int next, int end) {
        Objects.checkFromToIndex(next, end, batch.count);
        return Objects.checkIndex(execute(handle, batch.headers, batch.offsets, batch.lengths, batch.times, next, end),
            end + 1);
    }

    @Override
    public void put(String map, MapEntry entry) {
        MapDef def = OBJECT.map(map);
        update(handle, OBJECT.mapId(map), def.requireSize("key", entry.key(), def.keySize()),
            def.requireSize("value", entry.value(), def.valueSize()));
    }

    @Override
    public void forEach(String map, Consumer<byte[]> visitor) {
        int id = OBJECT.mapId(map);
        byte[] value = new byte[OBJECT.maps().get(id).valueSize()];
        for (int slot = copyNext(handle, id, 0, value); slot != 0; slot = copyNext(handle, id, slot, value)) {
            visitor.accept(value.clone());
        }
    }

    @Override
    public void drain(String queue, Consumer<byte[]> visitor) {
        forEach(queue, visitor);
        empty(handle, OBJECT.mapId(queue));
    }

    /** Only once, and as the last call. */
    @Override
    public void close() {
        destroy(handle);
    }

    private static native long checksum();

    private static native long create(long secret);

    private static native void destroy(long handle);

    private static native int execute(long handle, byte[] frames, int[] offsets, int[] lengths, long[] times, int next,
        int end);

    private static native void update(long handle, int map, byte[] key, byte[] value);

    private static native int copyNext(long handle, int map, int after, byte[] value);

    private static native void empty(long handle, int queue);
}
