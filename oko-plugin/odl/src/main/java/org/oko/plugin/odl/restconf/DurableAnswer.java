package org.oko.plugin.odl.restconf;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import javax.servlet.http.HttpServletResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds back a 2xx until the change would survive {@code kill -9}, and answers 500 if that cannot be made sure. */
public final class DurableAnswer extends ReviewedAnswer {
    private static final Logger LOG = LoggerFactory.getLogger(DurableAnswer.class);

    private final Supplier<CompletableFuture<Void>> barrier;

    public DurableAnswer(HttpServletResponse response, Supplier<CompletableFuture<Void>> barrier) {
        super(response);
        this.barrier = barrier;
    }

    @Override
    Optional<Replacement> review(int status) {
        try {
            if (status / 100 == 2) {
                barrier.get().join();
            }
            return Optional.empty();
        } catch (CompletionException e) {
            LOG.warn("A change was committed, but the write after it was not", e.getCause());
            return Optional.of(
                new Replacement(SC_INTERNAL_SERVER_ERROR, "operation-failed", e.getCause().getMessage()));
        }
    }
}
