package org.oko.pipeline;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.oko.bpf.Layout;

/**
 * One map of one program instance, on a switch or offline. Keys and values are the bytes that the program sees. A
 * future fails with the reason if the switch refuses, or lacks the {@link Capabilities.Feature} that a call needs.
 */
public interface MapAccess {
    /** The named fields of a key, if the program has type information. */
    Optional<Layout> keyLayout();

    Optional<Layout> valueLayout();

    /** Returns the entries that exist for these keys, in their order. */
    CompletableFuture<List<MapEntry>> lookup(List<byte[]> keys);

    CompletableFuture<Void> update(List<MapEntry> entries);

    /** Keys that are absent are no error. */
    CompletableFuture<Void> delete(List<byte[]> keys);

    /** Hands every entry to the visitor, a part at a time and from one thread at a time. */
    CompletableFuture<Void> dump(Consumer<List<MapEntry>> visitor);

    default CompletableFuture<List<MapEntry>> dump() {
        List<MapEntry> all = new ArrayList<>();
        return dump(all::addAll).thenApply(done -> all);
    }

    /** Returns every entry and removes it, in one step. */
    CompletableFuture<List<MapEntry>> drain();
}
