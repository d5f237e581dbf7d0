package org.oko.plugin.impl.session;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.oko.pipeline.StageId;
import org.oko.plugin.impl.reconcile.Observation;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.impl.reconcile.Written;

/**
 * What this node remembers of one switch's stages, also after the connection has ended.
 *
 * @param written the configured entries, by storage
 */
record SwitchMemory(Map<StageId, Map<Long, Written>> written, Map<StageId, Observation> observed) {
    SwitchMemory() {
        this(new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
    }

    /** For a new connection. Where the notes do not cover values, another node may have changed those since. */
    SwitchMemory recalled(Profile profile) {
        SwitchMemory recalled = new SwitchMemory();
        written.forEach((stage, maps) -> {
            Map<Long, Written> copy = new HashMap<>(maps);
            if (profile.capabilities().staleVerdicts()) {
                copy.replaceAll((storage, entries) -> entries.withUnknownValues());
            }
            recalled.written.put(stage, copy);
        });
        return recalled;
    }
}
