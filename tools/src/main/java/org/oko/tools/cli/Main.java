package org.oko.tools.cli;

import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.oko.cli.Commands;

/** Dispatches {@code ./oko COMMAND}. Only the chosen command's classes load, so offline commands start quickly. */
public final class Main {
    private record Entry(String name, String className, String summary) { }

    private static final List<Entry> COMMANDS = List.of(
        new Entry("demo", "lab.demo.DemoCommand", "Boot everything, run traffic and show the dashboard"),
        new Entry("test", "tools.build.TestCommand", "Run every check"),
        new Entry("up", "tools.run.UpCommand", "Start the controller and the compiler sidecar"),
        new Entry("down", "tools.run.DownCommand", "Stop them"),
        new Entry("status", "tools.run.StatusCommand", "Show their addresses and login"),
        new Entry("console", "tools.run.ConsoleCommand", "Open the Karaf console, or run one command in it"),
        new Entry("user", "tools.users.UserCommand", "Manage users, their passwords and tokens"),
        new Entry("tenant", "tools.tenant.TenantCommand", "As a tenant: programs, maps, rules and usage"),
        new Entry("switch", "vswitch.cli.SwitchCommand", "Run the switch on interfaces or a capture"),
        new Entry("lab", "lab.LabCommand", "Put Linux hosts in namespaces around a switch"),
        new Entry("compile", "compiler.cli.CompileCommand", "Compile p0f signatures or C to BPF"),
        new Entry("verify", "compiler.cli.VerifyCommand", "Say whether a switch would load an object"),
        new Entry("fingerprint", "compiler.cli.FingerprintCommand", "Print the p0f signature of each SYN"),
        new Entry("match", "compiler.cli.MatchCommand", "List the SYNs of a capture that match a signature"),
        new Entry("analyse", "antiddos.cli.AnalyseCommand", "Name the floods of a capture, with their signatures"),
        new Entry("firewall-replay", "firewall.cli.FirewallReplayCommand", "Try a firewall policy on a capture"),
        new Entry("diagnose", "dapper.cli.DiagnoseCommand", "Say what limits each TCP connection of a capture"),
        new Entry("report", "tools.report.ReportCommand", "Write a report for a customer or an address as HTML"),
        new Entry("set", "tools.sets.SetCommand", "Check a list of addresses, or upload it to a named set"),
        new Entry("export", "tools.config.ExportCommand", "Write the config to a folder of YAML or JSON"),
        new Entry("check", "tools.config.CheckCommand", "Validate such a folder, without a controller"),
        new Entry("diff", "tools.config.DiffCommand", "Show what applying it would change"),
        new Entry("apply", "tools.config.ApplyCommand", "Apply it, all or nothing"),
        new Entry("confirm", "tools.config.ConfirmCommand", "Keep an apply that is on trial"),
        new Entry("backup", "tools.backup.BackupCommand", "Save configuration and history to a file"),
        new Entry("restore", "tools.backup.RestoreCommand", "Load them back"),
        new Entry("package", "tools.build.PackageCommand", "Make the archive, the KAR and the Debian packages"),
        new Entry("bench", "bench.BenchCommand", "Run benchmarks beside their peers"));

    private Main() {
    }

    public static void main(String[] args) {
        System.exit(run(Commands.standardOutput(), Commands.standardError(), args));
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
        try {
            return Commands.run(name, Class.forName("org.oko." + entry.className()), out, err, args);
        } catch (ClassNotFoundException e) {
            err.println(name + ": not part of this installation; a source checkout has every command");
            return 1;
        }
    }

    private static void usage(PrintWriter to) {
        to.println("Usage: oko COMMAND [OPTIONS]\n");
        COMMANDS.forEach(entry -> to.printf("  %-16s %s%n", entry.name(), entry.summary()));
        to.println("\nEach command takes --help.");
    }
}
