package org.oko.plugin.admin.pipeline;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;

/** The emergency commands. Each is stored in the config, so it holds over restarts, and audited with its reason. */
public final class Overrides {
    /** The input of {@code bypass-stage}. */
    public record Bypass(@Nullable String stage, @Nullable String appStage,
            @JsonProperty("switch") List<String> switches, String reason, boolean lift) {
    }

    /** The input of {@code exempt-address}. */
    public record Exempt(String prefix, @JsonProperty("stage") List<String> stages,
            @JsonProperty("app-stage") List<String> appStages, String reason, boolean lift) {
    }

    private final App app;
    private final ConfigTree<PipelineConfig> tree;
    private final InstantSource clock;

    public Overrides(App app, ConfigTree<PipelineConfig> tree, InstantSource clock) {
        this.app = app;
        this.tree = tree;
        this.clock = clock;
        app.action("bypass-stage", Bypass.class, this::bypass);
        app.action("exempt-address", Exempt.class, this::exempt);
    }

    /** Adds the switches to the stage's bypass, or takes them out of it. No switches means all. */
    public void bypass(Bypass request) {
        StageId id = stage(required(request.stage() == null ? request.appStage() : request.stage(), "stage"),
            request.lift());
        String stage = id.name();
        String reason = reason(request.reason());
        List<String> named = request.switches().stream().map(one -> SwitchId.parse(one).toString()).toList();
        editConfig(config -> {
            Optional<PipelineConfig.Bypass> old = config.bypass(id);
            if (request.lift()) {
                return List.of(lift(old.orElseThrow(() ->
                    new NoSuchElementException("the " + stage + " stage is not bypassed")), named));
            }
            boolean everywhere = named.isEmpty() || old.filter(set -> set.switches().isEmpty()).isPresent();
            List<String> switches = everywhere ? List.of()
                : Stream.concat(old.stream().flatMap(set -> set.switches().stream()), named.stream()).toList();
            return List.of(edit(stage, new PipelineConfig.Bypass(stage, switches, reason, now())));
        });
        app.audit().record((request.lift() ? "lifted the bypass of the " : "bypassed the ") + stage + " stage on "
            + (named.isEmpty() ? "every switch" : String.join(", ", named)) + ": " + reason);
    }

    private static Edit lift(PipelineConfig.Bypass old, List<String> named) {
        if (!old.switches().containsAll(named)) {
            throw new IllegalArgumentException("the " + old.stage() + " stage is bypassed on "
                + (old.switches().isEmpty() ? "every switch, so lift it without naming any"
                    : String.join(", ", old.switches()) + " only"));
        }
        List<String> left = old.switches().stream().filter(id -> !named.contains(id)).toList();
        return named.isEmpty() || left.isEmpty() ? edit(old.stage(), null)
            : edit(old.stage(), new PipelineConfig.Bypass(old.stage(), left, old.reason(), old.since()));
    }

    /** Sets the stages that the prefix skips, or ends its exemption. No stages means all. */
    public void exempt(Exempt request) {
        IpPrefix prefix = IpPrefix.parse(required(request.prefix(), "prefix"));
        String reason = reason(request.reason());
        IpPrefix.hostBitsWarning(request.prefix()).ifPresent(warning -> app.log().warn("The exemption {}", warning));
        List<String> stages = Stream.concat(request.stages().stream(), request.appStages().stream())
            .map(stage -> stage(stage, request.lift()).name()).distinct().toList();
        Map<Boolean, List<String>> builtIn =
            stages.stream().collect(Collectors.partitioningBy(stage -> new StageId(stage).builtIn().isPresent()));
        editConfig(config -> {
            List<Edit> edits = new ArrayList<>();
            config.exemptions().stream().map(PipelineConfig.Exemption::prefix)
                .filter(old -> IpPrefix.parse(old).equals(prefix))
                .forEach(old -> edits.add(Edit.delete("exemption", old)));
            if (!request.lift()) {
                edits.add(Edit.put(new PipelineConfig.Exemption(prefix.toString(), builtIn.get(true),
                    builtIn.get(false), reason, now()), "exemption", prefix));
            } else if (edits.isEmpty()) {
                throw new NoSuchElementException(prefix + " is not exempt");
            }
            return edits;
        });
        app.audit().record((request.lift() ? "lifted the exemption of " + prefix
            : "exempted " + prefix + " from " + (stages.isEmpty() ? "every stage" : String.join(", ", stages)))
            + ": " + reason);
    }

    private void editConfig(Function<PipelineConfig, List<Edit>> edits) {
        tree.edit(stored -> edits.apply(stored.orElse(PipelineConfig.NONE)));
    }

    private static Edit edit(String stage, PipelineConfig.@Nullable Bypass bypass) {
        return Edit.put(bypass, new StageId(stage).builtIn().isPresent() ? "bypass" : "app-bypass", stage);
    }

    /** An override may be lifted after its stage's app has gone. */
    private StageId stage(String given, boolean lift) {
        String name = given.strip().toLowerCase(Locale.ROOT);
        Set<String> known = PipelineConfig.stagesOf(app);
        if (!lift && !known.contains(name)) {
            throw new IllegalArgumentException(
                "'" + given + "' is not a stage that can be skipped: those are " + String.join(", ", known));
        }
        return new StageId(name);
    }

    private static String reason(@Nullable String given) {
        if (given == null || given.isBlank()) {
            throw new IllegalArgumentException("'reason' is required, for the audit log");
        }
        return given.strip();
    }

    private String now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
