package org.oko.plugin.northbound.odl;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.northbound.model.Json;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifierWithPredicates;
import org.opendaylight.yangtools.yang.data.api.schema.ChoiceNode;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerChild;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNodeContainer;
import org.opendaylight.yangtools.yang.data.api.schema.builder.ListNodeBuilder;
import org.opendaylight.yangtools.yang.data.impl.codec.TypeDefinitionAwareCodec;
import org.opendaylight.yangtools.yang.data.spi.node.ImmutableNodes;
import org.opendaylight.yangtools.yang.model.api.ChoiceSchemaNode;
import org.opendaylight.yangtools.yang.model.api.ContainerSchemaNode;
import org.opendaylight.yangtools.yang.model.api.DataNodeContainer;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;
import org.opendaylight.yangtools.yang.model.api.LeafListSchemaNode;
import org.opendaylight.yangtools.yang.model.api.LeafSchemaNode;
import org.opendaylight.yangtools.yang.model.api.ListSchemaNode;
import org.opendaylight.yangtools.yang.model.api.TypedDataSchemaNode;

/**
 * Converts between MD-SAL's trees and JSON trees, for a model with one namespace. It goes from tree to tree, so that
 * the library's objects are not encoded as text and parsed again at every change of the config.
 */
final class YangJson {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final NormalizedNode.BuilderFactory NODES = ImmutableNodes.builderFactory();

    private YangJson() {
    }

    static <T> T read(@Nullable NormalizedNode node, Class<T> type) {
        return Json.read(node == null ? Json.object() : json(node), type);
    }

    private static JsonNode json(NormalizedNode node) {
        return switch (node) {
            case DataContainerNode container -> addChildren(Json.object(), container);
            case NormalizedNodeContainer<?> list -> JSON.arrayNode()
                .addAll(list.body().stream().map(YangJson::json).toList());
            default -> switch (node.body()) {
                case byte[] bytes -> JSON.binaryNode(bytes);
                case Boolean truth -> JSON.booleanNode(truth);
                case Number number -> JSON.numberNode(new BigInteger(number.toString()));
                case Object other -> JSON.textNode(other.toString());
            };
        };
    }

    private static ObjectNode addChildren(ObjectNode object, DataContainerNode container) {
        for (DataContainerChild child : container.body()) {
            if (child instanceof ChoiceNode choice) {
                addChildren(object, choice);
            } else {
                object.set(child.name().getNodeType().getLocalName(), json(child));
            }
        }
        return object;
    }

    static ContainerNode container(QName name, DataNodeContainer schema, JsonNode json) {
        return NODES.newContainerBuilder().withNodeIdentifier(new NodeIdentifier(name))
            .withValue(allChildren(schema, json)).build();
    }

    static MapEntryNode entry(ListSchemaNode schema, JsonNode json) {
        return NODES.newMapEntryBuilder().withNodeIdentifier(key(schema, json))
            .withValue(allChildren(schema, json)).build();
    }

    static NodeIdentifierWithPredicates key(ListSchemaNode schema, JsonNode json) {
        Map<QName, Object> key = new LinkedHashMap<>();
        for (QName leaf : schema.getKeyDefinition()) {
            key.put(leaf, value((LeafSchemaNode) schema.getDataChildByName(leaf),
                required(json.get(leaf.getLocalName()), leaf.getLocalName())));
        }
        return NodeIdentifierWithPredicates.of(schema.getQName(), key);
    }

    private static List<DataContainerChild> allChildren(DataNodeContainer schema, JsonNode json) {
        Set<String> unknown = new TreeSet<>();
        json.fieldNames().forEachRemaining(unknown::add);
        List<DataContainerChild> children = children(schema, json, unknown);
        if (!unknown.isEmpty()) {
            throw new IllegalArgumentException("the model has no " + String.join(", ", unknown) + " there");
        }
        return children;
    }

    private static List<DataContainerChild> children(DataNodeContainer schema, JsonNode json, Set<String> unread) {
        List<DataContainerChild> children = new ArrayList<>();
        for (DataSchemaNode child : schema.getChildNodes()) {
            String name = child.getQName().getLocalName();
            if (child instanceof ChoiceSchemaNode choice) {
                choice.getCases().stream().map(option -> children(option, json, unread))
                    .filter(found -> !found.isEmpty()).findFirst()
                    .ifPresent(found -> children.add(NODES.newChoiceBuilder()
                        .withNodeIdentifier(new NodeIdentifier(choice.getQName())).withValue(found).build()));
            } else if (unread.remove(name)) {
                children.add(node(child, json.get(name)));
            }
        }
        return children;
    }

    private static DataContainerChild node(DataSchemaNode schema, JsonNode json) {
        NodeIdentifier name = new NodeIdentifier(schema.getQName());
        return switch (schema) {
            case LeafSchemaNode leaf -> ImmutableNodes.leafNode(name, value(leaf, json));
            case ContainerSchemaNode container -> container(schema.getQName(), container, json);
            case LeafListSchemaNode list -> {
                ListNodeBuilder<Object, ? extends DataContainerChild> values =
                    list.isUserOrdered() ? NODES.newUserLeafSetBuilder() : NODES.newSystemLeafSetBuilder();
                values.withNodeIdentifier(name);
                json.forEach(value -> values.withChildValue(value(list, value)));
                yield values.build();
            }
            case ListSchemaNode list when list.getKeyDefinition().isEmpty() -> NODES.newUnkeyedListBuilder()
                .withNodeIdentifier(name).withValue(json.valueStream().map(entry -> NODES.newUnkeyedListEntryBuilder()
                    .withNodeIdentifier(name).withValue(allChildren(list, entry)).build()).toList()).build();
            case ListSchemaNode list -> NODES.newSystemMapBuilder().withNodeIdentifier(name)
                .withValue(json.valueStream().map(entry -> entry(list, entry)).toList()).build();
            default -> throw new IllegalArgumentException("cannot write " + schema.getQName().getLocalName());
        };
    }

    private static Object value(TypedDataSchemaNode schema, JsonNode json) {
        if (json instanceof BinaryNode binary) {
            return binary.binaryValue();
        }
        try {
            return TypeDefinitionAwareCodec.from(schema.getType()).deserialize(json.asText());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                json + " is not a valid '" + schema.getQName().getLocalName() + "': " + e.getMessage(), e);
        }
    }
}
