package org.oko.plugin.northbound.model;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.oko.plugin.api.Rpcs;

/** Waiting for futures, in code that runs on virtual threads. */
public final class Futures {
    private Futures() {
    }

    /** Throws the unchecked exception that the future failed with, not a wrapper of it. */
    public static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted, because the plugin is stopping", e);
        } catch (ExecutionException e) {
            Throwable cause = Rpcs.unwrap(e);
            throw cause instanceof RuntimeException unchecked ? unchecked
                : new IllegalStateException(cause.getMessage(), cause);
        }
    }
}
