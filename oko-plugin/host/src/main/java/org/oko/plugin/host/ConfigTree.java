package org.oko.plugin.host;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.MoreExecutors;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.plugin.host.store.ConfigTransaction;
import org.oko.plugin.host.store.ConfigView;
import org.oko.plugin.odl.mdsal.Trees;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.model.api.DataNodeContainer;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A part of the config as a value. Reading and editing block. What refuses to be read, by an
 * {@link IllegalArgumentException}, is refused before it is committed, and RESTCONF answers 400 with that message.
 * Where the model uses {@code oko-bulk:large}, an edit may be of any size.
 */
public final class ConfigTree<T> {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigTree.class);
    private static final int ATTEMPTS_SOON = 10;
    private static final Duration PAUSE = Duration.ofSeconds(2);

    private final App app;
    private final List<Object> steps;
    private final Set<String> only;
    private final Function<JsonNode, T> reader;
    private final Lock editing = new ReentrantLock(true);
    private volatile CompletableFuture<Void> lastWrite = CompletableFuture.completedFuture(null);
    /** Checks, the listener and queries mostly read one of two trees: the one in force, and the one that comes next. */
    private final AtomicReference<List<Read<T>>> lastRead = new AtomicReference<>(List.of());

    private record Read<T>(NormalizedNode stored, NormalizedNode whole, T value) {
    }

    ConfigTree(App app, List<Object> steps, Set<String> only, Function<JsonNode, T> reader) {
        this.app = app;
        this.steps = steps;
        this.only = only;
        this.reader = reader;
    }

    /** The same part, read further by a function that may refuse it. */
    public <R> ConfigTree<R> map(Function<T, R> convert) {
        return new ConfigTree<>(app, steps, only, reader.andThen(convert));
    }

    /** A container or list entry below this one, by a path as in an {@link Edit}. */
    public <P> ConfigTree<P> at(Class<P> type, Object... path) {
        return new ConfigTree<>(app, below(List.of(path)), Set.of(), json -> Json.YANG.read(json, type));
    }

    /** From the datastore, since a listener may lag behind a write that the caller has just made. */
    public Optional<T> read() {
        return app.storage().read(this::read);
    }

    /** Checks each change, and reports the config on the app's thread: at the start, and after each change. */
    public void follow(Consumer<Optional<T>> listener) {
        follow((before, after) -> { }, listener);
    }

    /** With a further check of each change. It may be slow, but must judge by these two values alone. */
    public void follow(BiConsumer<Supplier<Optional<T>>, T> check, Consumer<Optional<T>> listener) {
        if (steps.size() > 1) {
            throw new IllegalStateException("only a top-level container can be followed");
        }
        QName container = app.model().name(steps.getFirst().toString());
        app.own(app.storage().addCheck(container, (before, after) -> {
            if (before == null || !standForTheSame(before, after)) {
                T next = value(after).orElseThrow();
                check.accept(() -> value(before), next);
            }
        }));
        Executor inOrder = MoreExecutors.newSequentialExecutor(app.workers());
        AtomicReference<@Nullable NormalizedNode> latest = new AtomicReference<>();
        app.own(TreeEvents.watch(app.mdsal().broker(), LogicalDatastoreType.CONFIGURATION,
            YangInstanceIdentifier.of(container), node -> {
                latest.set(node);
                inOrder.execute(() -> report(node, latest, inOrder, listener));
            }));
    }

    private void report(@Nullable NormalizedNode node, AtomicReference<@Nullable NormalizedNode> latest,
            Executor inOrder, Consumer<Optional<T>> listener) {
        if (latest.get() != node) {
            return;
        }
        try {
            Optional<T> config = value(node);
            app.thread().execute(() -> listener.accept(config));
        } catch (IllegalArgumentException e) {
            // It was written while nobody was there to check it.
            LOG.error("The stored config of {} is invalid, so no switch is changed: {}", app.name(), e.getMessage());
        } catch (IllegalStateException e) {
            LOG.warn("The config of {} cannot be read for now: {}", app.name(), e.getMessage());
            CompletableFuture.delayedExecutor(PAUSE.toMillis(), TimeUnit.MILLISECONDS, inOrder)
                .execute(() -> report(node, latest, inOrder, listener));
        }
    }

    /** Commits the edits together, durably. The function runs again if another writer came first. */
    public void edit(Function<Optional<T>, List<Edit>> edits) {
        commit(change -> edits.apply(change.read(this)));
    }

    /** As {@link #edit}, for edits that do not depend on what is there. */
    public void write(Edit... edits) {
        commit(change -> List.of(edits));
    }

    /**
     * As {@link #write}, for a thread that must not wait. Such writes keep their order, and each is tried for long
     * enough to outlast the election of a new leader.
     */
    public synchronized void writeSoon(Edit edit) {
        lastWrite = lastWrite.exceptionally(earlier -> null).thenCompose(done -> attempt(edit, ATTEMPTS_SOON));
    }

    /** Waits for the latest {@link #writeSoon}, and throws if it was given up. */
    public void awaitWritten() {
        Futures.await(lastWrite);
    }

    private CompletableFuture<Void> attempt(Edit edit, int attempts) {
        return CompletableFuture.runAsync(() -> write(edit), app.workers()).exceptionallyComposeAsync(failure -> {
            if (attempts > 1) {
                return attempt(edit, attempts - 1);
            }
            LOG.warn("The change to {} was not stored, and holds on this node only", below(edit.path()), failure);
            return CompletableFuture.failedFuture(failure);
        }, CompletableFuture.delayedExecutor(PAUSE.toMillis(), TimeUnit.MILLISECONDS));
    }

    private void commit(Function<ConfigChange, List<Edit>> edits) {
        editing.lock();
        try {
            app.change(change -> {
                change.write(this, edits.apply(change));
                return change;
            });
        } finally {
            editing.unlock();
        }
    }

    Optional<T> read(ConfigView view) {
        return value(view.find(top(), app.model().find(steps).path()));
    }

    void write(ConfigTransaction transaction, Edit edit) {
        YangModel.Place place = app.model().find(below(edit.path()));
        Object value = edit.value();
        transaction.edit(top(), place.path(), place.parents(),
            value == null ? null : YangWriter.CONFIG.node(place.schema(), Json.YANG.tree(value)));
    }

    private DataSchemaNode top() {
        return app.model().find(steps.subList(0, 1)).schema();
    }

    private List<Object> below(List<Object> path) {
        return Stream.concat(steps.stream(), path.stream()).toList();
    }

    /** True of a change elsewhere in the container, and of one that only moves nodes out of the bulk store. */
    private boolean standForTheSame(NormalizedNode before, NormalizedNode after) {
        DataContainerNode next = whole(after);
        try {
            return Trees.same(whole(before), next);
        } catch (IllegalArgumentException e) {
            // What was stored unchecked must not stand in the way of its own repair.
            return false;
        }
    }

    private DataContainerNode whole(NormalizedNode stored) {
        return app.storage().expand(app.model().find(steps).schema(), (DataContainerNode) stored, only);
    }

    private Optional<T> value(@Nullable NormalizedNode stored) {
        if (stored == null) {
            return Optional.empty();
        }
        List<Read<T>> known = lastRead.get();
        Optional<T> unchanged = known.stream().filter(read -> read.stored == stored).map(Read::value).findAny();
        if (unchanged.isPresent()) {
            return unchanged;
        }
        DataContainerNode whole = whole(stored);
        T value = known.stream().filter(read -> Trees.same(read.whole, whole)).map(Read::value).findAny()
            .orElseGet(() ->
                reader.apply(app.model().toJson(whole, (DataNodeContainer) app.model().find(steps).schema(), only)));
        lastRead.updateAndGet(reads -> Stream.concat(Stream.of(new Read<>(stored, whole, value)),
            reads.stream().filter(read -> read.value != value)).limit(2).toList());
        return Optional.of(value);
    }
}
