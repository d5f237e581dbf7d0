package org.oko.antiddos.odl.cli;

import java.io.IOException;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Action;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.support.table.ShellTable;
import org.oko.antiddos.odl.AntiDdosService;
import org.oko.plugin.api.Audit;

/** What the commands share. */
public abstract class DdosCommand implements Action {
    @Reference
    AntiDdosService antiDdos;
    @Reference
    Audit audit;

    abstract void run() throws IOException;

    @Override
    public final Object execute() throws IOException {
        run();
        return null;
    }

    /** Waits, and fails with the cause itself, whose message the console prints. */
    static <T> T await(CompletableFuture<T> result) {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** The headings are separated by commas. */
    static void print(String headings, Stream<Object[]> rows) {
        ShellTable table = new ShellTable().forceAscii();
        Stream.of(headings.split(", ")).forEach(table::column);
        rows.forEach(cells ->
            table.addRow().addContent(Stream.of(cells).map(cell -> Objects.toString(cell, "")).toArray()));
        table.print(System.out);
    }

    static String time(long millis) {
        return millis == 0 ? "" : Instant.ofEpochMilli(millis).toString();
    }
}
