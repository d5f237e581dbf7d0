package org.oko.plugin.host;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.Decimal64;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.common.QNameModule;
import org.opendaylight.yangtools.yang.common.Uint64;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.ChoiceNode;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerChild;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNodeContainer;
import org.opendaylight.yangtools.yang.data.impl.codec.TypeDefinitionAwareCodec;
import org.opendaylight.yangtools.yang.model.api.ChoiceSchemaNode;
import org.opendaylight.yangtools.yang.model.api.DataNodeContainer;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;
import org.opendaylight.yangtools.yang.model.api.LeafSchemaNode;
import org.opendaylight.yangtools.yang.model.api.ListSchemaNode;
import org.opendaylight.yangtools.yang.model.api.Module;
import org.opendaylight.yangtools.yang.model.api.RpcDefinition;

/** An app's YANG module, which MD-SAL may load a moment after the app has started. It reads trees into JSON. */
final class YangModel implements Registration {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    private final QNameModule namespace;
    private final boolean withDefaults;
    private final CompletableFuture<Module> loaded = new CompletableFuture<>();
    private final Registration listening;

    /** A node of the data tree, with the empty nodes above it, from the top down. */
    record Place(YangInstanceIdentifier path, DataSchemaNode schema,
            Map<YangInstanceIdentifier, NormalizedNode> parents) {
    }

    YangModel(DOMSchemaService schemas, QNameModule namespace, boolean withDefaults) {
        this.namespace = namespace;
        this.withDefaults = withDefaults;
        listening = schemas.registerSchemaContextListener(this::look);
        look(schemas.getGlobalContext());
    }

    private void look(EffectiveModelContext context) {
        context.findModule(namespace).ifPresent(loaded::complete);
    }

    QName name(String localName) {
        return QName.create(namespace, localName);
    }

    /** Waits until it is loaded. */
    Module module() {
        return Futures.await(loaded);
    }

    RpcDefinition rpc(String rpc) {
        return module().getRpcs().stream().filter(known -> known.getQName().equals(name(rpc))).findAny().orElseThrow();
    }

    /** Follows names from the top. The name of a list is followed by the values of its keys. */
    Place find(List<?> steps) {
        YangInstanceIdentifier path = YangInstanceIdentifier.of();
        Map<YangInstanceIdentifier, NormalizedNode> parents = new LinkedHashMap<>();
        DataNodeContainer parent = module();
        for (Iterator<?> left = steps.iterator(); ;) {
            DataSchemaNode schema = parent.getDataChildByName(name(left.next().toString()));
            path = path.node(schema.getQName());
            ObjectNode key = JSON.objectNode();
            if (schema instanceof ListSchemaNode list) {
                parents.put(path, YangWriter.CONFIG.node(list, JSON.arrayNode()));
                list.getKeyDefinition().forEach(leaf -> key.put(leaf.getLocalName(), left.next().toString()));
                path = path.node(YangWriter.CONFIG.key(list, key));
            }
            if (!left.hasNext()) {
                return new Place(path, schema, parents);
            }
            parents.put(path, YangWriter.CONFIG.node(schema, key));
            parent = (DataNodeContainer) schema;
        }
    }

    /** From tree to tree, so that large binaries are not encoded as text. No names in {@code only} means all. */
    ObjectNode toJson(@Nullable DataContainerNode node, DataNodeContainer schema, Set<String> only) {
        ObjectNode object = JSON.objectNode();
        for (DataContainerChild child : node == null ? List.<DataContainerChild>of() : node.body()) {
            QName name = child.name().getNodeType();
            if (child instanceof ChoiceNode choice) {
                // A case holds the nodes of the data tree, and the choice's own node is not one of them.
                for (var option : ((ChoiceSchemaNode) schema.getDataChildByName(name)).getCases()) {
                    if (choice.body().stream().map(inner -> inner.name().getNodeType())
                            .allMatch(inner -> option.dataChildByName(inner) != null)) {
                        object.setAll(toJson(choice, option, only));
                        break;
                    }
                }
            } else if (only.isEmpty() || only.contains(name.getLocalName())) {
                // Other modules may have augmented this one since it was loaded.
                DataSchemaNode known = schema.dataChildByName(name);
                object.set(name.getLocalName(), known == null ? JSON.objectNode() : json(child, known));
            }
        }
        if (withDefaults) {
            addDefaults(object, schema);
        }
        return object;
    }

    private JsonNode json(NormalizedNode node, DataSchemaNode schema) {
        return switch (node) {
            case DataContainerNode container -> toJson(container, (DataNodeContainer) schema, Set.of());
            case NormalizedNodeContainer<?> list ->
                JSON.arrayNode().addAll(list.body().stream().map(entry -> json(entry, schema)).toList());
            default -> value(node.body());
        };
    }

    private static void addDefaults(ObjectNode object, DataNodeContainer schema) {
        for (DataSchemaNode child : schema.getChildNodes()) {
            String name = child.getQName().getLocalName();
            if (child instanceof LeafSchemaNode leaf && !object.has(name)) {
                leaf.getType().getDefaultValue().ifPresent(text -> object.set(name,
                    value(TypeDefinitionAwareCodec.from(leaf.getType()).deserialize(text.toString()))));
            }
        }
    }

    private static JsonNode value(Object value) {
        return switch (value) {
            case byte[] bytes -> JSON.binaryNode(bytes);
            case Boolean truth -> JSON.booleanNode(truth);
            case Decimal64 decimal -> JSON.numberNode(decimal.doubleValue());
            case Uint64 wide -> JSON.numberNode(wide.toJava());
            case Number number -> JSON.numberNode(number.longValue());
            case Set<?> bits -> JSON.textNode(String.join(" ", bits.stream().map(Object::toString).sorted().toList()));
            default -> JSON.textNode(value.toString());
        };
    }

    @Override
    public void close() {
        listening.close();
        loaded.completeExceptionally(new IllegalStateException("the YANG module " + namespace + " was never loaded"));
    }
}
