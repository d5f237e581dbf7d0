package org.oko.vswitch.kernel;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.MapDef;
import org.oko.packet.PrefixTable;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.MapHandle.Shape;
import org.oko.vswitch.kernel.sys.Words;

/**
 * A prefix map: two slots for an array of {@link PrefixTree}s, which is never changed once it is in one. The turn says
 * which slot of every such map is searched, and a packet keeps the turn that it first saw. Between changes both slots
 * hold the same array, or none in a new map. The agent reads its own copy of the contents, so none are listed here.
 */
final class KernelPrefixes extends KernelMap {
    static final int SLOTS = 2;
    /** The pages that any array takes. */
    static final long EMPTY_BYTES = 16 << 10;

    private static final int MOST_THREADS = 64;

    private long stepBytes;

    private KernelPrefixes(MapDef def, MapHandle slots) {
        super(def, slots);
    }

    static KernelPrefixes open(MapDef def, Pins pins, String pin) {
        try (MapHandle pattern = array(def, 1)) {
            return new KernelPrefixes(def, pins.map(pin, def.name(), shapeOf(def), pattern.descriptor()));
        }
    }

    /**
     * Changes several maps as one. A write to a map of maps returns only when the programs that were running have
     * ended, which is what tells that no packet has the old turn any more.
     */
    static void replace(Shared shared, Map<KernelPrefixes, PrefixTable> tables) {
        if (tables.isEmpty()) {
            return;
        }
        Map<KernelPrefixes, MapHandle> arrays = new HashMap<>();
        try {
            tables.forEach((map, table) -> {
                arrays.put(map, array(map.def(), PrefixTree.nodes(table)));
                PrefixTree.write(table, arrays.get(map).memory().asIntBuffer());
            });
            int old = shared.marksMemory().getInt(Shared.PREFIX_TURN) & 1;
            fill(old ^ 1, arrays);
            Words.INTS.setVolatile(shared.marksMemory(), Shared.PREFIX_TURN, old ^ 1);
            fill(old ^ 1, Map.ofEntries(arrays.entrySet().iterator().next()));
            fill(old, arrays);
            tables.forEach((map, table) -> map.stepBytes = table.memory());
        } finally {
            arrays.values().forEach(MapHandle::close);
        }
    }

    /** Each write waits for some 20 ms, so they wait together. */
    private static void fill(int slot, Map<KernelPrefixes, MapHandle> arrays) {
        try (ExecutorService writers = Executors.newFixedThreadPool(Math.min(arrays.size(), MOST_THREADS))) {
            List<CompletableFuture<Void>> writes = arrays.entrySet().stream().map(one -> CompletableFuture.runAsync(
                () -> one.getKey().handle().put(MapHandle.ints(slot), MapHandle.ints(one.getValue().descriptor())),
                writers)).toList();
            writes.forEach(CompletableFuture::join);
        } catch (CompletionException e) {
            throw e.getCause() instanceof KernelException refusal ? refusal : e;
        }
    }

    private static MapHandle array(MapDef def, int nodes) {
        return MapHandle.create(def.name(), new Shape(MapHandle.ARRAY, Integer.BYTES, PrefixTree.NODE_BYTES, nodes,
            MapHandle.MAPPABLE | MapHandle.ANY_LENGTH));
    }

    @Override
    long charged() {
        return EMPTY_BYTES + PrefixTree.bytesFor(stepBytes);
    }

    @Override
    public byte @Nullable [] lookup(byte[] key) {
        return null;
    }

    @Override
    public int size() {
        return 0;
    }

    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        return -1;
    }
}
