package org.oko.plugin.northbound.deploy;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.northbound.model.Config;
import org.oko.plugin.northbound.model.Names;
import org.oko.plugin.northbound.model.Store;
import org.oko.plugin.northbound.model.Store.Edit;

/** The emergency commands. Each is stored in the config, so it holds over restarts, and audited with its reason. */
public final class Overrides {
    /** The input of {@code bypass-stage}. */
    public record Bypass(String stage, @JsonProperty("switch") List<String> switches, String reason, boolean lift) {
    }

    /** The input of {@code exempt-address}. */
    public record Exempt(String prefix, @JsonProperty("stage") List<String> stages, String reason, boolean lift) {
    }

    private final Store store;
    private final Audit audit;
    private final InstantSource clock;

    public Overrides(Store store, Audit audit, InstantSource clock) {
        this.store = store;
        this.audit = audit;
        this.clock = clock;
    }

    /** Adds the switches to the stage's bypass, or takes them out of it. No switches means all. */
    public void bypass(Bypass request) {
        String stage = Names.of(Names.stage(required(request.stage(), "stage")));
        String reason = reason(request.reason());
        List<String> named = request.switches().stream().map(id -> SwitchId.parse(id).toString()).toList();
        store.editConfig(config -> {
            Optional<Config.Bypass> old = config.bypasses().stream().filter(set -> set.stage().equals(stage)).findAny();
            if (request.lift()) {
                return List.of(lift(old.orElseThrow(() ->
                    new NoSuchElementException("the " + stage + " stage is not bypassed")), named));
            }
            boolean everywhere = named.isEmpty() || old.filter(set -> set.switches().isEmpty()).isPresent();
            List<String> switches = everywhere ? List.of()
                : Stream.concat(old.stream().flatMap(set -> set.switches().stream()), named.stream()).toList();
            return List.of(Edit.put("bypass", "stage", stage, new Config.Bypass(stage, switches, reason, now())));
        });
        audit.record((request.lift() ? "lifted the bypass of the " : "bypassed the ") + stage + " stage on "
            + (named.isEmpty() ? "every switch" : String.join(", ", named)) + ": " + reason);
    }

    private static Edit lift(Config.Bypass old, List<String> named) {
        if (!old.switches().containsAll(named)) {
            throw new IllegalArgumentException("the " + old.stage() + " stage is bypassed on "
                + (old.switches().isEmpty() ? "every switch, so lift it without naming any"
                    : String.join(", ", old.switches()) + " only"));
        }
        List<String> left = old.switches().stream().filter(id -> !named.contains(id)).toList();
        return named.isEmpty() || left.isEmpty() ? Edit.delete("bypass", "stage", old.stage())
            : Edit.put("bypass", "stage", old.stage(), new Config.Bypass(old.stage(), left, old.reason(), old.since()));
    }

    /** Sets the stages that the prefix skips, or ends its exemption. No stages means all. */
    public void exempt(Exempt request) {
        IpPrefix prefix = IpPrefix.parse(required(request.prefix(), "prefix"));
        String reason = reason(request.reason());
        List<String> stages = request.stages().stream().map(stage -> Names.of(Names.stage(stage))).toList();
        store.editConfig(config -> {
            List<Edit> edits = new ArrayList<>();
            config.exemptions().stream().map(Config.Exemption::prefix).filter(old -> IpPrefix.parse(old).equals(prefix))
                .forEach(old -> edits.add(Edit.delete("exemption", "prefix", old)));
            if (!request.lift()) {
                edits.add(Edit.put("exemption", "prefix", prefix.toString(),
                    new Config.Exemption(prefix.toString(), stages, reason, now())));
            } else if (edits.isEmpty()) {
                throw new NoSuchElementException(prefix + " is not exempt");
            }
            return edits;
        });
        audit.record((request.lift() ? "lifted the exemption of " + prefix
            : "exempted " + prefix + " from " + (stages.isEmpty() ? "every stage" : String.join(", ", stages)))
            + ": " + reason);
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
