package org.oko.compiler.server;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.oko.compiler.core.Diagnostic;
import org.oko.compiler.server.Problem.Kind;

/** One object of a request, read strictly: an unknown key or a wrong type is an error that names it. */
final class Json {
    private static final int MAX_DEPTH = 8;
    private static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
        .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
        .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build()).build())
        .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private final JsonNode node;

    Json(JsonNode node, String... keys) throws Problem {
        this.node = node;
        List<String> known = List.of(keys);
        require(node.isObject(), "expected a JSON object with the keys " + known);
        for (var field : node.properties()) {
            require(known.contains(field.getKey()), "unknown key '" + field.getKey() + "'; expected one of " + known);
        }
    }

    static Json parse(byte[] body, String... keys) throws Problem {
        try {
            return new Json(MAPPER.readTree(body), keys);
        } catch (JsonProcessingException e) {
            String place = e.getLocation() == null ? ""
                : " at line " + e.getLocation().getLineNr() + ", column " + e.getLocation().getColumnNr();
            throw new Problem(Kind.BAD_REQUEST, "the body is not JSON" + place + ": " + e.getOriginalMessage());
        } catch (IOException e) {
            throw new Problem(Kind.BAD_REQUEST, "the body is not JSON: " + e.getMessage());
        }
    }

    String text(String key) throws Problem {
        require(node.path(key).isTextual(), "'" + key + "' must be a string");
        return node.get(key).textValue();
    }

    String text(String key, String absent) throws Problem {
        return node.hasNonNull(key) ? text(key) : absent;
    }

    boolean flag(String key) throws Problem {
        require(!node.hasNonNull(key) || node.get(key).isBoolean(), "'" + key + "' must be true or false");
        return node.path(key).booleanValue();
    }

    int integer(String key) throws Problem {
        require(!node.hasNonNull(key) || node.get(key).isInt(), "'" + key + "' must be a 32-bit whole number");
        return node.path(key).intValue();
    }

    byte[] base64(String key) throws Problem {
        text(key);
        try {
            return node.get(key).binaryValue();
        } catch (IOException e) {
            throw new Problem(Kind.BAD_REQUEST, "'" + key + "' must be in base64");
        }
    }

    JsonNode array(String key) throws Problem {
        require(node.path(key).isArray(), "'" + key + "' must be an array");
        return node.get(key);
    }

    <E extends Enum<E>> E choice(String key, E absent) throws Problem {
        String given = text(key, absent.name()).strip();
        List<E> choices = List.of(absent.getDeclaringClass().getEnumConstants());
        return choices.stream().filter(choice -> choice.name().equalsIgnoreCase(given)).findFirst().orElseThrow(
            () -> new Problem(Kind.BAD_REQUEST, "'" + key + "' must be one of "
                + choices.toString().toLowerCase(Locale.ROOT)));
    }

    Map<String, String> texts(String key) throws Problem {
        Map<String, String> texts = new TreeMap<>();
        for (var field : members(key)) {
            require(field.getValue().isTextual() || field.getValue().isIntegralNumber(),
                "'" + field.getKey() + "' in '" + key + "' must be a string");
            texts.put(field.getKey(), field.getValue().asText());
        }
        return texts;
    }

    Map<String, Long> numbers(String key) throws Problem {
        Map<String, Long> numbers = new TreeMap<>();
        for (var field : members(key)) {
            require(field.getValue().isInt() || field.getValue().isLong(),
                "'" + field.getKey() + "' in '" + key + "' must be a signed 64-bit whole number");
            numbers.put(field.getKey(), field.getValue().longValue());
        }
        return numbers;
    }

    private Iterable<Map.Entry<String, JsonNode>> members(String key) throws Problem {
        require(!node.hasNonNull(key) || node.get(key).isObject(), "'" + key + "' must be an object");
        return node.path(key).properties();
    }

    static void require(boolean condition, String complaint) throws Problem {
        if (!condition) {
            throw new Problem(Kind.BAD_REQUEST, complaint);
        }
    }

    static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    static ArrayNode diagnostics(List<Diagnostic> diagnostics) {
        ArrayNode array = MAPPER.createArrayNode();
        diagnostics.forEach(one -> array.addObject().put("file", one.file()).put("line", one.line())
            .put("column", one.column()).put("severity", one.severity()).put("message", one.message())
            .put("text", one.toString()));
        return array;
    }

    static byte[] bytes(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
