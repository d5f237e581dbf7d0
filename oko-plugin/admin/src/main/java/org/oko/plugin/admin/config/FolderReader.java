package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.oko.app.Parcel;

/**
 * Reads the config of a folder by the models. Values come as text, or as {@code {"$file": entry of the parcel}},
 * {@code {"$secret": value}} or {@code {"$missing": why the secret is not there}}. Entries keep their places.
 */
final class FolderReader {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final int MAX_MISTAKES = 50;
    private static final long MAX_FILE_BYTES = 512 << 20;

    private final Parcel parcel;
    private final boolean exampleSecrets;
    private final List<Mistake> mistakes = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final Set<String> secrets = new HashSet<>();
    /** For each list that other leaves name entries of, those names by their places. */
    private final Map<String, Map<String, String>> names = new TreeMap<>();
    private long fileBytes;

    FolderReader(Parcel parcel, boolean exampleSecrets) {
        this.parcel = parcel;
        this.exampleSecrets = exampleSecrets;
    }

    /** The result is of use only if there are no {@link #mistakes}. */
    ObjectNode read(Shape top, JsonNode stored) throws IOException {
        ObjectNode config = members(top, parcel.json(Parcel.CONFIG), stored, "");
        if (mistakes.isEmpty()) {
            names.forEach((list, uses) -> requireEntries(top, config, list, uses));
        }
        return config;
    }

    /** The folder is the whole config, so what it does not define will not be there. */
    private void requireEntries(Shape top, JsonNode config, String list, Map<String, String> uses) {
        Shape shape = top;
        for (String step : list.split("/")) {
            shape = shape == null ? null : shape.children().get(step);
        }
        Set<List<String>> defined = shape == null ? Set.of() : shape.byKey(config.at("/" + list)).keySet();
        uses.forEach((pointer, name) -> {
            if (!defined.contains(List.of(name))) {
                refuse(pointer, "the folder has no '" + name + "' in " + list);
            }
        });
    }

    List<Mistake> mistakes() {
        return mistakes;
    }

    List<String> notes() {
        return notes;
    }

    /** The values that came by reference. */
    Set<String> secrets() {
        return secrets;
    }

    private ObjectNode members(Shape shape, JsonNode given, JsonNode stored, String pointer) throws IOException {
        ObjectNode read = JSON.objectNode();
        if (!given.isObject() && !given.isNull()) {
            refuse(pointer, (shape.kind() == Shape.Kind.LIST ? "an entry of '" : "'") + shape.name()
                + "' is a mapping, whose keys are " + known(shape));
            return read;
        }
        for (var member : given.properties()) {
            String name = member.getKey();
            String place = pointer + "/" + name.replace("~", "~0").replace("/", "~1");
            Shape child = shape.children().get(name);
            if (child == null) {
                refuse(place, "unknown key '" + name + "'; " + (pointer.isEmpty() ? "the installed apps have "
                    : "'" + shape.name() + "' has ") + known(shape));
            } else if (child.controllerWritten() || shape.controllersLeaf().filter(name::equals).isPresent()) {
                refuse(place, "the controller writes '" + name + "' itself: leave it out");
            } else {
                read.set(name, node(child, member.getValue(), stored.path(name), place));
            }
        }
        shape.children().values().stream().filter(child -> !given.has(child.name()))
            .filter(child -> child.required() || shape.keys().contains(child.name()))
            .forEach(child -> refuse(pointer, "'" + shape.name() + "' needs '" + child.name() + "'"));
        return read;
    }

    private static String known(Shape shape) {
        return shape.children().values().stream().filter(child -> !child.controllerWritten()).map(Shape::name)
            .filter(name -> shape.controllersLeaf().filter(name::equals).isEmpty()).collect(Collectors.joining(", "));
    }

    private JsonNode node(Shape shape, JsonNode given, JsonNode stored, String pointer) throws IOException {
        return switch (shape.kind()) {
            case LIST, LEAF_LIST -> entries(shape, given, stored, pointer);
            case LEAF -> value(shape, given, stored, pointer);
            case CONTAINER -> shape.fileSuffix().isPresent() ? value(shape, given, stored, pointer)
                : members(shape, given, stored, pointer);
        };
    }

