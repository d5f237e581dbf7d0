package org.oko.antiddos.odl.cli;

import java.util.List;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.CommandLine;
import org.apache.karaf.shell.api.console.Completer;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.completers.StringsCompleter;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.odl.AntiDdosService;

/** Tab completion from the present status. */
public abstract class Completions implements Completer {
    @Reference
    AntiDdosService antiDdos;

    abstract Stream<String> words(Status status);

    @Override
    public final int complete(Session session, CommandLine line, List<String> candidates) {
        return new StringsCompleter(words(DdosCommand.await(antiDdos.status())).toList())
            .complete(session, line, candidates);
    }

    /** The names of the services. */
    @Service
    public static final class Services extends Completions {
        @Override
        Stream<String> words(Status status) {
            return status.services().stream().map(Status.OfService::name);
        }
    }

    /** The ids of the mitigations. */
    @Service
    public static final class Mitigations extends Completions {
        @Override
        Stream<String> words(Status status) {
            return status.mitigations().stream().map(report -> report.mitigation().id());
        }
    }
}
