package org.oko.compiler.core;

import java.io.Serializable;

/**
 * One remark about the input.
 *
 * @param file the source file, or empty if the remark is about the whole program
 * @param line from 1, or 0 if unknown
 * @param column from 1, or 0 if unknown
 * @param severity {@code error}, {@code warning} or {@code note}
 */
public record Diagnostic(String file, int line, int column, String severity, String message) implements Serializable {
    public static Diagnostic error(String message) {
        return new Diagnostic("", 0, 0, "error", message);
    }

    public boolean isError() {
        return severity.equals("error");
    }

    @Override
    public String toString() {
        String place = file + (line > 0 ? ":" + line : "") + (line > 0 && column > 0 ? ":" + column : "");
        return (file.isEmpty() ? "" : place + ": ") + severity + ": " + message;
    }
}
