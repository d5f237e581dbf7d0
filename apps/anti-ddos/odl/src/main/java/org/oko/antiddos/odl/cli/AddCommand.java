package org.oko.antiddos.odl.cli;

import java.time.Duration;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Names;

/** {@code ddos:add}. */
@Service
@Command(scope = "ddos", name = "add", description = "Drop or limit packets by hand, until an expiry.")
public final class AddCommand extends DdosCommand {
    @Option(name = "--seconds", description = "How long it lasts.")
    long seconds = 600;
    @Option(name = "--rate-limit", description = "Let this many packets through a second.")
    long rateLimit;
    @Argument(index = 0, name = "service", required = true, description = "The protected service.")
    @Completion(Completions.Services.class)
    String service;
    @Argument(index = 1, name = "packets", required = true,
        description = "A p0f signature in single quotes, or udp, ack or fragment.")
    String packets;

    @Override
    void run() {
        Kind kind = Stream.of(Kind.UDP, Kind.ACK, Kind.FRAGMENT)
            .filter(other -> Names.of(other).equalsIgnoreCase(packets.strip())).findAny().orElse(Kind.SYN);
        Mitigation added = await(antiDdos.add(service, kind, kind == Kind.SYN ? packets : null, rateLimit,
            Duration.ofSeconds(seconds))).mitigation();
        audit.record("added mitigation " + added.id() + ": " + added.remedy().describe());
        System.out.println("Added " + added.id() + " until " + time(added.expires()) + ".");
    }
}
