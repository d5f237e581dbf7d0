package org.oko.plugin.northbound.cli;

import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.plugin.northbound.inspect.Pipelines;

/** {@code oko:pipeline}. */
@Service
@Command(scope = "oko", name = "pipeline", description = "Show the stages and rules of a switch, with their counters.")
public final class PipelineCommand extends OkoCommand {
    @Argument(name = "switch", required = true, description = "The switch.")
    @Completion(Choices.Switches.class)
    String switchId;

    @Override
    void run() {
        List<Pipelines.StageView> stages =
            northbound.pipelines().describe(new Pipelines.Query(switchId)).switches().getFirst().stages();
        table(List.of("Stage", "Status", "Bypassed", "Rules", "Instances", "Reason"), stages,
            stage -> row(stage.name(), stage.status(), stage.bypassed() ? "yes" : "", stage.ruleCount(),
                stage.instances().stream().map(Pipelines.InstanceView::name).toList(), stage.reason()));
        say("");
        table(List.of("Stage", "Rule", "Table", "Priority", "Match", "Instance", "Actions", "Packets by rule name"),
            stages.stream().flatMap(stage -> stage.rules().stream().map(rule -> Map.entry(stage.name(), rule)))
                .toList(), in -> row(in.getKey(), in.getValue().name(), in.getValue().table(), in.getValue().priority(),
                in.getValue().match(), in.getValue().instance(), in.getValue().actions(), in.getValue().packets()));
    }
}
