package org.oko.plugin.host;

/** A refusal by a {@link FolderForm} that says where the mistake is, so that the user is told its file and line. */
public final class ConfigMistake extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final String pointer;
    private final int line;

    /**
     * @param pointer a JSON pointer from the container, such as {@code /program/0/source}
     * @param line the line in the file that stands there, or 0
     */
    public ConfigMistake(String pointer, int line, String message) {
        super(message);
        this.pointer = pointer;
        this.line = line;
    }

    public String pointer() {
        return pointer;
    }

    public int line() {
        return line;
    }
}
