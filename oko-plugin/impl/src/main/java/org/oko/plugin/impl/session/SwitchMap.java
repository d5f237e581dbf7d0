package org.oko.plugin.impl.session;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.oko.bpf.Layout;
import org.oko.bpf.MapDef;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.impl.reconcile.MapRef;

/** A map on a switch. Requests leave on the caller's thread, and so keep their order; answers come on another. */
record SwitchMap(MapMessages messages, Supplier<MapRef> current, Executor executor) implements MapAccess {
    @Override
    public Optional<Layout> keyLayout() {
        return layout(MapDef::key);
    }

    @Override
    public Optional<Layout> valueLayout() {
        return layout(MapDef::value);
    }

    @Override
    public CompletableFuture<List<MapEntry>> lookup(List<byte[]> keys) {
        CompletableFuture<List<MapEntry>> answer = collect(map -> messages.lookup(map, keys));
        return messages.profile().has(Feature.MAP_LOOKUP_DELETE) ? answer : answer.thenApply(all -> pick(all, keys));
    }

    @Override
    public CompletableFuture<Void> update(List<MapEntry> entries) {
        return call(map -> messages.update(new Batch(), map, entries), part -> { });
    }

    @Override
    public CompletableFuture<Void> delete(List<byte[]> keys) {
        return call(map -> messages.delete(new Batch(), map, keys), part -> { });
    }

    @Override
    public CompletableFuture<Void> dump(Consumer<List<MapEntry>> visitor) {
        return call(map -> messages.dump(map, false), visitor);
    }

    @Override
    public CompletableFuture<List<MapEntry>> drain() {
        return collect(map -> messages.dump(map, true));
    }

    private CompletableFuture<List<MapEntry>> collect(Function<MapRef, Batch> request) {
        List<MapEntry> all = new ArrayList<>();
        return call(request, all::addAll).thenApply(done -> all);
    }

    private CompletableFuture<Void> call(Function<MapRef, Batch> request, Consumer<List<MapEntry>> visitor) {
        try {
            MapRef map = current.get();
            Channel.Call call = messages.channel().send(request.apply(map));
            return CompletableFuture.runAsync(() -> messages.await(call, map, part -> visitor.accept(part.entries())),
                executor);
        } catch (SwitchException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private Optional<Layout> layout(Function<MapDef, Layout> part) {
        try {
            return Optional.of(part.apply(current.get().def())).filter(Layout::typed);
        } catch (SwitchException e) {
            return Optional.empty();
        }
    }

    private static List<MapEntry> pick(List<MapEntry> all, List<byte[]> keys) {
        Map<ByteBuffer, MapEntry> byKey = new HashMap<>();
        all.forEach(entry -> byKey.put(ByteBuffer.wrap(entry.key()), entry));
        return keys.stream().map(key -> byKey.get(ByteBuffer.wrap(key))).filter(Objects::nonNull).toList();
    }
}
