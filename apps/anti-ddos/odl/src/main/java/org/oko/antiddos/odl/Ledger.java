package org.oko.antiddos.odl;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.app.Json;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;

/** The mitigations in the config datastore, the one place that is both durable and replicated. */
record Ledger(App app, ConfigTree<Stored> tree) {
    record Stored(List<Entry> entry) {
    }

    record Entry(String id, String content) {
        Mitigation read() {
            Mitigation mitigation = Json.FIELDS.read(String.valueOf(content), Mitigation.class);
            if (!mitigation.id().equals(id)) {
                throw new IllegalArgumentException("The ledger entry '" + id + "' holds " + mitigation.id());
            }
            return mitigation;
        }
    }

    Ledger(App app) {
        this(app, app.config("anti-ddos-ledger", Stored.class));
    }

    void follow(Consumer<List<Mitigation>> listener) {
        tree.follow((before, after) -> after.entry.forEach(Entry::read), stored -> listener.accept(
            stored.stream().flatMap(present -> present.entry.stream()).flatMap(this::ifReadable).toList()));
    }

    /** Null erases. The engine's thread does not wait, as it has a rule to install. */
    void write(String id, @Nullable Mitigation mitigation) {
        tree.writeSoon(Edit.put(mitigation == null ? null : new Entry(id, Json.FIELDS.text(mitigation)), "entry", id));
    }

    private Stream<Mitigation> ifReadable(Entry entry) {
        try {
            return Stream.of(entry.read());
        } catch (IllegalArgumentException e) {
            app.log().warn("The stored mitigation {} is ignored", entry.id, e);
            return Stream.empty();
        }
    }
}
