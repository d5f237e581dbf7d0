package org.oko.tools.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.eclipse.jdt.annotation.Nullable;

/** A node of a config file. A member's line is that of its key. Values are text, as only the model knows their type. */
sealed interface Item {
    int line();

    record Value(int line, @Nullable String text) implements Item {
    }

    record Mapping(int line, Map<String, Item> members) implements Item {
    }

    record Sequence(int line, List<Item> entries) implements Item {
    }

    default Item at(int otherLine) {
        return switch (this) {
            case Value value -> new Value(otherLine, value.text());
            case Mapping mapping -> new Mapping(otherLine, mapping.members());
            case Sequence sequence -> new Sequence(otherLine, sequence.entries());
        };
    }

    default JsonNode json() {
        JsonNodeFactory json = JsonNodeFactory.instance;
        return switch (this) {
            case Value value -> value.text() == null ? json.nullNode() : json.textNode(value.text());
            case Sequence sequence -> json.arrayNode().addAll(sequence.entries().stream().map(Item::json).toList());
            case Mapping mapping -> {
                ObjectNode members = json.objectNode();
                mapping.members().forEach((key, member) -> members.set(key, member.json()));
                yield members;
            }
        };
    }
}
