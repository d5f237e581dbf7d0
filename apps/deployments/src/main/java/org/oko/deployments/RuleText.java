package org.oko.deployments;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.Parameter;
import org.oko.deployments.model.RuleConfig;
import org.oko.pipeline.Action;

/** Builds a rule in the flow model's terms from the short forms of the console. */
final class RuleText {
    /** The containers that the console lets users leave out. Any other leaf is given by its path. */
    private static final Map<String, String> CONTAINERS = Map.of(
        "ip-protocol", "ip-match/", "ip-dscp", "ip-match/", "ip-ecn", "ip-match/", "vlan-id", "vlan-match/vlan-id/",
        "tcp-flags", "tcp-flags-match/", "tcp-flags-mask", "tcp-flags-match/",
        "icmpv4-type", "icmpv4-match/", "icmpv6-type", "icmpv6-match/");

    private static final String SOURCE_SET = "source-set";
    private static final String DESTINATION_SET = "destination-set";

    private RuleText() {
    }

    static RuleConfig rule(@Nullable Integer priority, List<Parameter> fields, List<String> actions) {
        if (actions.isEmpty()) {
            throw new IllegalArgumentException("say what the rule does with --action, such as --action drop");
        }
        ObjectNode match = JsonNodeFactory.instance.objectNode();
        Map<String, String> sets = new HashMap<>();
        for (Parameter field : fields) {
            String name = field.name().toLowerCase(Locale.ROOT);
            if (name.equals(SOURCE_SET) || name.equals(DESTINATION_SET)) {
                sets.put(name, field.value());
                continue;
            }
            List<String> path = List.of((CONTAINERS.getOrDefault(name, "") + name).split("/", -1));
            ObjectNode container = match;
            for (String step : path.subList(0, path.size() - 1)) {
                container = container.withObjectProperty(step);
            }
            container.put(path.getLast(), field.value());
        }
        List<ObjectNode> list = new ArrayList<>();
        actions.forEach(action -> action(action).ifPresent(node -> list.add(node.put("order", list.size()))));
        return new RuleConfig(Deployment.MAIN, null, priority, null, sets.isEmpty() ? null : true, match, list, null,
            sets.get(SOURCE_SET), sets.get(DESTINATION_SET), null);
    }

    private static Optional<ObjectNode> action(String text) {
        String[] parts = text.strip().split("\\s*=\\s*", 2);
        ObjectNode action = JsonNodeFactory.instance.objectNode();
        switch (parts[0].toLowerCase(Locale.ROOT) + (parts.length == 2 ? "=" : "")) {
            case "pass" -> {
                return Optional.empty();
            }
            case "drop" -> action.putObject("drop-action");
            case "controller" -> action.putObject("controller-action")
                .put("max-length", Action.Controller.WHOLE_PACKET);
            case "output=" -> action.putObject("output-action").put("output-node-connector", parts[1]);
            case "send-maps=" -> action.putObject("send-maps-action").putArray("map").add(parts[1]);
            default -> throw new IllegalArgumentException(
                "'" + text + "' is not an action: use drop, pass, controller, output=PORT or send-maps=MAP");
        }
        return Optional.of(action);
    }
}
