package org.oko.plugin.odl.restconf;

import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import javax.servlet.FilterChain;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import javax.servlet.http.HttpServletResponseWrapper;

/**
 * Makes RPC input that does not fit its YANG a 400 with the cause. OpenDaylight lets the parser's exception escape, and
 * Jersey answers with an empty 500 before it throws that on.
 */
public final class RpcInputErrors {
    private static final int MAX_MESSAGE = 1000;

    private RpcInputErrors() {
    }

    public static void pass(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        HeldFailure held = new HeldFailure(response);
        try {
            chain.doFilter(request, held);
        } catch (ServletException e) {
            String message = String.valueOf(parserFailure(e).orElseThrow(() -> e).getMessage());
            Refusal.refuse(response, HttpServletResponse.SC_BAD_REQUEST, "invalid-value", "The input does not fit the "
                + "RPC: " + message.substring(0, Math.min(message.length(), MAX_MESSAGE)));
            return;
        }
        held.release();
    }

    private static Optional<Throwable> parserFailure(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (Arrays.stream(cause.getStackTrace()).anyMatch(frame -> frame.getClassName().endsWith("InputBody"))) {
                return Optional.of(cause);
            }
        }
        return Optional.empty();
    }

    /** Holds back a 500 from the request's own thread, until it is known why. */
    private static final class HeldFailure extends HttpServletResponseWrapper {
        private final Thread requestThread = Thread.currentThread();
        private boolean holding = true;
        private boolean failed;

        HeldFailure(HttpServletResponse response) {
            super(response);
        }

        @Override
        public void sendError(int status, String message) throws IOException {
            if (status == SC_INTERNAL_SERVER_ERROR && Thread.currentThread().equals(requestThread) && holding) {
                failed = true;
            } else {
                super.sendError(status, message);
            }
        }

        void release() throws IOException {
            holding = false;
            if (failed) {
                sendError(SC_INTERNAL_SERVER_ERROR);
            }
        }
    }
}
