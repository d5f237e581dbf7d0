package org.oko.plugin.northbound.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.karaf.shell.api.action.Action;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.support.table.ShellTable;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.northbound.Northbound;
import org.oko.plugin.northbound.library.Library;
import org.oko.plugin.northbound.model.Parameter;

/** What the commands share. They print instead of returning, as {@code bin/client} shows only what is printed. */
public abstract class OkoCommand implements Action {
    @Reference
    Northbound northbound;

    abstract void run() throws IOException;

    @Override
    public final Object execute() throws IOException {
        run();
        return null;
    }

    static void say(String line) {
        System.out.println(line);
    }

    static <T> void table(List<String> headings, Collection<T> items, Function<T, List<?>> cells) {
        ShellTable table = new ShellTable().forceAscii();
        headings.forEach(table::column);
        items.forEach(item -> table.addRow().addContent(cells.apply(item).stream().map(OkoCommand::cell).toArray()));
        table.print(System.out);
    }

    /** A row whose cells may be null. */
    static List<?> row(Object... cells) {
        return Arrays.asList(cells);
    }

    /** Users' text must not steer the terminal. */
    private static String cell(@Nullable Object value) {
        String text = value instanceof Collection<?> several
            ? several.stream().map(String::valueOf).collect(Collectors.joining(", ")) : Objects.toString(value, "");
        return text.replaceAll("\\p{Cc}", " ");
    }

    /** Karaf leaves an option that was not given null. */
    static List<String> orNone(@Nullable List<String> values) {
        return values == null ? List.of() : values;
    }

    static List<Parameter> pairs(@Nullable List<String> given) {
        return orNone(given).stream().map(pair -> {
            String[] parts = pair.split("=", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException("expected NAME=VALUE, not '" + pair + "'");
            }
            return new Parameter(parts[0].strip(), parts[1]);
        }).toList();
    }

    static List<String> pairTexts(List<Parameter> pairs) {
        return pairs.stream().map(pair -> pair.name() + "=" + pair.value()).toList();
    }

    static byte[] read(String file) throws IOException {
        Path path = Path.of(file);
        if (!Files.isRegularFile(path)) {
            throw new IllegalArgumentException("the controller's host has no file " + path.toAbsolutePath()
                + (path.isAbsolute() ? "" : "; give an absolute path"));
        }
        if (Files.size(path) > Library.MAX_ELF_BYTES) {
            throw new IllegalArgumentException(file + " is larger than " + Library.MAX_ELF_BYTES + " bytes");
        }
        return Files.readAllBytes(path);
    }
}
