package org.oko.tools.cli;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;

/** Dispatches {@code ./oko COMMAND}. Only the chosen command's classes load, so offline commands start quickly. */
public final class Main {
    private record Entry(String name, String className, String summary) { }

    private static final List<Entry> COMMANDS = List.of(
        new Entry("demo", "tools.demo.DemoCommand", "Boot everything, run traffic and show the dashboard"),
        new Entry("test", "tools.build.TestCommand", "Run every check"),
        new Entry("up", "tools.run.UpCommand", "Start the controller and the compiler sidecar"),
        new Entry("down", "tools.run.DownCommand", "Stop them"),
        new Entry("status", "tools.run.StatusCommand", "Show their addresses and login"),
        new Entry("console", "tools.run.ConsoleCommand", "Open the Karaf console, or run one command in it"),
        new Entry("switch", "tools.vswitch.SwitchCommand", "Run the switch on interfaces or a capture"),
        new Entry("lab", "tools.lab.LabCommand", "Put Linux hosts in namespaces around a switch"),
        new Entry("compile", "tools.compiler.CompileCommand", "Compile p0f signatures or C to BPF"),
        new Entry("verify", "tools.compiler.VerifyCommand", "Say whether a switch would load an object"),
        new Entry("fingerprint", "tools.compiler.FingerprintCommand", "Print the p0f signature of each SYN"),
        new Entry("match", "tools.compiler.MatchCommand", "List the SYNs of a capture that match a signature"),
        new Entry("firewall-replay", "tools.firewall.FirewallReplayCommand", "Try a firewall policy on a capture"),
        new Entry("diagnose", "tools.dapper.DiagnoseCommand", "Say what limits each TCP connection of a capture"),
        new Entry("backup", "tools.backup.BackupCommand", "Save configuration and history to a file"),
        new Entry("restore", "tools.backup.RestoreCommand", "Load them back"),
        new Entry("package", "tools.build.PackageCommand", "Make the offline archive and the KAR"),
        new Entry("bench", "bench.BenchCommand", "Run benchmarks beside their peers"));

    private Main() {
    }

    public static void main(String[] args) {
        var out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8)));
        System.exit(run(out, new PrintWriter(System.err, true, StandardCharsets.UTF_8), args));
    }

    /** Runs one command line and returns its exit status: 0 done, 1 failed or refused, 2 bad input. */
    public static int run(PrintWriter out, PrintWriter err, String... args) {
        try {
            if (args.length == 0 || List.of("help", "--help", "-h").contains(args[0])) {
                usage(args.length == 0 ? err : out);
                return args.length == 0 ? 2 : 0;
            }
            Optional<Entry> entry = COMMANDS.stream().filter(known -> known.name().equals(args[0])).findFirst();
            if (entry.isEmpty()) {
                err.println("oko: there is no command '" + args[0] + "'");
                usage(err);
                return 2;
            }
            return execute(entry.get(), out, err, Arrays.copyOfRange(args, 1, args.length));
        } finally {
            out.flush();
            err.flush();
        }
    }

    private static int execute(Entry entry, PrintWriter out, PrintWriter err, String[] args) {
        String name = "oko " + entry.name();
        CommandLine line;
        try {
            line = new CommandLine(Class.forName("org.oko." + entry.className()));
        } catch (ClassNotFoundException e) {
            err.println(name + ": not part of this installation; run it from a source checkout");
            return 1;
        }
        addHelp(line);
        return line.setCommandName(name).setOut(out).setErr(err)
            .setCaseInsensitiveEnumValuesAllowed(true).setExpandAtFiles(false)
            .setParameterExceptionHandler((failure, arguments) -> {
                err.println(name + ": " + failure.getMessage() + "\nTry '" + name + " --help'.");
                return 2;
            })
            .setExecutionExceptionHandler((failure, command, parsed) -> {
                out.flush();
                return explain(name, failure instanceof UncheckedIOException io ? io.getCause() : failure, err);
            })
            .execute(args);
    }

    private static void addHelp(CommandLine line) {
        if (line.getCommandSpec().findOption("--help") == null) {
            line.getCommandSpec().addOption(CommandLine.Model.OptionSpec.builder("--help")
                .usageHelp(true).description("Show this help.").build());
        }
        line.getSubcommands().values().forEach(Main::addHelp);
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

    private static void usage(PrintWriter to) {
        to.println("Usage: oko COMMAND [OPTIONS]\n");
        COMMANDS.forEach(entry -> to.printf("  %-16s %s%n", entry.name(), entry.summary()));
        to.println("\nEach command takes --help.");
    }
}
