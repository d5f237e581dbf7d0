package org.oko.plugin.odl.restconf;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import javax.servlet.ServletOutputStream;
import javax.servlet.WriteListener;
import javax.servlet.http.HttpServletResponse;
import javax.servlet.http.HttpServletResponseWrapper;

/** An answer that can be replaced by an error of ours at the moment when its status is known. */
abstract class ReviewedAnswer extends HttpServletResponseWrapper {
    private final HttpServletResponse response;
    private volatile boolean replaced;

    record Replacement(int status, String tag, String message) {
    }

    ReviewedAnswer(HttpServletResponse response) {
        super(response);
        this.response = response;
    }

    abstract Optional<Replacement> review(int status);

    @Override
    public final void setStatus(int status) {
        if (!replaced) {
            review(status).ifPresentOrElse(this::replace, () -> response.setStatus(status));
        }
    }

    @Override
    @SuppressWarnings("deprecation")
    public final void setStatus(int status, String reason) {
        setStatus(status);
    }

    /** The body that was meant for a replaced answer goes nowhere. */
    @Override
    public final ServletOutputStream getOutputStream() throws IOException {
        return !replaced ? super.getOutputStream() : new ServletOutputStream() {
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

    private void replace(Replacement error) {
        replaced = true;
        try {
            Refusal.refuse(response, error.status(), error.tag(), error.message());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
