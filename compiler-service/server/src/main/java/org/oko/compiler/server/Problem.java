package org.oko.compiler.server;

import java.util.List;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Diagnostic;

/** A request that fails, as RFC 9457 describes it to the client. */
final class Problem extends Exception {
    private static final long serialVersionUID = 1L;

    /** The kinds of failure. The name, in lower case and with hyphens, ends the problem's {@code type}. */
    enum Kind {
        BAD_REQUEST(400, "The request is malformed"),
        UNAUTHORIZED(401, "The token is missing or wrong"),
        NOT_FOUND(404, "There is no such resource"),
        WRONG_METHOD(405, "The resource does not take this method"),
        TOO_LARGE(413, "The request is too large"),
        INVALID(422, "The input does not compile"),
        REFUSED(422, "The verifier refuses the program"),
        LIMIT(422, "The input is beyond a limit"),
        BUSY(429, "The queue is full"),
        INTERNAL(500, "The compiler failed"),
        UNAVAILABLE(503, "The compiler cannot run");

        final int status;
        final String title;

        Kind(int status, String title) {
            this.status = status;
            this.title = title;
        }
    }

    private final Kind kind;
    private final List<Diagnostic> diagnostics;

    Problem(Kind kind, String detail) {
        this(kind, detail, List.of());
    }

    Problem(Kind kind, String detail, List<Diagnostic> diagnostics) {
        super(detail);
        this.kind = kind;
        this.diagnostics = List.copyOf(diagnostics);
    }

    static Problem of(CompileException failure) {
        return new Problem(switch (failure.reason()) {
            case INVALID -> Kind.INVALID;
            case REFUSED -> Kind.REFUSED;
            case LIMIT -> Kind.LIMIT;
            case UNAVAILABLE -> Kind.UNAVAILABLE;
        }, failure.getMessage(), failure.diagnostics());
    }

    Kind kind() {
        return kind;
    }

    List<Diagnostic> diagnostics() {
        return diagnostics;
    }
}
