package org.oko.plugin.api;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.opendaylight.yangtools.binding.DataObject;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.concepts.Registration;

/** The few things that every app does with MD-SAL's datastores. An OSGi service. */
public interface Datastore {
    /**
     * Reports the config at this path, on every node: once at the start, empty if there is none, and after each change.
     * Calls come in order, one at a time.
     */
    <T extends DataObject> Registration listen(DataObjectIdentifier<T> path, Consumer<Optional<T>> listener);

    /**
     * Checks each new config of a top-level container before it is committed. If the check throws an
     * {@link IllegalArgumentException}, nothing changes and RESTCONF answers 400 with its message. The check must be
     * quick and must not read the datastore.
     */
    <T extends DataObject> Registration validate(DataObjectIdentifier<T> path, Consumer<T> check);

    <T extends DataObject> CompletableFuture<Optional<T>> readConfig(DataObjectIdentifier<T> path);

    <T extends DataObject> CompletableFuture<Optional<T>> readState(DataObjectIdentifier<T> path);

    /**
     * Replaces the config at this path by a function of itself; empty deletes it. The function runs again if another
     * writer came first. A refusal by {@link #validate} fails the result with an {@link IllegalArgumentException}.
     */
    <T extends DataObject> CompletableFuture<Void> editConfig(DataObjectIdentifier<T> path,
        UnaryOperator<Optional<T>> edit);

    /**
     * As {@link #editConfig}, but writes only the leaves and list entries that differ, which keeps a small change to
     * large config small. The function runs again only if another writer changed one of those.
     */
    <T extends DataObject> CompletableFuture<Void> patchConfig(DataObjectIdentifier<T> path,
        UnaryOperator<Optional<T>> edit);

    /**
     * Completes once every change of config that was confirmed before this call would survive {@code kill -9}, and
     * fails if that cannot be made sure. {@link #editConfig} and {@link #patchConfig} wait for it themselves.
     */
    CompletableFuture<Void> barrier();

    /** Writes operational state soon, with any missing parents. Of several writes to one path the last wins. */
    <T extends DataObject> void putState(DataObjectIdentifier<T> path, T state);

    /** As {@link #putState}, but keeps what is there, such as the entries of other nodes. */
    <T extends DataObject> void mergeState(DataObjectIdentifier<T> path, T state);

    /** Deletes operational state soon, in order with {@link #putState}. */
    void deleteState(DataObjectIdentifier<?> path);
}
