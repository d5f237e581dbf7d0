package org.oko.antiddos.core.engine;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.oko.antiddos.core.model.Mitigation;

/** The present mitigations, kept in step with the copy that the cluster stores. */
final class MitigationStore {
    private static final int REMEMBERED = 1024;

    /** A mitigation that was withdrawn, and when. */
    record Gone(Mitigation mitigation, long time) {
    }

    private final Observer observer;
    private final Runnable changed;
    private final Consumer<Tracked> removed;
    private final Map<String, Tracked> present = new LinkedHashMap<>();
    private final LinkedHashMap<String, Gone> gone = new LinkedHashMap<>();
    private Map<String, Long> storedRevisions = Map.of();

    MitigationStore(Observer observer, Runnable changed, Consumer<Tracked> removed) {
        this.observer = observer;
        this.changed = changed;
        this.removed = removed;
    }

    List<Tracked> all() {
        return List.copyOf(present.values());
    }

    List<Tracked> of(String service) {
        return present.values().stream().filter(tracked -> tracked.mitigation().service().equals(service)).toList();
    }

    List<Mitigation> present() {
        return present.values().stream().map(Tracked::mitigation).toList();
    }

    Optional<Tracked> find(String id) {
        return Optional.ofNullable(present.get(id));
    }

    Optional<Gone> gone(String id) {
        return Optional.ofNullable(gone.get(id));
    }

    /** A revision above that of any earlier mitigation with this id. */
    long nextRevision(String id, long now) {
        return find(id).map(Tracked::mitigation).or(() -> gone(id).map(Gone::mitigation))
            .map(earlier -> Math.max(now, earlier.revision() + 1)).orElse(now);
    }

    Tracked put(Mitigation mitigation, long now) {
        Tracked tracked = take(mitigation, now);
        observer.save(mitigation);
        return tracked;
    }

    void remove(Tracked tracked, long now) {
        forget(tracked, now);
        observer.erase(tracked.mitigation());
    }

    /** Takes in the stored copy, which may lag behind this node's own changes. */
    void restore(Collection<Mitigation> stored, long now) {
        Map<String, Long> revisions = new HashMap<>();
        for (Mitigation mitigation : stored) {
            String id = mitigation.id();
            revisions.put(id, mitigation.revision());
            if (mitigation.revision() >= nextRevision(id, Long.MIN_VALUE)) {
                take(mitigation, now);
            }
        }
        for (Tracked tracked : all()) {
            Long wasStored = storedRevisions.get(tracked.id());
            if (!revisions.containsKey(tracked.id()) && wasStored != null
                    && wasStored >= tracked.mitigation().revision()) {
                forget(tracked, now);
            }
        }
        storedRevisions = revisions;
    }

    private Tracked take(Mitigation mitigation, long now) {
        Tracked tracked = present.computeIfAbsent(mitigation.id(), absent -> new Tracked(mitigation, now));
        tracked.replace(mitigation);
        changed.run();
        return tracked;
    }

    private void forget(Tracked tracked, long now) {
        present.remove(tracked.id());
        gone.putLast(tracked.id(), new Gone(tracked.mitigation(), now));
        if (gone.size() > REMEMBERED) {
            gone.pollFirstEntry();
        }
        removed.accept(tracked);
        changed.run();
    }
}
