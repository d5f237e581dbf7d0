package org.oko.plugin.admin.pipeline;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.host.App;

/** What the operator has asked of the pipeline. The model keeps the stages that apps register apart from the others. */
public record PipelineConfig(@Nullable Tables pipeline, @JsonProperty("bypass") List<Bypass> bypasses,
        @JsonProperty("app-bypass") List<Bypass> appBypasses, @JsonProperty("exemption") List<Exemption> exemptions) {
    public static final PipelineConfig NONE = new PipelineConfig(null, List.of(), List.of(), List.of());

    private static final int MAX_EXEMPTIONS = 1000;

    /** Where the pipeline starts and ends. */
    public record Tables(int firstTable, @Nullable Integer forwardToTable) {
    }

    /** A stage that packets skip, on these switches or on all. */
    public record Bypass(String stage, @JsonProperty("switch") List<String> switches, String reason,
            @Nullable String since) {
    }

    /** A prefix whose packets skip these stages, or all. */
    public record Exemption(String prefix, @JsonProperty("stage") List<String> stages,
            @JsonProperty("app-stage") List<String> appStages, String reason, @Nullable String since) {
        public List<String> allStages() {
            return Stream.concat(stages.stream(), appStages.stream()).toList();
        }

        Stream<PipelineSettings.Skip> skips() {
            IpPrefix exempt = IpPrefix.parse(prefix);
            return allStages().isEmpty() ? Stream.of(new PipelineSettings.Skip(null, exempt))
                : allStages().stream().map(stage -> new PipelineSettings.Skip(new StageId(stage), exempt));
        }
    }

    /** The stages that can be skipped on this node's switches, or on a switch that has yet to come. */
    public static Set<String> stagesOf(App app) {
        return Stream.concat(Stream.of(new SwitchId(0)), app.oko().switches().stream().map(OkoSwitch::id))
            .flatMap(id -> app.stages().definitions(id).stream()).filter(StageDefinition::skippable)
            .map(stage -> stage.id().name())
            .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** The prefixes that skip every stage. */
    public List<IpPrefix> exemptEverywhere() {
        return exemptions.stream().filter(exemption -> exemption.allStages().isEmpty())
            .map(exemption -> IpPrefix.parse(exemption.prefix)).toList();
    }

    public List<Bypass> allBypasses() {
        return Stream.concat(bypasses.stream(), appBypasses.stream()).toList();
    }

    public Optional<Bypass> bypass(StageId stage) {
        return allBypasses().stream().filter(bypass -> bypass.stage.equals(stage.name())).findAny();
    }

    /** Refuses settings that no switch can have at once, not when a switch asks. */
    public Function<SwitchId, PipelineSettings> settings() {
        if (exemptions.size() > MAX_EXEMPTIONS) {
            throw new IllegalArgumentException("there may be at most " + MAX_EXEMPTIONS + " exemptions");
        }
        for (Bypass bypass : appBypasses) {
            if (new StageId(bypass.stage).builtIn().isPresent()) {
                throw new IllegalArgumentException(bypass.stage + " is built in, and belongs in the list 'bypass'");
            }
        }
        allBypasses().forEach(bypass -> bypass.switches.forEach(SwitchId::parse));
        List<PipelineSettings.Skip> exempt = exemptions.stream().flatMap(Exemption::skips).toList();
        PipelineSettings widest = settings(exempt, bypass -> true);
        return id -> allBypasses().stream().allMatch(bypass -> bypass.switches.isEmpty()) ? widest
            : settings(exempt, bypass -> bypass.switches.isEmpty() || bypass.switches.contains(id.toString()));
    }

    private PipelineSettings settings(List<PipelineSettings.Skip> exempt, Predicate<Bypass> applies) {
        Tables tables = Objects.requireNonNullElse(pipeline, new Tables(0, null));
        Integer forward = tables.forwardToTable;
        return new PipelineSettings(tables.firstTable, forward == null ? OptionalInt.empty() : OptionalInt.of(forward),
            Set.of(), Set.of(), Stream.concat(exempt.stream(), allBypasses().stream().filter(applies)
                .map(bypass -> new PipelineSettings.Skip(new StageId(bypass.stage), null)))
                .collect(Collectors.toSet()));
    }
}
