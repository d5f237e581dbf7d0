package org.oko.deployments.model;

import java.util.List;
import java.util.function.Function;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;

/** The library and the deployments in the config datastore. Calls block. */
public record ConfigStore(ConfigTree<Config> tree) {
    public Config config() {
        return tree.read().orElse(Config.EMPTY);
    }

    /** As {@link ConfigTree#edit}. */
    public void editConfig(Function<Config, List<Edit>> edits) {
        tree.edit(stored -> edits.apply(stored.orElse(Config.EMPTY)));
    }
}
