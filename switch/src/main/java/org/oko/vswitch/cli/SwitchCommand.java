package org.oko.vswitch.cli;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.oko.cli.BadInputException;
import org.oko.cli.Cleanup;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import org.oko.vswitch.Switch;
import org.oko.vswitch.agent.AgentSettings;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.WallClock;
import org.oko.vswitch.linux.NetworkDevice;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code oko switch}. */
@Command(description = "Run the switch on Linux interfaces or on a capture, or give orders to one that runs here.",
    sortOptions = false, abbreviateSynopsis = true)
public final class SwitchCommand implements Callable<Integer> {
    private enum FailMode {
        OPEN, CLOSED
    }

    @Option(names = "--controller", paramLabel = "HOST:PORT", converter = ControllerAddress.class, arity = "1..*",
        description = "A controller's Oko port, 6654 if left out. Give each member of a cluster.")
    private List<InetSocketAddress> controllers = new ArrayList<>();

    @Option(names = "--interface", paramLabel = "IF", arity = "1..*", description = "The ports, numbered from 1.")
    private List<String> interfaces = new ArrayList<>();

    @Option(names = "--dpid", paramLabel = "N", converter = DatapathId.class,
        description = "The datapath id. Default: the first interface's address, or 1 on a capture.")
    private Long datapathId;

    @Option(names = "--datapath", paramLabel = "jvm|kernel", description = "Where packets are switched. Default: jvm.")
    private Datapath.Kind kind = Datapath.Kind.JVM;

    @Option(names = "--xdp", description = "Attach the kernel datapath at XDP instead of TC.")
    private boolean xdp;

    @Option(names = "--transparent",
        description = "Be a cable between two ports, and pass LACP, STP, LLDP and VRRP ahead of every rule.")
    private boolean transparent;

    @Option(names = "--state", paramLabel = "DIR",
        description = "Save the rules here, and enforce them after a restart.")
    private Path state;

    @Option(names = "--fail", paramLabel = "open|closed",
        description = "Forward or drop everything while table 0 is empty. Default: closed.")
    private FailMode fail = FailMode.CLOSED;

    @Option(names = "--upstream-limits", description = "Offer no extensions, and keep the limits of upstream Oko.")
    private boolean upstreamLimits;

    @Option(names = "--preflight", description = "Only say what the kernel or an interface lacks.")
    private boolean preflight;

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

    @Override
    public Integer call() throws IOException, InterruptedException {
        validate();
        try {
            if (local != null) {
                local.run(state, firstTable, output);
            } else if (replay != null) {
                replay.run(settings(1), output, this::announce);
            } else {
                runOnInterfaces();
            }
        } catch (DatapathException e) {
            throw new FailedException(e.getMessage(), e);
        }
        return 0;
    }

    private void validate() {
        int modes = (local == null ? 0 : 1) + (replay == null ? 0 : 1) + (interfaces.isEmpty() ? 0 : 1);
        require(modes == 1, "give one of --interface, --replay, or an order such as --show");
        require(local == null || state != null, "an order needs the switch's --state DIR");
        require(Set.copyOf(interfaces).size() == interfaces.size(), "an interface is given twice");
        require(Set.copyOf(controllers).size() == controllers.size(), "a controller is given twice");
        require(!transparent || replay != null || interfaces.size() == 2, "--transparent needs exactly two interfaces");
        require(!xdp || kind == Datapath.Kind.KERNEL, "--xdp needs --datapath kernel");
        require(!preflight || !interfaces.isEmpty(), "--preflight needs --interface");
        require(replay == null || kind == Datapath.Kind.JVM, "the kernel datapath needs interfaces, not a capture");
        require(preflight || !controllers.isEmpty() || state != null || fail == FailMode.OPEN,
            "without --controller, --state or --fail open the switch would drop everything");
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new BadInputException(complaint);
        }
    }

    private AgentSettings settings(long defaultId) throws IOException {
        return new AgentSettings(datapathId == null ? defaultId : datapathId, controllers,
            tls == null ? null : tls.context(), upstreamLimits, fail == FailMode.OPEN, transparent, state);
    }

    private void runOnInterfaces() throws IOException, DatapathException, InterruptedException {
        DatapathProvider provider = ServiceLoader.load(DatapathProvider.class).stream().map(ServiceLoader.Provider::get)
            .filter(candidate -> candidate.kind() == kind).findFirst()
            .orElseThrow(() -> new FailedException("this installation has no such datapath"));
        var config =
            new DatapathProvider.Config(interfaces, transparent ? Normal.TRANSPARENT : Normal.LEARNING, state, xdp);
        List<String> problems = provider.preflight(config);
        if (problems.isEmpty()) {
            warnAboutLinks();
        }
        if (preflight) {
            output.report(Map.of("ok", problems.isEmpty(), "problems", problems), problems.isEmpty() ? "ok" : "not ok");
        }
        if (!problems.isEmpty()) {
            throw new FailedException(String.join("\n", problems));
        }
        if (!preflight) {
            serve(Switch.start(settings(NetworkDevice.named(interfaces.getFirst()).mac()), () -> provider.open(config),
                WallClock.SYSTEM));
        }
    }

    /** These do not stop a start, because they can be put right while the switch runs. */
    private void warnAboutLinks() throws IOException {
        Map<String, Integer> mtus = new TreeMap<>();
        for (String name : interfaces) {
            NetworkDevice device = NetworkDevice.named(name);
            mtus.put(name, device.mtu());
            if (!device.asPort(1).up()) {
                output.progress("warning: '" + name + "' is down or has no link");
            }
        }
        if (Set.copyOf(mtus.values()).size() > 1) {
            output.progress("warning: the MTUs differ, so long frames will be lost: " + mtus);
        }
        if (xdp) {
            output.progress("note: the far end of a veth needs 'ethtool -K IF gro on tx off' to take frames from XDP");
        }
    }

    private void serve(Switch running) throws IOException, InterruptedException {
        CountDownLatch detached = new CountDownLatch(1);
        Cleanup.atExit(running);
        try (running) {
            if (state != null) {
                Cleanup.atExit(new LocalControl(state, running, detached));
            }
            announce();
            detached.await();
        }
    }

    private void announce() {
        output.report(Map.of("state", "ready"), "ready");
        output.flush();
    }
}
