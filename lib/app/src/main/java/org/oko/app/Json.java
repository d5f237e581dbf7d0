package org.oko.app;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Converts records to and from JSON. Unknown members are passed over, so that nodes of two releases can talk. */
public final class Json {
    /** Names as in Java. For what only Oko reads: files, and questions between nodes. */
    public static final Json FIELDS = new Json(JsonMapper.builder());
    /**
     * Names as in a YANG model: {@code maxRate} is {@code max-rate}, and {@code LOG_ONLY} is {@code log-only}.
     * Addresses, prefixes and times (to the millisecond) are text. What is null or empty is left out, and an absent
     * list reads as an empty one.
     */
    public static final Json YANG = new Json(JsonMapper.builder()
        .propertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
        .serializationInclusion(JsonInclude.Include.NON_EMPTY)
        .withConfigOverride(List.class, lists -> lists.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)))
        .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
        .addModule(TextValues.module()));

    private final ObjectMapper mapper;

    private Json(JsonMapper.Builder builder) {
        mapper = builder.disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();
    }

    public JsonNode tree(Object value) {
        return value instanceof JsonNode tree ? tree : mapper.valueToTree(value);
    }

    public byte[] bytes(Object value) {
        try {
            return mapper.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String text(Object value) {
        return new String(bytes(value), StandardCharsets.UTF_8);
    }

    /** Throws what a record's constructor throws, so that its message reaches the user as it is. */
    public <T> T read(JsonNode tree, Class<T> type) {
        try {
            return mapper.treeToValue(tree, type);
        } catch (JsonProcessingException e) {
            throw refusal(e);
        }
    }

    public <T> T read(String text, Class<T> type) {
        return read(text.getBytes(StandardCharsets.UTF_8), type);
    }

    public <T> T read(byte[] bytes, Class<T> type) {
        return read(bytes, mapper.constructType(type));
    }

    private <T> T read(byte[] bytes, JavaType type) {
        try {
            return Optional.ofNullable(mapper.<T>readValue(bytes, type))
                .orElseThrow(() -> new IllegalArgumentException("null is no " + type.getRawClass().getSimpleName()));
        } catch (JsonProcessingException e) {
            throw refusal(e);
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    public <T> Page<T> readPage(byte[] bytes, Class<T> row) {
        return read(bytes, mapper.getTypeFactory().constructParametricType(Page.class, row));
    }

    public <V> Map<String, V> readMap(byte[] bytes, Class<V> value) {
        return read(bytes, mapper.getTypeFactory().constructMapType(Map.class, String.class, value));
    }

    private static IllegalArgumentException refusal(JsonProcessingException failure) {
        return failure.getCause() instanceof IllegalArgumentException cause ? cause
            : new IllegalArgumentException(failure.getOriginalMessage(), failure);
    }
}
