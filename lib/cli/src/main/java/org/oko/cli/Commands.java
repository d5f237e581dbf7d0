package org.oko.cli;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine;

/** Runs a picocli command, and turns its failures into a message and an exit status. */
public final class Commands {
    private Commands() {
    }

    /** Buffered, because some commands print a line for each frame of a capture. */
    public static PrintWriter standardOutput() {
        return new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8)));
    }

    public static PrintWriter standardError() {
        return new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    }

    /** Returns the command's own exit status, or 1 if it failed or was refused, or 2 for bad input. */
    public static int run(String name, Class<?> command, PrintWriter out, PrintWriter err, String... args) {
        var line = new CommandLine(command);
        addHelp(line);
        line.setCommandName(name).setOut(out).setErr(err)
            .setCaseInsensitiveEnumValuesAllowed(true).setExpandAtFiles(false)
            .setParameterExceptionHandler((failure, arguments) -> {
                err.println(name + ": " + failure.getMessage() + "\nTry '" + name + " --help'.");
                return 2;
            })
            .setExecutionExceptionHandler((failure, failed, parsed) -> {
                out.flush();
                return explain(name, failure instanceof UncheckedIOException io ? io.getCause() : failure, err);
            });
        try {
            return line.execute(args);
        } finally {
            out.flush();
            err.flush();
        }
    }

    private static void addHelp(CommandLine line) {
        if (line.getCommandSpec().findOption("--help") == null) {
            line.getCommandSpec().addOption(CommandLine.Model.OptionSpec.builder("--help")
                .usageHelp(true).description("Show this help.").build());
        }
        line.getSubcommands().values().forEach(Commands::addHelp);
    }

    private static int explain(String name, Exception failure, PrintWriter err) {
        switch (failure) {
            case NoSuchFileException missing -> err.println(name + ": no such file: " + missing.getFile());
            case AccessDeniedException denied -> err.println(name + ": permission denied: " + denied.getFile());
            case BadInputException bad -> err.println(name + ": " + bad.getMessage());
            case FailedException failed -> err.println(name + ": " + failed.getMessage());
            case IOException io -> err.println(name + ": " + (io.getMessage() == null ? io : io.getMessage()));
            default -> failure.printStackTrace(err);
        }
        return failure instanceof BadInputException || failure instanceof NoSuchFileException ? 2 : 1;
    }
}
