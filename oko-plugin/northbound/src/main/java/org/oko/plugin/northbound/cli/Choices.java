package org.oko.plugin.northbound.cli;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.CommandLine;
import org.apache.karaf.shell.api.console.Completer;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.completers.StringsCompleter;
import org.oko.pipeline.Stage;
import org.oko.plugin.northbound.Northbound;
import org.oko.plugin.northbound.model.Deployment;
import org.oko.plugin.northbound.model.MapDescription;
import org.oko.plugin.northbound.model.Names;
import org.oko.plugin.northbound.model.StoredProgram;

/** Tab completion from the controller's present config and state. */
public abstract class Choices implements Completer {
    @Reference
    Northbound northbound;

    abstract Stream<String> choices(List<String> typed);

    @Override
    public final int complete(Session session, CommandLine line, List<String> candidates) {
        List<String> typed = List.of(line.getArguments());
        if (typed.size() == 1) {
            // Karaf shows each earlier argument to its completer alone, and gives up on a name that is still new.
            candidates.addAll(typed);
            return 0;
        }
        return new StringsCompleter(choices(typed).toList()).complete(session, line, candidates);
    }

    /** The connected switches. */
    @Service
    public static final class Switches extends Choices {
        @Override
        Stream<String> choices(List<String> typed) {
            return northbound.state().switches().keySet().stream();
        }
    }

    /** The names in the library. */
    @Service
    public static final class Programs extends Choices {
        @Override
        Stream<String> choices(List<String> typed) {
            return northbound.config().programs().stream().map(StoredProgram::name);
        }
    }

    /** The deployments. */
    @Service
    public static final class DeploymentNames extends Choices {
        @Override
        Stream<String> choices(List<String> typed) {
            return northbound.config().deploymentsAndCandidates().stream().map(Deployment::name);
        }
    }

    /** The stages that can be skipped. */
    @Service
    public static final class Stages extends Choices {
        @Override
        Stream<String> choices(List<String> typed) {
            return Stream.of(Stage.values()).filter(stage -> stage != Stage.FORWARDING).map(Names::of);
        }
    }

    /** The maps of the deployment that the line names. */
    @Service
    public static final class MapNames extends Choices {
        @Override
        Stream<String> choices(List<String> typed) {
            return northbound.library().list().stream()
                .filter(program -> !Collections.disjoint(program.deployments(), typed))
                .flatMap(program -> program.maps().stream()).map(MapDescription::name);
        }
    }
}
