package org.oko.sets.model;

import static org.oko.plugin.api.Rpcs.required;

import org.eclipse.jdt.annotation.Nullable;

/** Addresses in the bulk store. A small change to a large set stores only a new difference from its base. */
public record Stored(String base, @Nullable String difference) {
    public Stored {
        required(base, "base");
    }
}
