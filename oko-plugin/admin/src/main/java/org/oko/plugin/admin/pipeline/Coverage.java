package org.oko.plugin.admin.pipeline;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.app.Names;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;
import org.oko.plugin.host.ConfigTree;

/** Says what the stages do on all switches, and what skips them, briefly enough to be asked every few seconds. */
public final class Coverage {
    private static final int MAX_EXEMPTIONS_SHOWN = 20;

    /** How one stage stands, on any number of switches. */
    record Standing(String name, String state, String effect, String reason) {
    }

    record OfSwitch(String id, @JsonProperty("stage") List<Standing> stages) {
    }

    private final App app;
    private final ConfigTree<PipelineConfig> config;
    private final ClusterQuery<String, OfSwitch[]> nodes;

    public Coverage(App app, ConfigTree<PipelineConfig> config) {
        this.app = app;
        this.config = config;
        nodes = app.query("oko:coverage", Json.FIELDS, String.class, OfSwitch[].class, none -> here());
        app.rpc("get-coverage", this::describe);
    }

    private Leaves describe() {
        ClusterQuery.Answers<OfSwitch[]> answers = nodes.askAll("");
        List<OfSwitch> switches = answers.all().stream().flatMap(node -> List.of(node).stream())
            .sorted(Comparator.comparing(OfSwitch::id, Names.SWITCH_ORDER)).toList();
        Map<Standing, List<String>> alike = new LinkedHashMap<>();
        switches.forEach(device -> device.stages.forEach(stage ->
            alike.computeIfAbsent(stage, absent -> new ArrayList<>()).add(device.id)));
        PipelineConfig overrides = config.read().orElse(PipelineConfig.NONE);
        // While a switch changes its owner, two nodes may report it.
        return Leaves.of("silent-node", answers.silent())
            .with("switch", switches.stream().map(OfSwitch::id).distinct().toList())
            .with("stage", alike.entrySet().stream().map(group ->
                Leaves.of(group.getKey()).with("switch", group.getValue().stream().distinct().toList())).toList())
            .with("bypass", overrides.allBypasses()).with("exemptions", overrides.exemptions().size())
            .with("exemption", overrides.exemptions().stream().limit(MAX_EXEMPTIONS_SHOWN)
                .map(exemption -> Leaves.of("prefix", exemption.prefix()).with("stage", exemption.allStages())
                    .with("reason", exemption.reason()).with("since", exemption.since())).toList());
    }

    private OfSwitch[] here() {
        return app.oko().switches().stream().map(device -> new OfSwitch(device.id().toString(),
            app.stages().status(device.id()).stream().map(report -> standing(device.id(), report)).toList()))
            .toArray(OfSwitch[]::new);
    }

    /** An app that cannot make its stage declares nothing, so the plugin's report does not show that. */
    private Standing standing(SwitchId device, StageReport report) {
        Optional<String> failure = app.stageFailure(device, report.stage().id())
            .filter(why -> report.state() != StageReport.State.BYPASSED);
        return new Standing(report.stage().id().name(),
            Names.of(failure.isPresent() ? StageReport.State.REFUSED : report.state()), Names.of(report.effect()),
            failure.orElse(report.reason()));
    }
}
