package org.oko.lab;

import static java.util.stream.Collectors.partitioningBy;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;

/** {@code oko switch} on the lab's ports. Options that start with {@code -X} go to its JVM. */
final class OwnSwitch extends LabSwitch {
    private final List<String> command;
    private final Optional<List<String>> detach;
    private Optional<Child> process = Optional.empty();

    OwnSwitch(Lab lab, SwitchKind kind, List<InetSocketAddress> controllers, List<String> options) {
        var arguments = new ArrayList<>(List.of("switch", "--dpid", Long.toString(datapathId()),
            "--datapath", kind.name().toLowerCase(Locale.ROOT)));
        int given = options.indexOf("--state");
        String state = given < 0 ? lab.folder().resolve("switch" + datapathId()).toString() : options.get(given + 1);
        if (kind == SwitchKind.KERNEL && given < 0) {
            arguments.addAll(List.of("--state", state));
        }
        detach = Optional.of(lab.switchHost().command(Installation.oko("switch", "--state", state, "--detach")))
            .filter(any -> kind == SwitchKind.KERNEL);
        controllers.forEach(to -> arguments.addAll(List.of("--controller", to.getHostString() + ":" + to.getPort())));
        lab.hosts().forEach(host -> arguments.addAll(List.of("--interface", host.switchPort())));
        Map<Boolean, List<String>> forJava = options.stream().collect(partitioningBy(each -> each.startsWith("-X")));
        arguments.addAll(forJava.get(false));
        var java = new ArrayList<>(Installation.oko(arguments.toArray(String[]::new)));
        java.addAll(java.indexOf("-cp"), forJava.get(true));
        command = lab.switchHost().command(java);
    }

    @Override
    public void start() {
        process = Optional.of(Child.start(command));
        process.orElseThrow().awaitOutput("ready", Duration.ofMinutes(2));
    }

    @Override
    public void kill() {
        process.ifPresent(Child::kill);
    }

    @Override
    public boolean alive() {
        return process.filter(Child::alive).isPresent();
    }

    @Override
    public long pid() {
        return process.orElseThrow().pid();
    }

    @Override
    public String output() {
        return process.map(Child::output).orElse("");
    }

    @Override
    public void close() {
        process.ifPresent(Child::close);
        if (process.isPresent()) {
            // The kernel datapath outlives its agent by design.
            detach.ifPresent(order -> Child.start(order).finish(Duration.ofMinutes(1)));
        }
    }
}
