package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.model.api.ChoiceSchemaNode;
import org.opendaylight.yangtools.yang.model.api.ContainerSchemaNode;
import org.opendaylight.yangtools.yang.model.api.DataNodeContainer;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;
import org.opendaylight.yangtools.yang.model.api.ElementCountConstraint;
import org.opendaylight.yangtools.yang.model.api.ElementCountConstraintAware;
import org.opendaylight.yangtools.yang.model.api.LeafListSchemaNode;
import org.opendaylight.yangtools.yang.model.api.LeafSchemaNode;
import org.opendaylight.yangtools.yang.model.api.ListSchemaNode;
import org.opendaylight.yangtools.yang.model.api.Module;
import org.opendaylight.yangtools.yang.model.api.TypedDataSchemaNode;
import org.opendaylight.yangtools.yang.model.api.meta.DeclaredStatement;
import org.opendaylight.yangtools.yang.model.api.meta.EffectiveStatement;

/** A node of the config's models as JSON has it: choices are flattened, and the marks of oko-marks are read. */
final class Shape {
    enum Kind { CONTAINER, LIST, LEAF, LEAF_LIST }

    private static final String MARKS = "urn:oko:marks";

    private final @Nullable DataSchemaNode schema;
    private final String name;
    private final boolean inChoice;
    private final Map<String, String> marks = new HashMap<>();
    private final Map<String, Shape> children = new LinkedHashMap<>();
    private final List<String> keys;
    private final @Nullable LeafType type;

    /** The top of the config of the modules {@code oko} and {@code oko-*}. */
    Shape(EffectiveModelContext models) {
        schema = null;
        name = "";
        inChoice = false;
        keys = List.of();
        type = null;
        for (Module module : models.getModules()) {
            if (module.getName().matches("oko(?!-journal$)(-.+)?")) {
                addChildren(models, module, false);
            }
        }
        Map<String, Shape> sorted = new TreeMap<>(children);
        children.clear();
        children.putAll(sorted);
    }

    private Shape(EffectiveModelContext models, DataSchemaNode schema, String name, boolean inChoice) {
        this.schema = schema;
        this.name = name;
        this.inChoice = inChoice;
        // An extension that the parser has no code for is among the declared statements only.
        DeclaredStatement<?> declared = ((EffectiveStatement<?, ?>) schema).getDeclared();
        for (var statement : declared == null ? List.<DeclaredStatement<?>>of() : declared.declaredSubstatements()) {
            QName keyword = statement.statementDefinition().getStatementName();
            if (keyword.getNamespace().toString().equals(MARKS)) {
                marks.put(keyword.getLocalName(), String.valueOf(statement.rawArgument()));
            }
        }
        keys = schema instanceof ListSchemaNode list
            ? list.getKeyDefinition().stream().map(QName::getLocalName).toList() : List.of();
        type = schema instanceof TypedDataSchemaNode typed ? new LeafType(name, typed.getType()) : null;
        if (schema instanceof DataNodeContainer container) {
            // Keys come first, and keep their place when they are put again.
            keys.forEach(key -> children.put(key, this));
            addChildren(models, container, false);
        }
    }

    private void addChildren(EffectiveModelContext models, DataNodeContainer parent, boolean optional) {
        for (DataSchemaNode child : parent.getChildNodes()) {
            QName id = child.getQName();
            if (!child.effectiveConfig().orElse(true)) {
                continue;
            }
            if (child instanceof ChoiceSchemaNode choice) {
                choice.getCases().forEach(option -> addChildren(models, option, true));
            } else if (child instanceof DataNodeContainer || child instanceof TypedDataSchemaNode) {
                String member = schema != null && schema.getQName().getModule().equals(id.getModule())
                    ? id.getLocalName()
                    : models.findModule(id.getModule()).orElseThrow().getName() + ":" + id.getLocalName();
                children.put(member, new Shape(models, child, member, optional));
            }
        }
    }

    /** As in RFC 7951: with its module only where that changes. */
    String name() {
        return name;
    }

    QName id() {
        return Optional.ofNullable(schema).orElseThrow().getQName();
    }

