package org.oko.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.UncheckedIOException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --json} option, as a picocli mixin. Results go to standard output, progress to standard error. */
public final class Output {
    /** Loaded on first use, because Jackson takes longer to start than a small command takes to run. */
    private static final class Json {
        static final ObjectMapper MAPPER =
            new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    }

    @Option(names = "--json", description = "Print only JSON on standard output, one object a line.")
    private boolean json;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    public boolean json() {
        return json;
    }

    /** Prints one result: the record or map as JSON with snake_case names under {@code --json}, else the text. */
    public void report(Object value, String text) {
        try {
            line(json ? Json.MAPPER.writeValueAsString(value) : text);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Prints a line for people, such as a heading; nothing under {@code --json}. */
    public void text(String text) {
        if (!json) {
            line(text);
        }
    }

    /** Prints a line as it is. Output is buffered until {@link #flush} or the end of the command. */
    public void line(String text) {
        command.commandLine().getOut().append(text).append('\n');
    }

    public void flush() {
        command.commandLine().getOut().flush();
    }

    public void progress(String text) {
        flush();
        command.commandLine().getErr().println(text);
    }
}
