package org.oko.compiler.client;

/** No program came back. The message is fit for the user, with file, line and column where they are known. */
public final class CompilerException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean badInput;

    public CompilerException(String message, boolean badInput) {
        super(message);
        this.badInput = badInput;
    }

    /** True if the input is at fault; false if no sidecar could do the work, and a later try may succeed. */
    public boolean badInput() {
        return badInput;
    }
}
