package org.oko.plugin.host;

import java.io.PrintStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.karaf.shell.support.table.ShellTable;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.app.Names;

/** One run of a {@link ConsoleCommand}: what the user gave, as leaves named after the parameters, and what to print. */
public final class Invocation {
    private final App app;
    private final @Nullable String user;
    private final PrintStream out;
    private final Leaves given = new Leaves();

    Invocation(App app, @Nullable String user, PrintStream out) {
        this.app = app;
        this.user = user;
        this.out = out;
    }

    /** A row whose cells may be null. */
    public static List<?> row(@Nullable Object... cells) {
        return Arrays.asList(cells);
    }

    public @Nullable String user() {
        return user;
    }

    public Leaves given() {
        return given;
    }

    /** What was given for a parameter, or null. */
    public @Nullable String text(String leaf) {
        return given.has(leaf) ? given.text(leaf) : null;
    }

    public long number(String leaf, long absent) {
        try {
            return given.has(leaf) ? Long.parseLong(given.text(leaf).strip()) : absent;
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(leaf + ": '" + given.text(leaf) + "' is not a number", e);
        }
    }

    /** Gives a leaf a value, unless that is null. */
    public Invocation set(String leaf, @Nullable Object value) {
        given.with(leaf, value);
        return this;
    }

    /** The leaves as a record. */
    public <I> I input(Class<I> type) {
        return Json.YANG.read(Json.YANG.tree(given), type);
    }

    /** Calls one of the app's RPCs with those leaves that its input has, so that both are checked and refused alike. */
    public Leaves rpc(String name) {
        return app.call(name, given);
    }

    /** Records a change in the user's name. */
    public void audit(String what) {
        app.audit().record(what);
    }

    /** Prints a line, unless it is empty. */
    public void say(String line) {
        if (!line.isEmpty()) {
            out.println(line.stripTrailing());
        }
    }

    /** The headings are separated by commas. */
    public <T> void table(String headings, Collection<T> items, Function<T, List<?>> cells) {
        ShellTable table = new ShellTable().forceAscii();
        Stream.of(headings.split(", ")).forEach(table::column);
        items.forEach(item -> table.addRow().addContent(cells.apply(item).stream().map(Invocation::cell).toArray()));
        table.print(out);
    }

    /** A table of the leaves that the headings name. */
    public void table(String leaves, Collection<?> items) {
        table(leaves, items.stream().map(Leaves::of).toList(),
            item -> Stream.of(leaves.split(", ")).map(item::text).toList());
    }

    /** Users' text must not steer the terminal. The epoch stands for a time that has not come. */
    private static String cell(@Nullable Object value) {
        String text = switch (value) {
            case null -> "";
            case Instant time when time.equals(Instant.EPOCH) -> "";
            case Enum<?> constant -> Names.of(constant);
            case Collection<?> several -> several.stream().map(Invocation::cell).collect(Collectors.joining(", "));
            default -> value.toString();
        };
        return text.replaceAll("\\p{Cc}", " ");
    }
}
