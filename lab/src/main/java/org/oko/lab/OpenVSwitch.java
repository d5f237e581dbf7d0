package org.oko.lab;

import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.oko.cli.BadInputException;
import org.oko.tools.run.Child;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Wait;

/** Upstream Oko or the system's Open vSwitch, as bridge {@code br0} with a private database. */
public final class OpenVSwitch extends LabSwitch {
    private final Lab lab;
    private final List<InetSocketAddress> controllers;
    private final Optional<Path> prefix;
    private final Path folder = Folders.temporary("oko-ovs");
    private Optional<Child> database = Optional.empty();
    private Optional<Child> daemon = Optional.empty();

    OpenVSwitch(Lab lab, SwitchKind kind, List<InetSocketAddress> controllers) {
        this.lab = lab;
        this.controllers = controllers;
        prefix = kind == SwitchKind.UPSTREAM ? Optional.of(upstreamHome()) : Optional.empty();
    }

    /** The install prefix of upstream Oko, from {@code OKO_HOME}. */
    public static Path upstreamHome() {
        Path home = Path.of(Installation.environment("OKO_HOME").orElseThrow(
            () -> new BadInputException("set OKO_HOME to the install prefix of upstream Oko")));
        if (!Files.isExecutable(home.resolve("sbin/ovs-vswitchd"))) {
            throw new BadInputException("OKO_HOME is " + home + ", which has no sbin/ovs-vswitchd");
        }
        return home;
    }

    /** Runs one of the switch's own tools, such as {@code ovs-ofctl}, and returns its output. */
    public String tool(String... command) {
        return Child.check(command(List.of(command)));
    }

    @Override
    public void start() {
        if (database.isEmpty()) {
            lab.disableOffloads();
            startDatabase();
            configure();
        }
        daemon = Optional.of(Child.start(command(List.of("ovs-vswitchd", "unix:" + folder.resolve("db.sock"),
            "--pidfile", "--overwrite-pidfile", "-vsyslog:off"))).awaitOutput("using datapath ID",
                Duration.ofMinutes(1)));
    }

    @Override
    public void kill() {
        daemon.ifPresent(Child::kill);
    }

    @Override
    public boolean alive() {
        return daemon.filter(Child::alive).isPresent();
    }

    @Override
    public long pid() {
        return daemon.orElseThrow().pid();
    }

    @Override
    public String output() {
        return daemon.map(Child::output).orElse("");
    }

    @Override
    public void close() {
        kill();
        database.ifPresent(Child::kill);
    }

    private void startDatabase() {
        String file = folder.resolve("conf.db").toString();
        Path socket = folder.resolve("db.sock");
        tool("ovsdb-tool", "create", file,
            prefix.map(Path::toString).orElse("/usr") + "/share/openvswitch/vswitch.ovsschema");
        database = Optional.of(Child.start(command(List.of("ovsdb-server", file, "--remote=punix:" + socket))));
        Wait.until("the Open vSwitch database", Duration.ofMinutes(1), () -> Files.exists(socket));
    }

    private void configure() {
        var script = new StringBuilder("ovs-vsctl --no-wait init -- add-br br0 -- set bridge br0 datapath_type=netdev"
            + " protocols=OpenFlow13 fail_mode=secure other-config:disable-in-band=true"
            + " other-config:datapath-id=%016x".formatted(datapathId()));
        for (Host host : lab.hosts()) {
            script.append(" -- add-port br0 %1$s -- set interface %1$s ofport_request=%2$d"
                .formatted(host.switchPort(), host.number()));
        }
        for (InetSocketAddress to : controllers) {
            script.append((" -- --id=@c%1$d create controller target=\"tcp:%2$s:%3$d\" max_backoff=1000"
                + " inactivity_probe=30000 -- add bridge br0 controller @c%1$d")
                .formatted(controllers.indexOf(to), to.getHostString(), to.getPort()));
        }
        tool(script.toString().split(" "));
    }

    private List<String> command(List<String> command) {
        var full = new ArrayList<>(List.of("env", "OVS_RUNDIR=" + folder, "OVS_LOGDIR=" + folder, "OVS_DBDIR=" + folder,
            "PATH=" + prefix.map(home -> home + "/sbin:" + home + "/bin:").orElse("") + System.getenv("PATH")));
        full.addAll(command);
        return lab.switchHost().command(full);
    }
}
