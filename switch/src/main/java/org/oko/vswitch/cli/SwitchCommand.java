package org.oko.vswitch.cli;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import org.oko.vswitch.Switch;
import org.oko.vswitch.agent.AgentSettings;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.kernel.sys.FixedCode;
import org.oko.vswitch.ports.Selector;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** {@code oko switch}. */
@Command(description = "Run the switch on Linux interfaces or on a capture, or give orders to one that runs here.",
    sortOptions = false, abbreviateSynopsis = true)
public final class SwitchCommand implements Callable<Integer> {
    private enum FailMode {
        OPEN, CLOSED
    }

    private static final Set<String> NOT_SAVED = Set.of("--state", "--datapath", "--confirm-within", "--json");

    @Option(names = "--controller", paramLabel = "HOST:PORT", converter = ControllerAddress.class, arity = "1..*",
        description = "A controller's Oko port, 6654 if left out. Give each member of a cluster.")
    private List<InetSocketAddress> controllers = new ArrayList<>();

    @Option(names = "--interface", paramLabel = "IF", arity = "1..*",
        description = "The ports, numbered from 1, and patterns such as 'tap*' for those that come and go.")
    private List<String> interfaces = new ArrayList<>();

    @Option(names = "--host", paramLabel = "IF",
        description = "Protect this machine's own services on an interface, which keeps its addresses.")
    private String host;

    @Option(names = "--confirm-within", paramLabel = "SECONDS",
        description = "With --host: when a first start rolls back without --confirm. Default: 120.")
    private int confirmWithin = 120;

    @Option(names = "--dpid", paramLabel = "N", converter = DatapathId.class,
        description = "The datapath id. Default: the first interface's address, or 1 on a capture.")
    private Long datapathId;

    @Option(names = "--datapath", paramLabel = "jvm|kernel", description = "Where packets are switched. Default: jvm.")
    private Datapath.Kind kind;

    @Option(names = "--map-memory", paramLabel = "SIZE", converter = MemorySize.class,
        description = "The kernel memory that maps may take, such as 2G. Default: half of the machine's.")
    private long mapMemory;

    @Option(names = "--xdp", description = "Attach the kernel datapath at XDP instead of TC.")
    private boolean xdp;

    @Option(names = "--transparent",
        description = "Be a cable between two ports, and pass LACP, STP, LLDP and VRRP ahead of every rule.")
    private boolean transparent;

    @Option(names = "--state", paramLabel = "DIR",
        description = "Save the rules here, and enforce them after a restart. Default with --host and for orders: "
            + "/var/lib/oko-switch.")
    private Path state;

    @Option(names = "--fail", paramLabel = "open|closed",
        description = "Forward or drop everything while table 0 is empty. Default: closed, or open with --host.")
    private FailMode fail;

    @Option(names = "--upstream-limits", description = "Offer no extensions, and keep the limits of upstream Oko.")
    private boolean upstreamLimits;

    @Option(names = "--preflight", description = "Only say what the kernel or an interface lacks.")
    private boolean preflight;

    @Option(names = "--program", paramLabel = "FILE.o", arity = "1..*",
        description = "With --preflight: objects that the kernel is to try, beside the bundled ones.")
    private List<Path> programs = new ArrayList<>();

    @ArgGroup(exclusive = false, heading = "%nOn a capture:%n")
    private ReplayOptions replay;

    @ArgGroup(exclusive = false, heading = "%nMutual TLS:%n")
    private TlsOptions tls;

    @ArgGroup(heading = "%nOrders to the switch that uses --state DIR:%n")
    private LocalOptions local;

    @Option(names = "--first-table", paramLabel = "N",
        description = "With --bypass: the first table of the controller's pipeline. Default: 0.")
    private int firstTable;

    @Mixin
    private Output output;

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() throws IOException, InterruptedException {
        resumeHostMode();
        if (state == null && (host != null || local != null && Files.isDirectory(Systemd.STATE))) {
            state = Systemd.STATE;
        }
        kind = Objects.requireNonNullElse(kind, host == null ? Datapath.Kind.JVM : Datapath.Kind.KERNEL);
        fail = Objects.requireNonNullElse(fail, host == null ? FailMode.CLOSED : FailMode.OPEN);
        validate();
        try {
            if (local != null) {
                local.run(state, firstTable, output);
            } else if (replay != null) {
                replay.run(settings(datapathId == null ? 1 : datapathId), output, this::announce);
            } else {
                return runOnInterfaces();
            }
        } catch (DatapathException e) {
            throw new FailedException(e.getMessage(), e);
        }
        return 0;
    }

