package org.oko.deployments;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.deployments.model.Config;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.Parameter;
import org.oko.deployments.model.RuleConfig;
import org.oko.plugin.api.SwitchId;

/** What {@code oko:deploy} was given. What is null or empty stays as the deployment has it, but for the version. */
record DeploymentEdit(String name, String program, @Nullable Long version,
        @JsonProperty("switch") List<String> switches,
        List<String> match, @JsonProperty("action") List<String> actions, @Nullable Integer priority,
        @JsonProperty("parameter") List<String> parameters, boolean beforeFirewall, boolean afterFirewall) {
    Deployment applyTo(Config config, @Nullable String user) {
        if (beforeFirewall && afterFirewall) {
            throw new IllegalArgumentException("give --before-firewall or --after-firewall, not both");
        }
        Deployment old = config.deployment(name)
            .orElseGet(() -> new Deployment(name, user, program, null, List.of(), List.of(), List.of(), null));
        return new Deployment(name, old.owner(), program, version,
            switches.isEmpty() ? old.switches() : switches.stream().map(id -> SwitchId.parse(id).toString()).toList(),
            instances(old), rules(old), beforeFirewall || old.runsEarly() && !afterFirewall ? Boolean.TRUE : null);
    }

    static List<Parameter> pairs(List<String> given) {
        return given.stream().map(pair -> {
            String[] parts = pair.split("=", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException("expected NAME=VALUE, not '" + pair + "'");
            }
            return new Parameter(parts[0].strip(), parts[1]);
        }).toList();
    }

    private List<RuleConfig> rules(Deployment old) {
        if (old.rules().isEmpty()) {
            return List.of(RuleText.rule(priority, pairs(match), actions));
        }
        if (match.isEmpty() && actions.isEmpty() && priority == null) {
            return old.rules();
        }
        if (old.rules().size() > 1) {
            throw new IllegalArgumentException(name + " has several rules; change them over RESTCONF");
        }
        RuleConfig rule = old.rules().getFirst();
        RuleConfig given = RuleText.rule(priority, pairs(match), actions.isEmpty() ? List.of("pass") : actions);
        RuleConfig matching = match.isEmpty() ? rule : given;
        return List.of(new RuleConfig(rule.name(), rule.table(), priority == null ? rule.priority() : priority,
            rule.instance(), (matching.unfiltered() == null ? rule : matching).unfiltered(), matching.match(),
            (actions.isEmpty() ? rule : given).actions(), actions.isEmpty() ? rule.goToTable() : null,
            matching.sourceSet(), matching.destinationSet(), rule.allowList()));
    }

    private List<Deployment.Instance> instances(Deployment old) {
        if (parameters.isEmpty()) {
            return old.instances();
        }
        Map<String, Deployment.Instance> all = new HashMap<>();
        old.instances().forEach(instance -> all.put(instance.name(), instance));
        Deployment.Instance main = all.getOrDefault(Deployment.MAIN,
            new Deployment.Instance(Deployment.MAIN, List.of(), List.of()));
        Map<String, Parameter> merged = new HashMap<>();
        Stream.concat(main.parameters().stream(), pairs(parameters).stream())
            .forEach(parameter -> merged.put(parameter.name(), parameter));
        all.put(Deployment.MAIN, new Deployment.Instance(Deployment.MAIN, List.copyOf(merged.values()), main.maps()));
        return List.copyOf(all.values());
    }
}
