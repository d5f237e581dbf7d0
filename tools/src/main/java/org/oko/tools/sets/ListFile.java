package org.oko.tools.sets;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.oko.cli.BadInputException;
import org.oko.packet.list.Columns;
import picocli.CommandLine.Option;

/** The options that say how a list is read, as a picocli mixin. */
final class ListFile {
    @Option(names = "--column", paramLabel = "N", description = "The column of a table with the addresses, from 1.")
    private int column;

    @Option(names = "--last-column", paramLabel = "N", description = "The column with the end of each range.")
    private int lastColumn;

    Columns columns() {
        try {
            return new Columns(column, lastColumn);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(e.getMessage(), e);
        }
    }

    static InputStream open(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new BadInputException(file + " is a folder");
        }
        return file.toString().equals("-") ? System.in : Files.newInputStream(file);
    }
}
