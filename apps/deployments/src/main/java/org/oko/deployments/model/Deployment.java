package org.oko.deployments.model;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.HostBits;
import org.oko.app.Names;
import org.oko.app.stage.SetUse;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageId;
import org.oko.plugin.admin.maps.Entry;
import org.oko.plugin.admin.maps.MapRequest;

/** A program version on some switches, with its instances and the rules that run them. */
public record Deployment(String name, @Nullable String owner, String program, @Nullable Long version,
        @JsonProperty("switch") List<String> switches, @JsonProperty("instance") List<Instance> instances,
        @JsonProperty("rule") List<RuleConfig> rules, @Nullable Boolean beforeFirewall) {

    public static final String MAIN = "main";

    /** A copy of the program with constants and maps of its own. */
    public record Instance(String name, @JsonProperty("parameter") List<Parameter> parameters,
            @JsonProperty("map") List<MapConfig> maps) {
        public Instance {
            parameters = Names.sorted(parameters, Parameter::name);
            maps = Names.sorted(maps, MapConfig::name);
        }
    }

    /** What the config says about one map of an instance. */
    public record MapConfig(String name, @Nullable Boolean carryOver, @JsonProperty("entry") List<Entry> entries,
            @Nullable String set, @Nullable Boolean allowList) {
        public MapConfig {
            entries = Names.sorted(entries, Entry::key);
        }

        public @Nullable SetUse use() {
            return set == null ? null : new SetUse(set, !Boolean.TRUE.equals(allowList));
        }
    }

    public Deployment {
        required(name, "name");
        required(program, "program");
        switches = switches.stream().distinct().sorted().toList();
        instances = Names.sorted(instances, Instance::name);
        rules = Names.sorted(rules, RuleConfig::name);
    }

    public Deployment withVersion(long number) {
        return new Deployment(name, owner, program, number, switches, instances, rules, beforeFirewall);
    }

    public boolean runsEarly() {
        return Boolean.TRUE.equals(beforeFirewall);
    }

    public StageId stage() {
        return runsEarly() ? MapRequest.EARLY_DEPLOYMENTS : Stage.DEPLOYMENTS.id();
    }

    /** The named sets that its rules and maps need. */
    public List<SetUse> sets() {
        return Stream.concat(rules.stream().flatMap(rule -> Stream.of(rule.source(), rule.destination())),
                instances.stream().flatMap(instance -> instance.maps().stream()).map(MapConfig::use))
            .filter(Objects::nonNull).distinct().toList();
    }

    /** What its rules say that is accepted, and may be a mistake. */
    public List<String> warnings() {
        return rules.stream().flatMap(rule -> HostBits.in(rule.match()).stream()
            .map(warning -> "rule '" + rule.name() + "', " + warning)).toList();
    }

    public boolean covers(String switchId) {
        return switches.isEmpty() || Collections.binarySearch(switches, switchId) >= 0;
    }

    public boolean sharesSwitchWith(Deployment other) {
        return switches.isEmpty() || switches.stream().anyMatch(other::covers);
    }

    public boolean uses(StoredProgram stored) {
        return program.equals(stored.name()) && version != null && version == stored.version();
    }

    /** The name in the stage of one of this deployment's instances or rules. */
    public static String qualify(String deployment, String part) {
        return deployment + "/" + part;
    }
}
