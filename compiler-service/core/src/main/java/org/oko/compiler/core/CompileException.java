package org.oko.compiler.core;

import java.util.List;
import java.util.stream.Collectors;

/** No program came out, and why. */
public final class CompileException extends Exception {
    private static final long serialVersionUID = 1L;

    /** Whose fault it is. */
    public enum Reason {
        /** The signature, the C source or a parameter is wrong. */
        INVALID,
        /** The input compiles, but the target must not load it. */
        REFUSED,
        /** The input needs more time, memory or room than it may have. */
        LIMIT,
        /** clang could not be run. */
        UNAVAILABLE
    }

    private final Reason reason;
    private final List<Diagnostic> diagnostics;

    public CompileException(Reason reason, List<Diagnostic> diagnostics) {
        super(diagnostics.stream().map(Diagnostic::toString).collect(Collectors.joining("\n")));
        this.reason = reason;
        this.diagnostics = List.copyOf(diagnostics);
    }

    public CompileException(Reason reason, String message) {
        super(message);
        this.reason = reason;
        this.diagnostics = List.of(Diagnostic.error(message));
    }

    public Reason reason() {
        return reason;
    }

    public List<Diagnostic> diagnostics() {
        return diagnostics;
    }
}