    private JsonNode entries(Shape list, JsonNode given, JsonNode stored, String pointer) throws IOException {
        ArrayNode read = JSON.arrayNode();
        if (!given.isArray() && !given.isNull()) {
            refuse(pointer, "'" + list.name() + "' is a list: start each entry with '- ', or write [...]");
            return read;
        }
        if (given.size() > list.maxEntries()) {
            refuse(pointer, "'" + list.name() + "' has " + given.size() + " entries, and the limit is "
                + list.maxEntries());
        }
        boolean keyed = list.kind() == Shape.Kind.LIST;
        Map<List<String>, JsonNode> old = keyed ? list.byKey(stored) : Map.of();
        Set<List<String>> seen = new HashSet<>();
        for (JsonNode entry : given) {
            String place = pointer + "/" + read.size();
            int before = mistakes.size();
            JsonNode typed = keyed
                ? members(list, entry, old.getOrDefault(list.keyOf(entry), MissingNode.getInstance()), place)
                : value(list, entry, MissingNode.getInstance(), place);
            if (mistakes.size() == before && !seen.add(list.keyOf(typed))) {
                refuse(place, "'" + list.name() + "' has '" + String.join(",", list.keyOf(typed)) + "' twice");
            }
            read.add(typed);
        }
        return read;
    }

    private JsonNode value(Shape leaf, JsonNode given, JsonNode stored, String pointer) throws IOException {
        try {
            JsonNode value = value(leaf, given, stored);
            leaf.namedList().ifPresent(list ->
                names.computeIfAbsent(list, first -> new LinkedHashMap<>()).put(pointer, value.asText()));
            return value;
        } catch (IllegalArgumentException e) {
            refuse(pointer, e.getMessage());
            return JSON.nullNode();
        }
    }

    private JsonNode value(Shape leaf, JsonNode given, JsonNode stored) throws IOException {
        String name = "'" + leaf.name() + "'";
        if (leaf.kind() == Shape.Kind.CONTAINER || leaf.type().isBinary() || leaf.type().isBulkId()) {
            if (!given.has("$file")) {
                throw new IllegalArgumentException(name + " is a file: write {$file: PATH}");
            }
            return new BinaryNode(file(given));
        }
        if (leaf.type().isEmptyType()) {
            if (!given.isNull() && !given.equals(JSON.arrayNode().addNull())) {
                throw new IllegalArgumentException(name + " takes no value: write [null], or leave it out");
            }
            return JSON.arrayNode().addNull();
        }
        if (given.has("$secret")) {
            return secret(leaf, given.get("$secret").asText());
        }
        if (given.has("$missing")) {
            return missingSecret(leaf, given.get("$missing").asText(), stored);
        }
        if (given.isNull()) {
            throw new IllegalArgumentException(name + " has no value: give one, or leave it out");
        }
        if (given.isContainerNode() && !given.has("$file")) {
            throw new IllegalArgumentException(name + " takes one value, not a " + (given.isArray() ? "list"
                : "mapping; a value that ends in ':' or holds ': ' needs quotes"));
        }
        JsonNode text = given.isContainerNode() ? JSON.textNode(utf8(file(given), name)) : given;
        if (leaf.isSecret(text)) {
            throw new IllegalArgumentException(
                name + " is a secret, which does not belong in the folder: write {$env: NAME} or {$secret-file: PATH}");
        }
        return leaf.type().read(text.asText());
    }

    private JsonNode secret(Shape leaf, String value) {
        secrets.add(value);
        try {
            return leaf.type().read(value);
        } catch (IllegalArgumentException quotesTheSecret) {
            throw new IllegalArgumentException("the secret is not a valid '" + leaf.name() + "'");
        }
    }

    private JsonNode missingSecret(Shape leaf, String why, JsonNode stored) {
        if (stored.isValueNode()) {
            notes.add(why + ", so the controller's value stays");
            secrets.add(stored.asText());
            return stored;
        }
        if (exampleSecrets && leaf.exampleSecret().isPresent()) {
            notes.add(why + ", so its value is not checked");
            return leaf.type().read(leaf.exampleSecret().orElseThrow());
        }
        throw new IllegalArgumentException(why);
    }

    private byte[] file(JsonNode reference) throws IOException {
        String name = reference.get("$file").asText();
        fileBytes += parcel.size(name);
        if (fileBytes > MAX_FILE_BYTES) {
            throw new IllegalArgumentException("the folder's files are larger than " + (MAX_FILE_BYTES >> 20) + " MiB");
        }
        return parcel.bytes(name);
    }

    private static String utf8(byte[] content, String leaf) {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(content)).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("the file of " + leaf + " is not UTF-8 text: save it as that", e);
        }
    }

    private void refuse(String pointer, String message) {
        if (mistakes.size() < MAX_MISTAKES) {
            mistakes.add(new Mistake(pointer, 0, message));
        }
    }
}
