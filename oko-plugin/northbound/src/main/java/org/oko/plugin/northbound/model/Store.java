package org.oko.plugin.northbound.model;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.eclipse.jdt.annotation.Nullable;

/** The two datastores, as far as this module needs them. Calls block until they are done. */
public interface Store {
    /** Puts or deletes one entry of a list. */
    record Edit(String list, Map<String, Object> key, @Nullable Object value) {
        public static Edit put(StoredProgram program) {
            return new Edit("program", Map.of("name", program.name(), "version", program.version()), program);
        }

        public static Edit put(String list, String keyLeaf, String key, Object value) {
            return new Edit(list, Map.of(keyLeaf, key), value);
        }

        public static Edit delete(StoredProgram program) {
            return new Edit("program", put(program).key(), null);
        }

        public static Edit delete(String list, String keyLeaf, String key) {
            return new Edit(list, Map.of(keyLeaf, key), null);
        }
    }

    Config config();

    /**
     * Commits the edits together. The function runs again if another writer came first.
     *
     * @throws IllegalArgumentException if the new config is refused
     */
    void editConfig(Function<Config, List<Edit>> edits);

    void editState(List<Edit> edits);
}
