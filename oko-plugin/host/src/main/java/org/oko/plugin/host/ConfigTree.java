package org.oko.plugin.host;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.MoreExecutors;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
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
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.common.api.OptimisticLockFailedException;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadWriteTransaction;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.model.api.DataNodeContainer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A part of the config as a value. Reading and editing block. What refuses to be read, by an
 * {@link IllegalArgumentException}, is refused before it is committed, and RESTCONF answers 400 with that message.
 */
public final class ConfigTree<T> {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigTree.class);
    private static final LogicalDatastoreType CONFIG = LogicalDatastoreType.CONFIGURATION;
    private static final int ATTEMPTS = 30;
    private static final int ATTEMPTS_SOON = 10;

    private final App app;
    private final List<Object> steps;
    private final Set<String> only;
    private final Function<JsonNode, T> reader;
    private final Lock editing = new ReentrantLock(true);
    private volatile CompletableFuture<Void> lastWrite = CompletableFuture.completedFuture(null);
    /** The check, the listener and the next query mostly read the very same tree. */
    private volatile @Nullable Read<T> lastRead;

    private record Read<T>(NormalizedNode node, T value) {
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
        try (var transaction = app.mdsal().broker().newReadOnlyTransaction()) {
            return value(Futures.await(transaction.read(CONFIG, app.model().find(steps).path())).orElse(null));
        }
    }

    /** Checks each change, and reports the config on the app's thread: at the start, and after each change. */
    public void follow(Consumer<Optional<T>> listener) {
        follow((before, after) -> { }, listener);
    }

    /** With a further check of each change, which must be quick and must not read the datastore. */
    public void follow(BiConsumer<Supplier<Optional<T>>, T> check, Consumer<Optional<T>> listener) {
        if (steps.size() > 1) {
            throw new IllegalStateException("only a top-level container can be followed");
        }
        YangInstanceIdentifier path = YangInstanceIdentifier.of(app.model().name(steps.getFirst().toString()));
        app.own(TreeEvents.check(app.mdsal().broker(), path,
            (before, after) -> check.accept(() -> value(before), value(after).orElseThrow())));
        Executor inOrder = MoreExecutors.newSequentialExecutor(app.workers());
        app.own(TreeEvents.watch(app.mdsal().broker(), CONFIG, path, node -> inOrder.execute(() -> {
            try {
                Optional<T> config = value(node);
                app.thread().execute(() -> listener.accept(config));
            } catch (IllegalArgumentException e) {
                // It was written while nobody was there to check it.
                LOG.error("The stored config of {} is invalid, so no switch is changed: {}", app.name(),
                    e.getMessage());
            }
        })));
    }

    /** Commits the edits together, durably. The function runs again if another writer came first. */
    public void edit(Function<Optional<T>, List<Edit>> edits) {
        commit(transaction -> edits.apply(
            value(Futures.await(transaction.read(CONFIG, app.model().find(steps).path())).orElse(null))));
    }

    /** As {@link #edit}, for edits that do not depend on what is there. */
    public void write(Edit... edits) {
        commit(transaction -> List.of(edits));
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
        }, CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS));
    }

    private void commit(Function<DOMDataTreeReadWriteTransaction, List<Edit>> edits) {
        editing.lock();
        try {
            for (int attempt = 1; !tryCommit(edits); attempt++) {
                if (attempt == ATTEMPTS) {
                    throw new IllegalStateException("the config is changing too fast: try again");
                }
            }
        } finally {
            editing.unlock();
        }
        Futures.await(app.mdsal().barrier().get());
    }

    private boolean tryCommit(Function<DOMDataTreeReadWriteTransaction, List<Edit>> edits) {
        var transaction = app.mdsal().broker().newReadWriteTransaction();
        try {
            edits.apply(transaction).forEach(edit -> apply(transaction, edit));
        } catch (RuntimeException e) {
            transaction.cancel();
            throw e;
        }
        try {
            Futures.await(transaction.commit());
            return true;
        } catch (IllegalStateException e) {
            if (e.getCause() instanceof OptimisticLockFailedException) {
                return false;
            }
            throw TreeEvents.explain(e);
        }
    }

    private void apply(DOMDataTreeReadWriteTransaction transaction, Edit edit) {
        YangModel.Place place = app.model().find(below(edit.path()));
        Object value = edit.value();
        if (value != null) {
            // Lists and their containers vanish while they are empty, and a put needs its parents.
            place.parents().forEach((path, empty) -> transaction.merge(CONFIG, path, empty));
            transaction.put(CONFIG, place.path(), YangWriter.CONFIG.node(place.schema(), Json.YANG.tree(value)));
        } else if (Futures.await(transaction.exists(CONFIG, place.path()))) {
            transaction.delete(CONFIG, place.path());
        }
    }

    private List<Object> below(List<Object> path) {
        return Stream.concat(steps.stream(), path.stream()).toList();
    }

    private Optional<T> value(@Nullable NormalizedNode node) {
        if (node == null) {
            return Optional.empty();
        }
        Read<T> known = lastRead;
        if (known == null || known.node != node) {
            known = new Read<>(node, reader.apply(app.model().toJson((DataContainerNode) node,
                (DataNodeContainer) app.model().find(steps).schema(), only)));
            lastRead = known;
        }
        return Optional.of(known.value);
    }
}
