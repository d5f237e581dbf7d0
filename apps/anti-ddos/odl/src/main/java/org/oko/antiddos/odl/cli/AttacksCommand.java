package org.oko.antiddos.odl.cli;

import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.antiddos.core.model.AttackQuery;

/** {@code ddos:attacks}. */
@Service
@Command(scope = "ddos", name = "attacks", description = "List attacks, newest first.")
public final class AttacksCommand extends DdosCommand {
    @Option(name = "--limit", description = "How many to show.")
    int limit = 20;
    @Argument(name = "service", description = "Only the attacks on this service.")
    @Completion(Completions.Services.class)
    String service;

    @Override
    void run() {
        print("Id, Start, End, Peak/s, Dropped, Signatures",
            await(antiDdos.attacks(new AttackQuery(service, null, 0, Long.MAX_VALUE))).stream()
                .limit(Math.max(0, limit))
                .map(attack -> new Object[] {attack.id(), time(attack.start()), time(attack.end()), attack.peakRate(),
                    attack.dropped(), attack.mitigations().stream()
                        .map(report -> report.mitigation().remedy().signature())
                        .filter(Objects::nonNull).collect(Collectors.joining(" "))}));
    }
}
