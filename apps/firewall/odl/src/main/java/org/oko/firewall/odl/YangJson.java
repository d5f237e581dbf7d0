package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.gson.stream.JsonReader;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.PolicyDocument;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.Firewall;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.FirewallState;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.Policy;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.state.Switch;
import org.opendaylight.yangtools.binding.DataObject;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.binding.data.codec.api.BindingNormalizedNodeSerializer;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNodeContainer;
import org.opendaylight.yangtools.yang.data.codec.gson.JSONCodecFactorySupplier;
import org.opendaylight.yangtools.yang.data.codec.gson.JsonParserStream;
import org.opendaylight.yangtools.yang.data.impl.schema.ImmutableNormalizedNodeStreamWriter;
import org.opendaylight.yangtools.yang.data.impl.schema.NormalizationResultHolder;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;
import org.opendaylight.yangtools.yang.model.util.SchemaInferenceStack;

/**
 * Between YANG data and JSON. The rest of the app speaks JSON, so that RESTCONF, the console, other cluster nodes and
 * the offline command all go through one reader.
 */
final class YangJson {
    static final DataObjectIdentifier<Firewall> FIREWALL = DataObjectIdentifier.builder(Firewall.class).build();

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private final DOMSchemaService schemas;
    private final BindingNormalizedNodeSerializer codec;
    /** Each change is read by the validator, the listener and RPCs, and leaves most policies as they were. */
    private volatile Map<JsonNode, PolicyDocument> lastRead = Map.of();

    YangJson(DOMSchemaService schemas, BindingNormalizedNodeSerializer codec) {
        this.schemas = schemas;
        this.codec = codec;
    }

    static JsonNode toJson(NormalizedNode node) {
        return switch (node) {
            case DataContainerNode container -> {
                ObjectNode object = NODES.objectNode();
                container.body().forEach(child -> object.set(child.name().getNodeType().getLocalName(), toJson(child)));
                yield object;
            }
            case NormalizedNodeContainer<?> list -> {
                ArrayNode array = NODES.arrayNode();
                list.body().forEach(element -> array.add(toJson(element)));
                yield array;
            }
            default -> switch (node.body()) {
                case Number number -> NODES.numberNode(number.longValue());
                case Boolean flag -> NODES.booleanNode(flag);
                default -> NODES.textNode(node.body().toString());
            };
        };
    }

    /** Reads and checks every policy. */
    Assignments read(Firewall config) {
        Map<JsonNode, PolicyDocument> known = lastRead;
        Map<JsonNode, PolicyDocument> documents = new HashMap<>();
        toJson(codec.toNormalizedDataObject(FIREWALL, config).node()).path("policy")
            .forEach(entry -> documents.put(entry, Objects.requireNonNullElseGet(known.get(entry),
                () -> PolicyDocument.of(entry))));
        lastRead = documents;
        return new Assignments(documents.values());
    }

    Policy toPolicy(PolicyDocument document) {
        Firewall firewall = (Firewall) top(Firewall.QNAME, "{\"policy\":[" + document.text() + "]}");
        return firewall.nonnullPolicy().values().iterator().next();
    }

    Switch toState(JsonNode entry) {
        FirewallState state = (FirewallState) top(FirewallState.QNAME, "{\"switch\":[" + entry + "]}");
        return state.nonnullSwitch().values().iterator().next();
    }

    ContainerNode toOutput(QName rpc, JsonNode output) {
        SchemaInferenceStack place = SchemaInferenceStack.of(schemas.getGlobalContext());
        place.enterSchemaTree(rpc);
        return parse(place, "output", output.toString());
    }

    private DataObject top(QName name, String json) {
        ContainerNode node = parse(SchemaInferenceStack.of(schemas.getGlobalContext()), name.getLocalName(), json);
        return Objects.requireNonNull(codec.fromNormalizedNode(YangInstanceIdentifier.of(name), node)).getValue();
    }

    private static ContainerNode parse(SchemaInferenceStack parent, String name, String json) {
        EffectiveModelContext context = parent.modelContext();
        NormalizationResultHolder result = new NormalizationResultHolder();
        try (JsonParserStream parser = JsonParserStream.create(ImmutableNormalizedNodeStreamWriter.from(result),
                JSONCodecFactorySupplier.RFC7951.getShared(context), parent.toInference())) {
            parser.parse(new JsonReader(new StringReader("{\"oko-firewall:" + name + "\":" + json + "}")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return (ContainerNode) result.getResult().data();
    }
}