    Kind kind() {
        return switch (schema) {
            case ListSchemaNode list -> Kind.LIST;
            case LeafListSchemaNode list -> Kind.LEAF_LIST;
            case LeafSchemaNode leaf -> Kind.LEAF;
            case null, default -> Kind.CONTAINER;
        };
    }

    /** In the model's order, keys first. */
    Map<String, Shape> children() {
        return children;
    }

    List<String> keys() {
        return keys;
    }

    /** What tells an entry of this list, or a value of this leaf-list, from the others. */
    List<String> keyOf(JsonNode entry) {
        return keys.isEmpty() ? List.of(entry.asText()) : keys.stream().map(key -> entry.path(key).asText()).toList();
    }

    Map<List<String>, JsonNode> byKey(JsonNode entries) {
        return entries.valueStream()
            .collect(Collectors.toMap(this::keyOf, entry -> entry, (first, again) -> first, LinkedHashMap::new));
    }

    LeafType type() {
        return Optional.ofNullable(type).orElseThrow();
    }

    boolean userOrdered() {
        return schema instanceof ListSchemaNode list && list.isUserOrdered()
            || schema instanceof LeafListSchemaNode values && values.isUserOrdered();
    }

    /** Whether it means something when it is empty. */
    boolean presence() {
        return schema instanceof ContainerSchemaNode container && container.isPresenceContainer();
    }

    boolean required() {
        return !inChoice && schema instanceof LeafSchemaNode leaf && leaf.isMandatory()
            && leaf.getWhenCondition().isEmpty();
    }

    int maxEntries() {
        return schema instanceof ElementCountConstraintAware list ? list.getElementCountConstraint()
            .map(ElementCountConstraint::getMaxElements).orElse(Integer.MAX_VALUE) : Integer.MAX_VALUE;
    }

    boolean controllerWritten() {
        return marks.containsKey("controller-written");
    }

    /** The leaf that only the controller's entries of this list have. */
    Optional<String> controllersLeaf() {
        return Optional.ofNullable(marks.get("controller-written-if"));
    }

    boolean controllerWrote(JsonNode entry) {
        return controllersLeaf().filter(entry::has).isPresent();
    }

    boolean isSecret(JsonNode value) {
        return marks.containsKey("secret")
            || marks.containsKey("secret-if") && Pattern.compile(marks.get("secret-if")).matcher(value.asText()).find();
    }

    Optional<String> exampleSecret() {
        return Optional.ofNullable(marks.get("example"));
    }

    /** The path of the list whose entries this leaf names. */
    Optional<String> namedList() {
        return Optional.ofNullable(marks.get("names"));
    }

    /** Present if a folder holds it as a file. */
    Optional<String> fileSuffix() {
        return Optional.ofNullable(marks.get("file"))
            .or(() -> kind() == Kind.LEAF && (type().isBinary() || type().isBulkId()) ? Optional.of("bin")
                : Optional.empty());
    }

    /** A copy of config in RFC 7951's form, with the values that {@link LeafType} reads. */
    ObjectNode fromStored(ObjectNode config) {
        return (ObjectNode) mapValues(config, (leaf, value) -> leaf.type().fromStored(value));
    }

    ObjectNode toStored(ObjectNode config) {
        return (ObjectNode) mapValues(config, (leaf, value) -> leaf.type().toStored(value));
    }

    /** A copy of this node's data with each value replaced. Order is kept, and so is what the model lacks. */
    JsonNode mapValues(JsonNode data, BiFunction<Shape, JsonNode, JsonNode> change) {
        if (kind() == Kind.LEAF || kind() == Kind.LEAF_LIST && !data.isArray()) {
            return change.apply(this, data);
        }
        if (data.isArray()) {
            ArrayNode entries = JsonNodeFactory.instance.arrayNode(data.size());
            data.forEach(entry -> entries.add(mapValues(entry, change)));
            return entries;
        }
        if (!data.isObject()) {
            return data;
        }
        ObjectNode members = JsonNodeFactory.instance.objectNode();
        data.forEachEntry((member, value) -> members.set(member,
            children.containsKey(member) ? children.get(member).mapValues(value, change) : value.deepCopy()));
        return members;
    }
}
