package org.oko.plugin.northbound.cli;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.completers.StringsCompleter;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.northbound.deploy.Deployments;
import org.oko.plugin.northbound.model.Deployment;
import org.oko.plugin.northbound.model.Names;
import org.oko.plugin.northbound.model.Parameter;
import org.oko.plugin.northbound.model.RuleConfig;
import org.oko.plugin.northbound.model.Status;

/** {@code oko:deploy}. */
@Service
@Command(scope = "oko", name = "deploy", description = "Create or change a deployment, and wait for the switches.",
    detailedDescription = "What the options do not mention stays as it is, but for the version. "
        + "--match, --action and --priority each replace that part of the deployment's one rule.")
public final class DeployCommand extends OkoCommand {
    @Reference
    Session session;

    @Argument(index = 0, name = "name", required = true, description = "The deployment.")
    @Completion(Choices.DeploymentNames.class)
    String name;

    @Argument(index = 1, name = "program", required = true, description = "A program of the library.")
    @Completion(Choices.Programs.class)
    String program;

    @Option(name = "--version", description = "The program's version. The newest by default.")
    Long version;

    @Option(name = "--switch", multiValued = true, description = "A switch to run on. All by default.")
    @Completion(Choices.Switches.class)
    List<String> switches;

    @Option(name = "--match", multiValued = true, description = "A match field, such as tcp-destination-port=80.")
    List<String> match;

    @Option(name = "--action", multiValued = true,
        description = "drop, pass, controller, output=PORT or send-maps=MAP. A new deployment needs one.")
    @Completion(value = StringsCompleter.class, values = {"drop", "pass", "controller", "output=", "send-maps="})
    List<String> actions;

    @Option(name = "--priority", description = "The rule's priority. 100 by default.")
    Integer priority;

    @Option(name = "--parameter", multiValued = true, description = "A parameter of the main instance, as NAME=VALUE.")
    List<String> parameters;

    @Option(name = "--dry-run", description = "Show what would change, and change nothing.")
    boolean dryRun;

    @Option(name = "--canary", description = "Try this switch first, and halt if any switch fails.")
    @Completion(Choices.Switches.class)
    String canary;

    @Option(name = "--batch-size", description = "How many switches each step after the canary takes.")
    Integer batchSize;

    @Override
    void run() {
        Deployment old = northbound.config().deployment(name).orElseGet(() ->
            new Deployment(name, (String) session.get("USER"), program, null, List.of(), List.of(), List.of()));
        Deployment deployment = new Deployment(name, old.owner(), program, version,
            switches == null ? old.switches() : switches.stream().map(id -> SwitchId.parse(id).toString()).toList(),
            instances(old), rules(old));
        Deployments.Result result = northbound.deployments().deploy(deployment,
            new Deployments.Options(dryRun, canary, batchSize, null));
        table(List.of("Switch", "Status", "Version", dryRun ? "Changes" : "Reason"), result.switches(),
            on -> row(on.id(), Names.of(on.status()), on.version(), on.reason() == null ? on.changes() : on.reason()));
        String summary = "Version " + result.version() + " of " + program + " as " + name + ": " + result.outcome();
        if (result.switches().stream().anyMatch(on -> on.status() == Status.FAILED)
                || result.outcome().equals(Deployments.Result.HALTED)) {
            throw new IllegalStateException(summary);
        }
        say(summary);
    }

    private List<RuleConfig> rules(Deployment old) {
        if (old.rules().isEmpty()) {
            return List.of(RuleText.rule(priority, pairs(match), orNone(actions)));
        }
        if (match == null && actions == null && priority == null) {
            return old.rules();
        }
        if (old.rules().size() > 1) {
            throw new IllegalArgumentException(name + " has several rules; change them over RESTCONF");
        }
        RuleConfig rule = old.rules().getFirst();
        RuleConfig given = RuleText.rule(priority, pairs(match), actions == null ? List.of("pass") : actions);
        return List.of(new RuleConfig(rule.name(), rule.table(), priority == null ? rule.priority() : priority,
            rule.instance(), rule.unfiltered(), (match == null ? rule : given).match(),
            (actions == null ? rule : given).actions(), actions == null ? rule.goToTable() : null));
    }

    private List<Deployment.Instance> instances(Deployment old) {
        if (parameters == null) {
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
