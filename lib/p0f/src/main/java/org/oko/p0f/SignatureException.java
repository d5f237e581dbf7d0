package org.oko.p0f;

/** Text that is not a signature. */
public final class SignatureException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final String field;
    private final int column;
    private final String problem;

    SignatureException(String field, int column, String problem) {
        super("field " + field + ", column " + column + ": " + problem);
        this.field = field;
        this.column = column;
        this.problem = problem;
    }

    /** The field as p0f's manual names it, such as {@code olayout}. */
    public String field() {
        return field;
    }

    /** From 1, in the text as it was given. */
    public int column() {
        return column;
    }

    /** What was expected and what was found. */
    public String problem() {
        return problem;
    }
}
