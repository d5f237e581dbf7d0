package org.oko.plugin.host;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.gson.JsonParseException;
import com.google.gson.stream.JsonReader;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.oko.app.Json;
import org.oko.plugin.host.store.ConfigStorage;
import org.oko.plugin.host.store.ConfigView;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.stream.NormalizedNodeWriter;
import org.opendaylight.yangtools.yang.data.codec.gson.JSONCodecFactorySupplier;
import org.opendaylight.yangtools.yang.data.codec.gson.JSONNormalizedNodeStreamWriter;
import org.opendaylight.yangtools.yang.data.codec.gson.JsonParserStream;
import org.opendaylight.yangtools.yang.data.codec.gson.JsonWriterFactory;
import org.opendaylight.yangtools.yang.data.impl.schema.ImmutableNormalizedNodeStreamWriter;
import org.opendaylight.yangtools.yang.data.impl.schema.NormalizationResultHolder;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;

/**
 * The config of all {@code oko-*} modules, as JSON of RFC 7951 with a member such as {@code oko-firewall:firewall} for
 * each container. It is whole: nothing in it stands for spilled nodes. The methods block, and refuse config with an
 * {@link IllegalArgumentException} whose message starts with the container's name.
 */
public final class WholeConfig {
    private final ConfigStorage storage;
    private final DOMSchemaService schemas;

    WholeConfig(ConfigStorage storage, DOMSchemaService schemas) {
        this.storage = storage;
        this.schemas = schemas;
    }

    /** Members and the entries of unordered lists come in no fixed order. */
    public ObjectNode read() {
        return storage.read(view -> toJson(view, schemas.getGlobalContext()));
    }

    /** Holds the given containers to their models and to the checks of the running apps. It changes nothing. */
    public void check(ObjectNode config) {
        EffectiveModelContext models = schemas.getGlobalContext();
        containers(models, config).forEach((name, top) -> {
            if (config.has(name)) {
                blaming(name, () -> storage.check(top, parse(models, name, config.get(name))));
            }
        });
    }

    /**
     * Makes the function's result the whole config, at any size, or changes nothing. A container that it leaves out is
     * deleted. The function may change its argument, and runs again if another writer came first.
     */
    public void replace(UnaryOperator<ObjectNode> edit) {
        storage.change(transaction -> {
            EffectiveModelContext models = schemas.getGlobalContext();
            ObjectNode before = toJson(transaction, models);
            ObjectNode after = edit.apply(before.deepCopy());
            containers(models, after).forEach((name, top) -> {
                if (!Objects.equals(before.get(name), after.get(name))) {
                    blaming(name, () ->
                        transaction.replace(top, after.has(name) ? parse(models, name, after.get(name)) : null));
                }
            });
            return after;
        });
    }

    /** All of them by name. Refuses config that has another. */
    private static Map<String, DataSchemaNode> containers(EffectiveModelContext models, ObjectNode config) {
        Map<String, DataSchemaNode> known = new LinkedHashMap<>();
        for (DataSchemaNode top : ConfigStorage.containers(models)) {
            known.put(models.findModule(top.getQName().getModule()).orElseThrow().getName() + ":"
                + top.getQName().getLocalName(), top);
        }
        config.fieldNames().forEachRemaining(name -> {
            if (!known.containsKey(name)) {
                throw new IllegalArgumentException(
                    name + ": this controller has no such config, only " + String.join(", ", known.keySet()));
            }
        });
        return known;
    }

    private static void blaming(String name, Runnable work) {
        try {
            work.run();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
        }
    }

    private static ObjectNode toJson(ConfigView view, EffectiveModelContext models) {
        ObjectNode all = JsonNodeFactory.instance.objectNode();
        for (DataSchemaNode top : ConfigStorage.containers(models)) {
            NormalizedNode node = view.whole(top);
            String text = node == null ? "" : toText(models, node);
            if (!text.isEmpty()) {
                all.setAll(Json.YANG.read(text, ObjectNode.class));
            }
        }
        return all;
    }

    private static String toText(EffectiveModelContext models, NormalizedNode node) {
        StringWriter text = new StringWriter();
        try (var writer = NormalizedNodeWriter.forStreamWriter(JSONNormalizedNodeStreamWriter.createExclusiveWriter(
                JSONCodecFactorySupplier.RFC7951.getShared(models), JsonWriterFactory.createJsonWriter(text)))) {
            writer.write(node);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** With the codec that RESTCONF uses. */
    private static NormalizedNode parse(EffectiveModelContext models, String name, JsonNode container) {
        if (!container.isObject()) {
            throw new IllegalArgumentException("a container is an object");
        }
        NormalizationResultHolder result = new NormalizationResultHolder();
        try {
            JsonParserStream.create(ImmutableNormalizedNodeStreamWriter.from(result),
                    JSONCodecFactorySupplier.RFC7951.getShared(models))
                .parse(new JsonReader(new StringReader("{\"" + name + "\":" + container + "}")));
            return result.getResult().data();
        } catch (JsonParseException | IllegalStateException | ClassCastException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}
