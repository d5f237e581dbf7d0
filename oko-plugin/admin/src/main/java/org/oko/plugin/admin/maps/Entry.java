package org.oko.plugin.admin.maps;

import static org.oko.plugin.api.Rpcs.required;

/** A map entry as text. */
public record Entry(String key, String value) {
    public Entry {
        required(key, "key");
        required(value, "value");
    }
}
