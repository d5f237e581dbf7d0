package org.oko.lab;

import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.oko.cli.BadInputException;
import org.oko.cli.Cleanup;
import org.oko.cli.Output;
import org.oko.tools.run.Cluster;
import org.oko.tools.run.Controller;
import org.oko.tools.run.StateOption;
import org.oko.tools.run.StatusCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Put Linux hosts in network namespaces around a switch, until Ctrl-C. Needs root. "
    + "The lab uses the controller of 'oko up' if it runs, and else boots one that ends with the lab.")
public final class LabCommand implements Callable<Integer> {
    private static final int MAX_HOSTS = 64;

    @Mixin
    private final Output output = new Output();
    @Mixin
    private final StateOption state = new StateOption();

    @Option(names = "--switch", paramLabel = "KIND",
        description = "jvm (default), kernel, upstream (needs OKO_HOME) or ovs.")
    private SwitchKind kind = SwitchKind.JVM;
    @Option(names = "--hosts", paramLabel = "NAME", split = ",", defaultValue = "client,server,attacker",
        description = "The hosts, which get 10.0.0.1 and fd00::1 upwards. Default: ${DEFAULT-VALUE}.")
    private List<String> names = List.of();
    @Option(names = "--cluster", description = "Boot three controller nodes, and connect the switch to all.")
    private boolean cluster;

    @Override
    public Integer call() throws InterruptedException {
        List<String> hosts = names.stream().map(String::strip).toList();
        if (hosts.size() > MAX_HOSTS || Set.copyOf(hosts).size() < hosts.size()
                || hosts.stream().anyMatch(name -> name.equals("switch") || !name.matches("[a-zA-Z][\\w-]{0,31}"))) {
            throw new BadInputException("--hosts takes up to " + MAX_HOSTS + " different names of letters, digits "
                + "and dashes, other than 'switch', not " + hosts);
        }
        if (kind == SwitchKind.UPSTREAM) {
            OpenVSwitch.upstreamHome();
        }
        Lab lab = Lab.create(hosts.toArray(String[]::new));
        List<Controller> nodes = controllers();
        List<InetSocketAddress> ports =
            nodes.stream().map(kind == SwitchKind.OVS ? Controller::plainPort : Controller::okoPort).toList();
        LabSwitch started = lab.startSwitch(kind, ports);
        for (Controller node : nodes) {
            StatusCommand.report(node, true, output);
            output.text("");
        }
        for (Host host : lab.hosts()) {
            var row = new LinkedHashMap<String, String>();
            row.put("host", host.name());
            row.put("namespace", host.namespace());
            row.put("ipv4", host.ipv4());
            row.put("ipv6", host.ipv6());
            row.put("switch", started.id());
            output.report(row, "%-10s %-10s %-9s ip netns exec %s COMMAND"
                .formatted(host.name(), host.ipv4(), host.ipv6(), host.namespace()));
        }
        output.progress("The lab runs around " + started.id() + ". Ctrl-C removes it.");
        Thread.currentThread().join();
        return 0;
    }

    private List<Controller> controllers() {
        if (cluster) {
            output.progress("Starting three controller nodes...");
            return Cluster.start("odl-oko-all").nodes();
        }
        Controller controller = state.controller();
        if (!controller.karaf().running()) {
            output.progress("Starting the controller...");
            Cleanup.atExit(controller::stop);
        }
        return List.of(controller.start());
    }
}