    /** A start that names no ports takes the options that were confirmed, but for those that it has itself. */
    private void resumeHostMode() throws IOException {
        if (state == null || modes() > 0) {
            return;
        }
        ParseResult given = spec.commandLine().getParseResult();
        spec.commandLine().parseArgs(Stream.concat(given.originalArgs().stream(), HostTrial.savedOptions(state).stream()
            .filter(option -> !given.hasMatchedOption(option.replaceFirst("=.*", "")))).toArray(String[]::new));
    }

    /** The options that say what host mode does, each as {@code --name=value}. */
    private List<String> hostOptions() {
        return spec.commandLine().getParseResult().matchedOptionsSet().stream()
            .filter(option -> !NOT_SAVED.contains(option.longestName()))
            .flatMap(option -> option.stringValues().stream().map(value -> option.longestName() + "="
                + (option.type() == Path.class ? Path.of(value).toAbsolutePath() : value))).sorted().toList();
    }

    private long modes() {
        return Stream.of(local, replay, host).filter(Objects::nonNull).count() + (interfaces.isEmpty() ? 0 : 1);
    }

    private void validate() {
        boolean kernel = kind == Datapath.Kind.KERNEL;
        require(modes() == 1, "give one of --interface, --host, --replay, or an order such as --show");
        require(local == null || state != null, "an order needs the switch's --state DIR");
        require(Set.copyOf(interfaces).size() == interfaces.size(), "an interface is given twice");
        require(Set.copyOf(controllers).size() == controllers.size(), "a controller is given twice");
        boolean patterns = ports().stream().map(SwitchCommand::selector).filter(Selector::isPattern).count() > 0;
        require(!transparent || replay != null || interfaces.size() == 2 && !patterns,
            "--transparent needs exactly two interfaces");
        require(!xdp || kernel, "--xdp needs --datapath kernel");
        require(mapMemory == 0 || kernel, "--map-memory needs --datapath kernel");
        require(host == null || kernel && !xdp && !patterns,
            "--host takes one interface, on the kernel datapath at TC");
        if (host != null) {
            int most = FixedCode.number("MAX_CONTROLLERS");
            require(controllers.size() <= most, "--host takes at most " + most + " controllers");
        }
        require(confirmWithin >= 1, "--confirm-within must be at least 1");
        require(!preflight || !ports().isEmpty(), "--preflight needs --interface or --host");
        require(programs.isEmpty() || preflight && kernel, "--program needs --preflight and --datapath kernel");
        require(replay == null || !kernel, "the kernel datapath needs interfaces, not a capture");
        require(preflight || !controllers.isEmpty() || state != null || fail == FailMode.OPEN,
            "without --controller, --state or --fail open the switch would drop everything");
    }

    private List<String> ports() {
        return host == null ? interfaces : List.of(host);
    }

    private static Selector selector(String text) {
        try {
            return new Selector(text);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(e.getMessage(), e);
        }
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new BadInputException(complaint);
        }
    }

    private AgentSettings settings(long id) throws IOException {
        return new AgentSettings(id, controllers, tls == null ? null : tls.context(), upstreamLimits,
            fail == FailMode.OPEN, transparent, state);
    }

    private int runOnInterfaces() throws IOException, DatapathException, InterruptedException {
        DatapathProvider provider = ServiceLoader.load(DatapathProvider.class).stream().map(ServiceLoader.Provider::get)
            .filter(candidate -> candidate.kind() == kind).findFirst()
            .orElseThrow(() -> new FailedException("this installation has no such datapath"));
        Normal normal = host != null ? Normal.HOST : transparent ? Normal.TRANSPARENT : Normal.LEARNING;
        var config = new DatapathProvider.Config(ports(), normal, state, xdp, mapMemory);
        Preflight.warnings(config).forEach(warning -> output.progress("warning: " + warning));
        if (preflight) {
            Preflight.Report report = Preflight.run(provider, config, programs);
            output.report(report, report.ok() ? "ok" : "not ok");
            requireNone(report.problems());
            return 0;
        }
        requireNone(provider.preflight(config));
        boolean needsRules = !controllers.isEmpty() || fail == FailMode.CLOSED;
        Service service = new Service(provider, config, host == null ? Optional.empty() : Optional.of(
            new HostTrial(state, hostOptions(), needsRules, Duration.ofSeconds(confirmWithin))), output);
        if (datapathId != null) {
            return service.serve(service.start(settings(datapathId)), this::announce);
        }
        SwitchIdentity identity = new SwitchIdentity(ports(), state);
        Switch running = service.start(settings(identity.id()));
        identity.save();
        return service.serve(running, this::announce);
    }

    private static void requireNone(List<String> problems) {
        if (!problems.isEmpty()) {
            throw new FailedException(String.join("\n", problems));
        }
    }

    private void announce() {
        output.report(Map.of("state", "ready"), "ready");
        output.flush();
    }
}
