package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Takes config apart into what users wrote and what the controller wrote, and puts the two together again. */
final class Authorship {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Comparator<JsonNode> VALUES = (one, other) -> one.isNumber() && other.isNumber()
        ? one.decimalValue().compareTo(other.decimalValue()) : one.asText().compareTo(other.asText());

    private Authorship() {
    }

    /** A copy of what users wrote, in one order whatever the datastore's is, and without what is empty in vain. */
    static ObjectNode usersPart(Shape shape, JsonNode members) {
        ObjectNode part = JSON.objectNode();
        for (Shape child : shape.children().values()) {
            JsonNode value = members.get(child.name());
            if (value == null || child.controllerWritten()) {
                continue;
            }
            JsonNode kept = switch (child.kind()) {
                case LEAF -> value;
                case CONTAINER -> value.isObject() ? usersPart(child, value) : value;
                case LIST, LEAF_LIST -> usersEntries(child, value);
            };
            if (!kept.isContainerNode() || !kept.isEmpty() || child.presence()) {
                part.set(child.name(), kept);
            }
        }
        return part;
    }

    private static ArrayNode usersEntries(Shape list, JsonNode entries) {
        List<JsonNode> kept = new ArrayList<>();
        entries.valueStream().filter(entry -> !list.controllerWrote(entry))
            .forEach(entry -> kept.add(entry.isObject() ? usersPart(list, entry) : entry));
        if (!list.userOrdered()) {
            kept.sort(list.keys().stream().map(key -> Comparator.comparing((JsonNode entry) -> entry.path(key), VALUES))
                .reduce(Comparator::thenComparing).orElse(VALUES));
        }
        return JSON.arrayNode().addAll(kept);
    }

    /** The stored config with the users' part of some containers replaced. Null stands for none. */
    static ObjectNode replacing(Shape top, ObjectNode stored, ObjectNode parts) {
        List<String> names = parts.propertyStream().map(Map.Entry::getKey).toList();
        ObjectNode wanted = parts.deepCopy().removeNulls();
        keepControllersPart(top, wanted, JSON.objectNode().<ObjectNode>setAll(stored).retain(names));
        return JSON.objectNode().<ObjectNode>setAll(stored).remove(names).setAll(wanted);
    }

    /** Adds what the controller wrote in {@code stored}. It goes after the users' entries, which keep their places. */
    static void keepControllersPart(Shape shape, ObjectNode wanted, JsonNode stored) {
        for (Shape child : shape.children().values()) {
            JsonNode old = stored.get(child.name());
            if (old == null) {
                continue;
            }
            if (child.controllerWritten()) {
                wanted.set(child.name(), old);
            } else if (child.kind() == Shape.Kind.LIST) {
                keepEntries(child, wanted, old);
            } else if (wanted.get(child.name()) instanceof ObjectNode container) {
                keepControllersPart(child, container, old);
            } else if (child.kind() == Shape.Kind.CONTAINER && !child.presence()) {
                ObjectNode rest = JSON.objectNode();
                keepControllersPart(child, rest, old);
                if (!rest.isEmpty()) {
                    wanted.set(child.name(), rest);
                }
            }
        }
    }

    private static void keepEntries(Shape list, ObjectNode parent, JsonNode stored) {
        Map<List<String>, JsonNode> wanted = list.byKey(parent.path(list.name()));
        for (JsonNode old : stored) {
            if (wanted.get(list.keyOf(old)) instanceof ObjectNode entry) {
                keepControllersPart(list, entry, old);
            } else if (list.controllerWrote(old)) {
                parent.withArrayProperty(list.name()).add(old);
            }
        }
    }

    /** The paths of the controller's entries in lists that users write too, such as an emergency bypass. */
    static List<String> overrides(Shape shape, JsonNode members, String path) {
        List<String> found = new ArrayList<>();
        for (Shape child : shape.children().values()) {
            JsonNode value = members.get(child.name());
            if (value != null && child.kind() == Shape.Kind.CONTAINER) {
                found.addAll(overrides(child, value, path + child.name() + "/"));
            } else if (value != null && child.controllersLeaf().isPresent()) {
                value.valueStream().filter(child::controllerWrote)
                    .map(entry -> path + child.name() + "=" + String.join(",", child.keyOf(entry))).sorted()
                    .forEach(found::add);
            }
        }
        return found;
    }
}
