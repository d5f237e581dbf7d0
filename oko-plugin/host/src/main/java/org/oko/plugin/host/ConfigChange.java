package org.oko.plugin.host;

import java.util.List;
import java.util.Optional;
import org.oko.plugin.host.store.ConfigTransaction;

/** Edits of several parts of the config, which {@link App#change} commits together. */
public final class ConfigChange {
    private final ConfigTransaction transaction;

    ConfigChange(ConfigTransaction transaction) {
        this.transaction = transaction;
    }

    /** As it was when the change began. */
    public <T> Optional<T> read(ConfigTree<T> tree) {
        return tree.read(transaction);
    }

    public void write(ConfigTree<?> tree, List<Edit> edits) {
        edits.forEach(edit -> tree.write(transaction, edit));
    }
}
