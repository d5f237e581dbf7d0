package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.oko.app.Parcel;

/**
 * Writes an export: {@code config.json} with references in the place of files and secrets, the files, and
 * {@code keys.json}, which gives the keys of each list by its path. A reference's name follows from its place alone.
 */
final class FolderWriter {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final int MAX_STEM = 120;

    private final Parcel.Writer parcel;
    private final ObjectNode keys = JSON.objectNode();
    private final Set<String> files = new HashSet<>();

    /** The names of the nodes down to here, the keys of the entries on the way, and both in their order. */
    private record Place(List<String> names, List<String> keys, List<String> steps) {
        Place child(String name) {
            return new Place(plus(names, List.of(name)), keys, plus(steps, List.of(local(name))));
        }

        Place entry(List<String> key) {
            return new Place(names, plus(keys, key), plus(steps, key));
        }

        private static List<String> plus(List<String> first, List<String> more) {
            return Stream.concat(first.stream(), more.stream()).toList();
        }
    }

    private FolderWriter(Parcel.Writer parcel) {
        this.parcel = parcel;
    }

    static void write(Shape top, ObjectNode config, Parcel.Writer parcel) throws IOException {
        FolderWriter writer = new FolderWriter(parcel);
        parcel.add(Parcel.CONFIG, writer.members(top, config, new Place(List.of(), List.of(), List.of())));
        parcel.add("keys.json", writer.keys);
    }

    private ObjectNode members(Shape shape, JsonNode members, Place parent) throws IOException {
        ObjectNode written = JSON.objectNode();
        for (var member : members.properties()) {
            written.set(member.getKey(),
                node(shape.children().get(member.getKey()), member.getValue(), parent.child(member.getKey())));
        }
        return written;
    }

    private JsonNode node(Shape shape, JsonNode value, Place place) throws IOException {
        if (value.isObject()) {
            return members(shape, value, place);
        }
        if (shape.kind() != Shape.Kind.LIST && shape.kind() != Shape.Kind.LEAF_LIST) {
            return value(shape, value, place);
        }
        ArrayNode entries = JSON.arrayNode();
        if (shape.kind() == Shape.Kind.LIST) {
            shape.keys().forEach(keys.putArray("/" + String.join("/", place.names()))::add);
        }
        for (JsonNode entry : value) {
            entries.add(entry.isObject() ? members(shape, entry, place.entry(shape.keyOf(entry)))
                : entry.isBinary() || shape.isSecret(entry)
                    ? value(shape, entry, place.entry(List.of(Integer.toString(entries.size() + 1)))) : entry);
        }
        return entries;
    }

    private JsonNode value(Shape leaf, JsonNode value, Place place) throws IOException {
        if (leaf.isSecret(value)) {
            return JSON.objectNode().put("$env", variable(place));
        }
        if (leaf.fileSuffix().isEmpty() && !value.isBinary()) {
            return value;
        }
        String stem = "files/" + local(place.names().get(Math.min(1, place.names().size() - 1))) + "/"
            + Ascii.truncate(String.join("-", place.keys().isEmpty() ? place.steps() : place.keys())
                .replaceAll("^\\.|[^\\w.-]", "_"), MAX_STEM, "");
        String suffix = "." + leaf.fileSuffix().orElse("bin");
        String name = stem + suffix;
        for (int number = 2; !files.add(name); number++) {
            name = stem + "_" + number + suffix;
        }
        parcel.add(name, value.isBinary() ? value.binaryValue() : value.asText().getBytes(StandardCharsets.UTF_8));
        return JSON.objectNode().put("$file", name);
    }

    /** Keys such as {@code a-b} and {@code a.b} must not share a variable, so all but the plainest add a hash. */
    private static String variable(Place place) {
        String path = String.join("/", place.steps());
        boolean plain = place.keys().size() < 2 && place.keys().stream().allMatch(key -> key.matches("[a-z0-9-]+"));
        String hash = plain ? ""
            : "_" + Hashing.sha256().hashString(path, StandardCharsets.UTF_8).toString().substring(0, 6);
        return ("OKO_" + path.replaceAll("\\W", "_") + hash).toUpperCase(Locale.ROOT);
    }

    private static String local(String name) {
        return name.substring(name.indexOf(':') + 1);
    }
}
