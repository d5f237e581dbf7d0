package org.oko.deployments.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.RuleConfig;
import org.oko.pipeline.Action;
import org.oko.pipeline.Match;
import org.oko.pipeline.Next;
import org.oko.pipeline.Rule;
import org.oko.plugin.admin.maps.BadInput;

/** Turns configured rules into rules of a stage. */
final class Rules {
    private static final int DEFAULT_PRIORITY = 100;

    private Rules() {
    }

    static List<Rule> read(Deployment deployment) {
        return deployment.rules().stream().flatMap(rule -> read(deployment, rule).stream()).toList();
    }

    private static List<Rule> read(Deployment deployment, RuleConfig config) {
        String place = "rule '" + config.name() + "'";
        if (Boolean.TRUE.equals(config.unfiltered()) && config.instance() != null) {
            throw new IllegalArgumentException(place + " is unfiltered, but names an instance");
        }
        if ((config.sourceSet() != null || config.destinationSet() != null) && instance(config).isPresent()) {
            throw new IllegalArgumentException(place + " names a set, so it must be 'unfiltered': to run the program "
                + "on those packets, give it a 'go-to-table' with the program's rule");
        }
        List<Match> matches = BadInput.in(place, () -> Matches.read(config.match()));
        List<Action> actions = BadInput.in(place,
            () -> config.actions().stream().flatMap(action -> action(action).stream()).toList());
        if (deployment.runsEarly() && actions.stream().anyMatch(Action.Output.class::isInstance)) {
            throw new IllegalArgumentException(place + " sends packets out, which would take them past the firewall: "
                + "with 'before-firewall' a rule can drop, pass, send to the controller and send maps");
        }
        Next next = BadInput.in(place, () -> next(config, actions));
        String instance = instance(config).map(name -> Deployment.qualify(deployment.name(), name)).orElse(null);
        return matches.stream().map(match -> new Rule(Deployment.qualify(deployment.name(), config.name()),
            Objects.requireNonNullElse(config.table(), 0),
            Objects.requireNonNullElse(config.priority(), DEFAULT_PRIORITY), match, instance, actions, next, null))
            .toList();
    }

    static Optional<String> instance(RuleConfig config) {
        return Boolean.TRUE.equals(config.unfiltered()) ? Optional.empty()
            : Optional.of(Objects.requireNonNullElse(config.instance(), Deployment.MAIN));
    }

    private static Optional<Action> action(ObjectNode action) {
        String kind = action.properties().stream().map(Map.Entry::getKey).filter(name -> !name.equals("order"))
            .findFirst().orElseThrow(() -> incomplete(action));
        JsonNode body = action.get(kind);
        int maxLength = body.path("max-length").asInt(Action.Controller.WHOLE_PACKET);
        return Optional.ofNullable(switch (kind) {
            case "drop-action" -> null;
            case "output-action" -> Ports.output(leaf(action, body, "output-node-connector").asText(), maxLength);
            case "controller-action" -> new Action.Controller(leaf(action, body, "max-length").asInt());
            case "flood-action" -> new Action.Output(Action.Output.FLOOD);
            case "flood-all-action" -> new Action.Output(Action.Output.ALL);
            case "loopback-action" -> new Action.Output(Action.Output.IN_PORT);
            case "send-maps-action" -> new Action.SendMaps(
                leaf(action, body, "map").valueStream().map(JsonNode::asText).toList());
            default -> throw new IllegalArgumentException("cannot do " + kind
                + ": a rule can drop, output, flood, send to the controller and send maps");
        });
    }

    private static JsonNode leaf(ObjectNode action, JsonNode body, String name) {
        if (!body.has(name)) {
            throw incomplete(action);
        }
        return body.get(name);
    }

    /** The datastore drops an action's container if it is empty, so which action was meant is not always known. */
    private static IllegalArgumentException incomplete(ObjectNode action) {
        return new IllegalArgumentException("action " + action.path("order").asText() + " is incomplete: "
            + "output-action needs output-node-connector, controller-action max-length, and send-maps-action map");
    }

    private static Next next(RuleConfig config, List<Action> actions) {
        boolean drops = config.drops();
        Integer table = config.goToTable();
        if (table == null) {
            return drops || actions.stream().anyMatch(Action.Output.class::isInstance) ? Next.DROP : Next.PASS;
        }
        if (drops) {
            throw new IllegalArgumentException("both drops and goes to a table");
        }
        return new Next.Goto(table);
    }
}
