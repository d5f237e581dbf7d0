package org.oko.plugin.admin.maps;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.oko.app.Names;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Layout;

/** What a program declares about one of its maps. */
public record MapDescription(String name, String type, int keySize, int valueSize, int maxEntries,
        @JsonProperty("key-field") List<String> keyFields, @JsonProperty("value-field") List<String> valueFields) {

    public static List<MapDescription> of(BpfObject object) {
        return object.maps().stream().map(map -> new MapDescription(map.name(), Names.of(map.type()), map.keySize(),
            map.valueSize(), map.maxEntries(), names(map.key()), names(map.value()))).toList();
    }

    private static List<String> names(Layout layout) {
        return layout.fields().stream().map(field -> field.name()).toList();
    }
}
