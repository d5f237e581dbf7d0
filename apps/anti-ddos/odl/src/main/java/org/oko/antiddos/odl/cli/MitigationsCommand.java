package org.oko.antiddos.odl.cli;

import java.util.Locale;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.antiddos.core.model.Names;
import org.oko.antiddos.core.model.Remedy;

/** {@code ddos:mitigations}. */
@Service
@Command(scope = "ddos", name = "mitigations", description = "List the mitigations, proposed and in force.")
public final class MitigationsCommand extends DdosCommand {
    @Override
    void run() {
        print("Id, State, Packets, OS, Treatment, Collateral, Dropped, Expires",
            await(antiDdos.status()).mitigations().stream().map(report -> {
                Remedy remedy = report.mitigation().remedy();
                return new Object[] {report.mitigation().id(), Names.of(report.state()),
                    remedy.signature() == null ? Names.of(remedy.kind()) : remedy.signature(), remedy.os(),
                    remedy.drops() ? "drop" : "limit to " + remedy.rateLimit() + "/s",
                    String.format(Locale.ROOT, "%.2f%%", 100 * remedy.collateral()), report.dropped(),
                    time(report.mitigation().expires())};
            }));
    }
}
