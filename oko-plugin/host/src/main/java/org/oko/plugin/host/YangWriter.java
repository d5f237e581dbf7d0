package org.oko.plugin.host;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.oko.app.Json;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifierWithPredicates;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerChild;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.builder.CollectionNodeBuilder;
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
import org.opendaylight.yangtools.yang.model.api.type.RangeRestrictedTypeDefinition;

/** Makes MD-SAL's trees of records, for a model with one namespace. What does not fit the model is refused. */
enum YangWriter {
    /** For what a user asked for. */
    CONFIG,
    /** For state, outputs and notifications: a figure that outgrows its type stops at the end of the type's range. */
    REPORTS;

    private static final NormalizedNode.BuilderFactory NODES = ImmutableNodes.builderFactory();

    ContainerNode container(QName name, DataNodeContainer schema, Object value) {
        return NODES.newContainerBuilder().withNodeIdentifier(new NodeIdentifier(name))
            .withValue(allChildren(schema, Json.YANG.tree(value))).build();
    }

    MapEntryNode entry(ListSchemaNode schema, JsonNode json) {
        return NODES.newMapEntryBuilder().withNodeIdentifier(key(schema, json))
            .withValue(allChildren(schema, json)).build();
    }

    NodeIdentifierWithPredicates key(ListSchemaNode schema, JsonNode json) {
        Map<QName, Object> key = new LinkedHashMap<>();
        for (QName leaf : schema.getKeyDefinition()) {
            key.put(leaf, value((LeafSchemaNode) schema.getDataChildByName(leaf),
                required(json.get(leaf.getLocalName()), leaf.getLocalName())));
        }
        return NodeIdentifierWithPredicates.of(schema.getQName(), key);
    }

    /** For a list, an array gives the whole list, and an object one entry. */
    NormalizedNode node(DataSchemaNode schema, JsonNode json) {
        return schema instanceof ListSchemaNode list && json.isObject() ? entry(list, json) : child(schema, json);
    }

    private List<DataContainerChild> allChildren(DataNodeContainer schema, JsonNode json) {
        Set<String> unknown = new TreeSet<>();
        json.fieldNames().forEachRemaining(unknown::add);
        List<DataContainerChild> children = children(schema, json, unknown);
        if (!unknown.isEmpty()) {
            throw new IllegalArgumentException("the model has no " + String.join(", ", unknown) + " there");
        }
        return children;
    }

    private List<DataContainerChild> children(DataNodeContainer schema, JsonNode json, Set<String> unread) {
        List<DataContainerChild> children = new ArrayList<>();
        for (DataSchemaNode child : schema.getChildNodes()) {
            String name = child.getQName().getLocalName();
            if (child instanceof ChoiceSchemaNode choice) {
                choice.getCases().stream().map(option -> children(option, json, unread))
                    .filter(found -> !found.isEmpty()).findFirst()
                    .ifPresent(found -> children.add(NODES.newChoiceBuilder()
                        .withNodeIdentifier(new NodeIdentifier(choice.getQName())).withValue(found).build()));
            } else if (unread.remove(name)) {
                children.add(child(child, json.get(name)));
            }
        }
        return children;
    }

    private DataContainerChild child(DataSchemaNode schema, JsonNode json) {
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
            case ListSchemaNode list -> {
                CollectionNodeBuilder<MapEntryNode, ? extends MapNode> entries =
                    list.isUserOrdered() ? NODES.newUserMapBuilder() : NODES.newSystemMapBuilder();
                entries.withNodeIdentifier(name);
                json.forEach(entry -> entries.withChild(entry(list, entry)));
                yield entries.build();
            }
            default -> throw new IllegalArgumentException("cannot write " + schema.getQName().getLocalName());
        };
    }

    private Object value(TypedDataSchemaNode schema, JsonNode json) {
        if (json instanceof BinaryNode binary) {
            return binary.binaryValue();
        }
        try {
            return TypeDefinitionAwareCodec.from(schema.getType()).deserialize(json.asText());
        } catch (IllegalArgumentException e) {
            if (this == REPORTS && json.isIntegralNumber()
                    && schema.getType() instanceof RangeRestrictedTypeDefinition<?, ?> ranged) {
                var span = ranged.getRangeConstraint().orElseThrow().getAllowedRanges().span();
                return json.longValue() < span.lowerEndpoint().longValue() ? span.lowerEndpoint()
                    : span.upperEndpoint();
            }
            throw new IllegalArgumentException(
                json + " is not a valid '" + schema.getQName().getLocalName() + "': " + e.getMessage(), e);
        }
    }
}
