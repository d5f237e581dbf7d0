package org.oko.app;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Waiting for futures, and chaining them. */
public final class Futures {
    private Futures() {
    }

    /** Throws the unchecked exception that the future failed with, not a wrapper of it. */
    public static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted, because the app is stopping", e);
        } catch (ExecutionException e) {
            Throwable cause = cause(e);
            throw cause instanceof RuntimeException unchecked ? unchecked
                : new IllegalStateException(cause.getMessage(), cause);
        }
    }

    /** The exception that a future really failed with. */
    public static Throwable cause(Throwable failure) {
        boolean wrapper = failure instanceof CompletionException || failure instanceof ExecutionException;
        return wrapper && failure.getCause() != null ? cause(failure.getCause()) : failure;
    }

    /** Does something for each of the items, one after the other. */
    public static <T> CompletableFuture<Void> inTurn(List<T> items, Function<T, CompletableFuture<?>> work) {
        CompletableFuture<Void> chain = CompletableFuture.completedFuture(null);
        for (T item : items) {
            chain = chain.thenCompose(done -> work.apply(item)).thenRun(() -> { });
        }
        return chain;
    }
}
