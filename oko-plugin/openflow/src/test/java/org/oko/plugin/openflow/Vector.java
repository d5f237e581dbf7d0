package org.oko.plugin.openflow;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.oko.plugin.openflow.wire.Wire;

/** A message that was recorded between upstream Oko and a client, with its decoded fields. */
record Vector(String name, boolean toSwitch, byte[] bytes, JsonNode fields) {
    static final List<Vector> ALL = load();

    static Vector named(String name) {
        return ALL.stream().filter(vector -> vector.name.equals(name)).findFirst().orElseThrow();
    }

    String type() {
        return fields.path("type").asText();
    }

    int number(String field) {
        return fields.required(field).asInt();
    }

    byte[] hex(String field) {
        return HexFormat.of().parseHex(fields.required(field).asText());
    }

    byte[] body() {
        return Arrays.copyOfRange(bytes, Wire.HEADER, bytes.length);
    }

    @Override
    public String toString() {
        return name;
    }

    private static List<Vector> load() {
        try (InputStream in = Vector.class.getResourceAsStream("/oko-vectors.json")) {
            return new ObjectMapper().readTree(in).valueStream().map(node -> new Vector(node.get("name").asText(),
                node.get("direction").asText().equals("controller-to-switch"),
                HexFormat.of().parseHex(node.get("hex").asText()), node.get("fields"))).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
