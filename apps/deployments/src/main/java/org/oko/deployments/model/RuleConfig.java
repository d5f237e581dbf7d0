package org.oko.deployments.model;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.stage.SetUse;

/** A rule of a deployment. Its match and actions stay in the shape of OpenDaylight's flow model. */
public record RuleConfig(String name, @Nullable Integer table, @Nullable Integer priority, @Nullable String instance,
        @Nullable Boolean unfiltered, ObjectNode match, @JsonProperty("action") List<ObjectNode> actions,
        @Nullable Integer goToTable, @Nullable String sourceSet, @Nullable String destinationSet,
        @Nullable Boolean allowList) {

    public RuleConfig {
        required(name, "name");
        match = (ObjectNode) canonical(match == null ? JsonNodeFactory.instance.objectNode() : match, false);
        actions = actions.stream().map(action -> (ObjectNode) canonical(action, true))
            .sorted(Comparator.comparingInt(action -> action.path("order").asInt())).toList();
    }

    public boolean drops() {
        return actions.stream().anyMatch(action -> action.has("drop-action"));
    }

    public @Nullable SetUse source() {
        return use(sourceSet);
    }

    public @Nullable SetUse destination() {
        return use(destinationSet);
    }

    private @Nullable SetUse use(@Nullable String set) {
        return set == null ? null : new SetUse(set, allowList == null ? drops() || goToTable != null : !allowList);
    }

    /**
     * A rule must equal itself after it has been stored, whoever typed it. So leaves become text, and a match loses
     * its empty containers, as it does in the datastore.
     */
    private static JsonNode canonical(JsonNode node, boolean keepEmpty) {
        if (!node.isObject()) {
            return node.isArray() ? node : JsonNodeFactory.instance.textNode(node.asText());
        }
        ObjectNode kept = JsonNodeFactory.instance.objectNode();
        node.properties().forEach(child -> {
            JsonNode value = canonical(child.getValue(), keepEmpty);
            if (keepEmpty || !value.isObject() || !value.isEmpty()) {
                kept.set(child.getKey(), value);
            }
        });
        return kept;
    }
}
