package org.oko.tools.config;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;

/** Something in a folder that the user must correct. The line is 0 if it is about the whole file. */
record Mistake(String file, int line, String message) implements Serializable {
    /** Ends a command with exit status 2. */
    static final class Found extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final List<Mistake> mistakes;

        Found(List<Mistake> mistakes) {
            super(mistakes.getFirst().toString());
            this.mistakes = List.copyOf(mistakes);
        }

        List<Mistake> mistakes() {
            return mistakes;
        }
    }

    static Found at(Path file, int line, String message) {
        return new Found(List.of(new Mistake(file.toString(), line, message)));
    }

    @Override
    public String toString() {
        return file + (line > 0 ? ":" + line : "") + ": " + message;
    }
}
