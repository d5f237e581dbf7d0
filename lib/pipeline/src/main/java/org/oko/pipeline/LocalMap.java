package org.oko.pipeline;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfMap;
import org.oko.bpf.Layout;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;

/** A map in this process, whose futures are complete on return. The definition gives the program's own names. */
record LocalMap(BpfMap map, MapDef def) implements MapAccess {
    private static final int PART = 1024;

    @Override
    public Optional<Layout> keyLayout() {
        return Optional.of(def.key()).filter(Layout::typed);
    }

    @Override
    public Optional<Layout> valueLayout() {
        return Optional.of(def.value()).filter(Layout::typed);
    }

    @Override
    public CompletableFuture<List<MapEntry>> lookup(List<byte[]> keys) {
        return answer(() -> {
            List<MapEntry> found = new ArrayList<>();
            for (byte[] key : keys) {
                byte[] value = readable().lookup(key);
                if (value != null) {
                    found.add(new MapEntry(key, value));
                }
            }
            return found;
        });
    }

    @Override
    public CompletableFuture<Void> update(List<MapEntry> entries) {
        return perform(() -> entries.forEach(this::put));
    }

    void put(MapEntry entry) {
        requireWritable();
        int result = map.update(entry.key(), entry.value());
        if (result != BpfMap.OK) {
            throw refuse(result == BpfMap.FULL ? "is full" : "cannot take the entry " + entry);
        }
    }

    @Override
    public CompletableFuture<Void> delete(List<byte[]> keys) {
        return perform(() -> keys.forEach(key -> {
            requireWritable();
            if (map.delete(key) == BpfMap.UNSUPPORTED) {
                throw refuse("has no entries that can be deleted");
            }
        }));
    }

    @Override
    public CompletableFuture<Void> dump(Consumer<List<MapEntry>> visitor) {
        return perform(() -> {
            requireDumpable();
            BpfMap source = readable();
            int cursor = 0;
            while (cursor >= 0) {
                List<MapEntry> part = new ArrayList<>();
                cursor = source.scan(cursor, PART, (key, value) -> part.add(new MapEntry(key, value)));
                visitor.accept(part);
            }
        });
    }

    @Override
    public CompletableFuture<List<MapEntry>> drain() {
        return answer(() -> read(true));
    }

    List<MapEntry> read(boolean clear) {
        requireDumpable();
        List<MapEntry> entries = new ArrayList<>();
        readable().forEach((key, value) -> entries.add(new MapEntry(key, value)));
        if (clear) {
            readable().clear();
        }
        return entries;
    }

    private BpfMap readable() {
        return def.type() == MapType.PREFIX ? PrefixContents.in(map) : map;
    }

    private void requireWritable() {
        if (def.type() == MapType.PREFIX) {
            throw new BpfException(PrefixContents.whyFixed(def));
        }
    }

    private void requireDumpable() {
        if (!map.dumpable()) {
            throw refuse("cannot be dumped");
        }
    }

    private BpfException refuse(String why) {
        return new BpfException("The " + def.type().label() + " map '" + def.name() + "' " + why);
    }

    private static CompletableFuture<Void> perform(Runnable work) {
        return answer(() -> {
            work.run();
            return null;
        });
    }

    private static <T> CompletableFuture<T> answer(Supplier<T> work) {
        try {
            return CompletableFuture.completedFuture(work.get());
        } catch (BpfException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
