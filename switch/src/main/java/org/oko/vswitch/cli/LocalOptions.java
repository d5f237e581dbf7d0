package org.oko.vswitch.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import org.oko.pipeline.Stage;
import org.oko.vswitch.agent.Status;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.PortCounters;
import org.oko.vswitch.state.StateDirectory;
import picocli.CommandLine.Option;

/** The orders to a switch on this machine, which need no controller. */
final class LocalOptions {
    @Option(names = "--show", description = "Print the ports, programs, rules and counters.")
    private boolean show;

    @Option(names = "--bypass", paramLabel = "STAGE", converter = StageName.class,
        description = "Skip anti-ddos, firewall, deployments or dapper, whatever the controller says.")
    private Stage bypass;

    @Option(names = "--resume", paramLabel = "STAGE", converter = StageName.class, description = "End a bypass.")
    private Stage resume;

    @Option(names = "--detach", description = "Stop the switch and take it off its interfaces, after a crash too.")
    private boolean detach;

    void run(Path state, int firstTable, Output output) throws IOException, DatapathException {
        if (!Files.isDirectory(state)) {
            throw new BadInputException(state + " is no state directory");
        }
        Optional<LocalControl.Answer> answer = LocalControl.ask(state, order(firstTable));
        if (answer.isEmpty() && !detach) {
            throw new FailedException("no switch is running with the state directory " + state
                + ". A kernel datapath still forwards without its agent: start that again, or use --detach");
        }
        if (answer.isEmpty()) {
            detachLeftovers(state);
        } else if (answer.get().error() != null) {
            throw new FailedException(answer.get().error());
        }
        Status status = answer.map(LocalControl.Answer::status).orElse(null);
        if (status != null) {
            output.report(status, describe(status));
        } else {
            String result = detach ? "detached"
                : bypass != null ? "bypassed " + StageName.of(bypass) : "resumed " + StageName.of(resume);
            output.report(Map.of("result", result), result);
        }
    }

    private LocalControl.Order order(int firstTable) {
        if (bypass != null) {
            return new LocalControl.Order(LocalControl.Verb.BYPASS, bypass, firstTable);
        }
        if (resume != null) {
            return new LocalControl.Order(LocalControl.Verb.RESUME, resume, firstTable);
        }
        return new LocalControl.Order(detach ? LocalControl.Verb.DETACH : LocalControl.Verb.SHOW, null, firstTable);
    }

    private static void detachLeftovers(Path state) throws IOException, DatapathException {
        try (StateDirectory locked = new StateDirectory(state)) {
            for (DatapathProvider provider : ServiceLoader.load(DatapathProvider.class)) {
                provider.detach(locked.path());
            }
        }
    }

    private static String describe(Status status) {
        StringBuilder text = new StringBuilder("datapath " + status.datapath());
        status.controllers().forEach(controller ->
            text.append("\ncontroller ").append(controller.address()).append(", ").append(controller.role()));
        status.bypassed().forEach(stage -> text.append("\nBYPASSED ").append(StageName.of(stage)));
        for (Status.PortRow row : status.ports()) {
            PortCounters counted = row.counters();
            text.append("%nport %d %s %s: received %d (lost %d), sent %d (lost %d)".formatted(row.port().number(),
                row.port().name(), row.port().up() ? "up" : "down", counted.receivedPackets(), counted.receiveDrops(),
                counted.sentPackets(), counted.sendDrops()));
        }
        // A label is a controller's text, which must not drive the terminal.
        status.programs().forEach(program -> text.append("%nprogram %d %s: %d runs, sha256 %.12s, %s"
            .formatted(program.id(), program.label(), program.runs(), program.sha256(), program.maps())
            .replaceAll("(?!^)\\p{Cc}", "?")));
        status.counters().forEach((name, value) -> text.append('\n').append(name).append(' ').append(value));
        String format = "%n%5s %8s %12s %14s %7s  %s";
        text.append(format.formatted("table", "priority", "packets", "bytes", "program", "match -> instructions"));
        status.rules().forEach(rule -> text.append(format.formatted(rule.table(), rule.priority(), rule.packets(),
            rule.bytes(), rule.program() == 0 ? "-" : rule.program(), rule.match() + " -> " + rule.instructions())));
        return text.toString();
    }
}
