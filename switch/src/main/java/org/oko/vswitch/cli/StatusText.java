package org.oko.vswitch.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.oko.vswitch.agent.Status;
import org.oko.vswitch.datapath.PortCounters;

/** What {@code --show} prints. */
final class StatusText {
    private static final String RULE = "%-14s %5s %8s %12s %14s %7s  %s";

    private StatusText() {
    }

    static String of(Status status) {
        List<String> lines = new ArrayList<>(List.of("datapath " + status.datapath()));
        status.controllers().forEach(one -> lines.add("controller " + one.address() + ", " + one.role()));
        status.problems().forEach(problem -> lines.add("PROBLEM " + problem.replace('\n', ' ')));
        status.bypassed().forEach(stage -> lines.add("BYPASSED " + stage.id()));
        for (Status.PortRow row : status.ports()) {
            PortCounters counted = row.counters();
            lines.add("port %d %s %s: received %d (lost %d), sent %d (lost %d)".formatted(row.port().number(),
                row.port().name(), row.port().up() ? "up" : "down", counted.receivedPackets(), counted.receiveDrops(),
                counted.sentPackets(), counted.sendDrops()));
        }
        status.stages().forEach(stage -> lines.add("stage " + stage.name() + ": " + stage.state()));
        status.programs().forEach(program -> lines.add("program %d %s: %d runs, sha256 %.12s, %s"
            .formatted(program.id(), program.label(), program.runs(), program.sha256(), program.maps())));
        status.counters().forEach((name, value) -> lines.add(name + " " + value));
        lines.add(RULE.formatted("stage", "table", "priority", "packets", "bytes", "program", "match -> instructions"));
        for (Status.RuleRow rule : status.rules()) {
            lines.add(RULE.formatted(rule.stage().isEmpty() ? "-" : rule.stage(), rule.table(), rule.priority(),
                rule.packets(), rule.bytes(), rule.program() == 0 ? "-" : rule.program(),
                rule.match() + " -> " + rule.instructions()));
        }
        // Labels and names are a controller's text, which must not drive the terminal.
        return lines.stream().map(line -> line.replaceAll("\\p{Cc}", "?")).collect(Collectors.joining("\n"));
    }
}
