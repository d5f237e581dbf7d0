package org.oko.deployments.model;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.oko.app.Names;

/** The library and the deployments. */
public record Config(@JsonProperty("program") List<StoredProgram> programs,
        @JsonProperty("deployment") List<Deployment> deployments, @JsonProperty("rollout") List<Rollout> rollouts) {

    public static final Config EMPTY = new Config(List.of(), List.of(), List.of());

    /** A candidate that stands in for the deployment of its name on the switches that it has reached. */
    public record Rollout(String name, Deployment candidate, List<String> reached) {
        public Rollout {
            required(candidate, "candidate");
            reached = reached.stream().sorted().toList();
        }
    }

    public Config {
        programs = programs.stream()
            .sorted(Comparator.comparing(StoredProgram::name).thenComparingLong(StoredProgram::version)).toList();
        deployments = Names.sorted(deployments, Deployment::name);
    }

    public Optional<StoredProgram> program(String name, long version) {
        return programs.stream().filter(program -> program.name().equals(name) && program.version() == version)
            .findFirst();
    }

    public Optional<StoredProgram> newest(String name) {
        return programs.reversed().stream().filter(program -> program.name().equals(name)).findFirst();
    }

    /** The program of a deployment, or a refusal that names both. */
    public StoredProgram programOf(Deployment deployment) {
        Long version = deployment.version();
        if (version == null) {
            throw new IllegalArgumentException("deployment '" + deployment.name() + "' needs a 'version'");
        }
        return program(deployment.program(), version).orElseThrow(() -> new IllegalArgumentException("deployment '"
            + deployment.name() + "' needs version " + version + " of program '" + deployment.program()
            + "' to be in the library"));
    }

    public Optional<Deployment> deployment(String name) {
        return deployments.stream().filter(deployment -> deployment.name().equals(name)).findFirst();
    }

    public Optional<Rollout> rollout(String name) {
        return rollouts.stream().filter(rollout -> rollout.name().equals(name)).findFirst();
    }

    public List<Deployment> deploymentsAndCandidates() {
        return Stream.concat(deployments.stream(), rollouts.stream().map(Rollout::candidate)).toList();
    }

    /** What one switch should run, by name. */
    public SortedMap<String, Deployment> deploymentsOn(String switchId) {
        SortedMap<String, Deployment> wanted = new TreeMap<>();
        deployments.forEach(deployment -> wanted.put(deployment.name(), deployment));
        rollouts.stream().filter(rollout -> rollout.reached().contains(switchId))
            .forEach(rollout -> wanted.put(rollout.name(), rollout.candidate()));
        wanted.values().removeIf(deployment -> !deployment.covers(switchId));
        return wanted;
    }

    /** This config as it is once the deployment has replaced the one of its name and any roll-out of it. */
    public Config with(Deployment changed) {
        String name = changed.name();
        return new Config(programs,
            Stream.concat(deployments.stream().filter(old -> !old.name().equals(name)), Stream.of(changed)).toList(),
            rollouts.stream().filter(rollout -> !rollout.name().equals(name)).toList());
    }
}
