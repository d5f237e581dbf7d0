package org.oko.plugin.host;

import java.util.List;
import org.eclipse.jdt.annotation.Nullable;

/**
 * Puts or deletes one node of the config: {@code Edit.put(entry, "program", "acl", 3)}.
 *
 * @param path names below the {@link ConfigTree}, each list followed by the values of its keys; empty for the whole
 * @param value a record, a leaf's value, or null to delete
 */
public record Edit(List<Object> path, @Nullable Object value) {
    public static Edit put(@Nullable Object value, Object... path) {
        return new Edit(List.of(path), value);
    }

    public static Edit delete(Object... path) {
        return put(null, path);
    }
}
