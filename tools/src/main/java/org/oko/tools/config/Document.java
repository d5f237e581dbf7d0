package org.oko.tools.config;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import org.oko.cli.BadInputException;

/** A file of YAML or JSON, for commands that send one as an RPC's input. */
public final class Document {
    private Document() {
    }

    /** Every value is text, as only the model knows its type. */
    public static JsonNode read(Path file) throws IOException {
        try {
            return ConfigFile.top(file).json();
        } catch (Mistake.Found e) {
            throw new BadInputException(e.getMessage(), e);
        }
    }
}
