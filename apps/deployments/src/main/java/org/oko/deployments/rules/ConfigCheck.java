package org.oko.deployments.rules;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.oko.deployments.library.Library;
import org.oko.deployments.library.Variants;
import org.oko.deployments.model.Config;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.StoredProgram;
import org.oko.pipeline.Match;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.admin.maps.BadInput;
import org.oko.plugin.api.SwitchId;

/** Decides whether a change of the config may be committed. A refusal names the cause. */
public final class ConfigCheck {
    static final int MAX_PROGRAMS = 1000;
    static final long MAX_LIBRARY_BYTES = 32 << 20;
    static final int MAX_DEPLOYMENTS = 256;
    static final int MAX_RULES = 1000;
    static final int MAX_INSTANCES = 64;
    static final int MAX_ENTRIES = 100_000;

    private record Slot(StageId stage, int table, int priority, Match match) {
    }

    private record Placed(Deployment deployment, Rule rule) {
    }

    private final Variants variants;
    private final Specs specs;

    public ConfigCheck(Variants variants, Specs specs) {
        this.variants = variants;
        this.specs = specs;
    }

    public void check(Config before, Config after) {
        limit("program versions", after.programs().size(), MAX_PROGRAMS);
        limit("bytes in the library", after.programs().stream().mapToLong(StoredProgram::size).sum(),
            MAX_LIBRARY_BYTES);
        limit("deployments", after.deploymentsAndCandidates().size(), MAX_DEPLOYMENTS);
        Set<StoredProgram> verified = new HashSet<>(before.programs());
        after.programs().stream().filter(program -> !verified.contains(program)).forEach(this::checkProgram);
        for (Config.Rollout rollout : after.rollouts()) {
            if (!rollout.name().equals(rollout.candidate().name())) {
                throw new IllegalArgumentException("roll-out '" + rollout.name() + "' needs a candidate of that name");
            }
        }
        Set<Deployment> checked = new HashSet<>(before.deploymentsAndCandidates());
        for (Deployment deployment : after.deploymentsAndCandidates()) {
            if (!verified.contains(after.programOf(deployment)) || !checked.contains(deployment)) {
                BadInput.in("deployment '" + deployment.name() + "'", () -> checkDeployment(deployment, after));
            }
        }
        checkSlots(after.deploymentsAndCandidates());
    }

    private void checkProgram(StoredProgram program) {
        if (program.targets().isEmpty()) {
            throw new IllegalArgumentException(program + " has no object: add programs with the load-program RPC");
        }
        program.targets()
            .forEach(target -> BadInput.in(program, () -> Library.verify(variants, program.elf(target), target)));
    }

    private StageSpec checkDeployment(Deployment deployment, Config config) {
        deployment.switches().forEach(SwitchId::parse);
        limit("rules", deployment.rules().size(), MAX_RULES);
        limit("instances", deployment.instances().size(), MAX_INSTANCES);
        limit("configured map entries", deployment.instances().stream().flatMap(instance -> instance.maps().stream())
            .mapToLong(map -> map.entries().size()).sum(), MAX_ENTRIES);
        Release release = Release.of(deployment, config);
        StageSpec spec = specs.of(release, release.program().targets().getFirst());
        checkEachInstanceIsMetOnce(spec.rules());
        return spec;
    }

    /** Programs have side effects: one that two rules ran on one packet would count it twice. */
    private static void checkEachInstanceIsMetOnce(List<Rule> rules) {
        for (int index = 0; index < rules.size(); index++) {
            Rule first = rules.get(index);
            for (Rule second : rules.subList(index + 1, rules.size())) {
                if (first.instance() != null && Objects.equals(first.instance(), second.instance())
                        && first.match().overlaps(second.match())) {
                    throw new IllegalArgumentException("rules '" + first.name() + "' and '" + second.name()
                        + "' could both run one instance on one packet: keep their matches apart, or give each an "
                        + "instance of its own");
                }
            }
        }
    }

    private static void checkSlots(List<Deployment> deployments) {
        Map<Slot, List<Placed>> taken = new HashMap<>();
        for (Deployment deployment : deployments) {
            for (Rule rule : Rules.read(deployment)) {
                List<Placed> rivals = taken.computeIfAbsent(
                    new Slot(deployment.stage(), rule.table(), rule.priority(), rule.match()),
                    slot -> new ArrayList<>());
                for (Placed rival : rivals) {
                    if (!rival.deployment().name().equals(deployment.name())
                            && rival.deployment().sharesSwitchWith(deployment)) {
                        throw new IllegalArgumentException("rules '" + rival.rule().name() + "' and '" + rule.name()
                            + "' have the same table, priority and match, so a switch would take them as one: "
                            + "give one another priority");
                    }
                }
                rivals.add(new Placed(deployment, rule));
            }
        }
    }

    private static void limit(String what, long count, long most) {
        if (count > most) {
            throw new IllegalArgumentException("there may be at most " + most + " " + what + ", not " + count);
        }
    }
}
