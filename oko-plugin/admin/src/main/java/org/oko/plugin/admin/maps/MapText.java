package org.oko.plugin.admin.maps;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.oko.bpf.Layout;
import org.oko.pipeline.MapEntry;

/** The entries of one map as users write and read them. */
public record MapText(Layout key, Layout value) {
    /** One named field. */
    public record Named(String name, String value) {
    }

    /** An entry, both as text that can be given back and field by field. */
    public record Shown(String key, String value, @JsonProperty("key-field") List<Named> keyFields,
            @JsonProperty("value-field") List<Named> valueFields) {
    }

    public byte[] parseKey(String text) {
        return BadInput.in("key '" + text + "'", () -> key.fromText(text));
    }

    /** Refuses two spellings of one key, as the outcome would depend on their order. */
    public List<MapEntry> entries(List<Entry> entries) {
        Set<ByteBuffer> seen = new HashSet<>();
        return entries.stream().map(entry -> {
            byte[] bytes = parseKey(entry.key());
            if (!seen.add(ByteBuffer.wrap(bytes))) {
                throw new IllegalArgumentException("key '" + key.toText(bytes) + "' is given twice");
            }
            return new MapEntry(bytes,
                BadInput.in("value '" + entry.value() + "'", () -> value.fromText(entry.value())));
        }).toList();
    }

    public List<Shown> show(List<MapEntry> entries) {
        return entries.stream().map(entry -> new Shown(key.toText(entry.key()), value.toText(entry.value()),
            fields(key, entry.key()), fields(value, entry.value()))).toList();
    }

    private static List<Named> fields(Layout layout, byte[] bytes) {
        return layout.format(bytes).entrySet().stream().map(field -> new Named(field.getKey(), field.getValue()))
            .toList();
    }
}
