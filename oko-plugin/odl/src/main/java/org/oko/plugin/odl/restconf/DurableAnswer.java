package org.oko.plugin.odl.restconf;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import javax.servlet.ServletOutputStream;
import javax.servlet.WriteListener;
import javax.servlet.http.HttpServletResponse;
import javax.servlet.http.HttpServletResponseWrapper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds back a 2xx until the change would survive {@code kill -9}, and answers 500 if that cannot be made sure. */
public final class DurableAnswer extends HttpServletResponseWrapper {
    private static final Logger LOG = LoggerFactory.getLogger(DurableAnswer.class);

    private final HttpServletResponse response;
    private final Supplier<CompletableFuture<Void>> barrier;
    private volatile boolean refused;

    public DurableAnswer(HttpServletResponse response, Supplier<CompletableFuture<Void>> barrier) {
        super(response);
        this.response = response;
        this.barrier = barrier;
    }

    @Override
    public void setStatus(int status) {
        if (refused) {
            return;
        }
        try {
            if (status / 100 == 2) {
                barrier.get().join();
            }
            super.setStatus(status);
        } catch (CompletionException e) {
            refuse(e.getCause());
        }
    }

    @Override
    @SuppressWarnings("deprecation")
    public void setStatus(int status, String reason) {
        setStatus(status);
    }

    /** After a refusal, the body that was meant for the 2xx goes nowhere. */
    @Override
    public ServletOutputStream getOutputStream() throws IOException {
        return !refused ? super.getOutputStream() : new ServletOutputStream() {
            @Override
            public void write(int value) {
                // The answer is complete.
            }

            @Override
            public boolean isReady() {
                return true;
            }

            @Override
            public void setWriteListener(WriteListener listener) {
                throw new IllegalStateException("only blocking writes are supported");
            }
        };
    }

    private void refuse(Throwable cause) {
        LOG.warn("A change was committed, but the write after it was not", cause);
        refused = true;
        try {
            Refusal.refuse(response, SC_INTERNAL_SERVER_ERROR, "operation-failed", cause.getMessage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
