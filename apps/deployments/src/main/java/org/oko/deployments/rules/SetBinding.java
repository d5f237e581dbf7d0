package org.oko.deployments.rules;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetMembers;
import org.oko.app.stage.SetRules;
import org.oko.app.stage.SetUse;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.RuleConfig;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.admin.maps.BadInput;

/**
 * Puts the named sets into a deployment's rules and maps. Each deployment has maps of its own, so that one can stay at
 * its last good contents while another goes on.
 */
final class SetBinding {
    private SetBinding() {
    }

    static StageSpec bind(StageSpec bare, Deployment deployment, SetContents sets, Capabilities capabilities) {
        if (deployment.sets().isEmpty()) {
            return bare;
        }
        SetRules narrowing =
            new SetRules(capabilities.has(Capabilities.Feature.PREFIX_MAPS), Deployment.qualify(deployment.name(), ""));
        Map<String, RuleConfig> configs = new HashMap<>();
        deployment.rules().forEach(rule -> configs.put(Deployment.qualify(deployment.name(), rule.name()), rule));
        List<Rule> rules = new ArrayList<>();
        for (Rule rule : bare.rules()) {
            RuleConfig config = configs.get(rule.name());
            rules.addAll(BadInput.in("rule '" + config.name() + "'", () ->
                narrowing.narrow(rule, members(sets, config.source()), members(sets, config.destination()))));
        }
        List<ProgramInstance> instances = new ArrayList<>(narrowing.instances());
        bare.instances().forEach(instance -> instances.add(fill(instance, deployment, sets)));
        return new StageSpec(instances, rules);
    }

    private static ProgramInstance fill(ProgramInstance bare, Deployment deployment, SetContents sets) {
        ProgramInstance filled = bare;
        for (Deployment.Instance config : deployment.instances()) {
            for (Deployment.MapConfig map : config.maps()) {
                SetUse use = map.use();
                if (use != null && Deployment.qualify(deployment.name(), config.name()).equals(bare.name())) {
                    filled = filled.withPrefixes(map.name(), sets.require(use).prefixes());
                }
            }
        }
        return filled;
    }

    private static @Nullable SetMembers members(SetContents sets, @Nullable SetUse use) {
        return use == null ? null : sets.require(use);
    }
}
