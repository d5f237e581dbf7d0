package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Json;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.api.Event;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;

/**
 * Rolls back an apply that is not confirmed in time. The trial is config, committed together with the apply, so
 * whichever node leads when the time is up finds it.
 */
final class Trials {
    static final String CONTAINER = "oko-config:trial";

    private static final Event.Kind ROLLED_BACK = Event.Kind.oneOff("config-rolled-back", Event.Severity.WARNING);
    private static final Event.Kind STUCK = Event.Kind.alarm("config-rollback-failed", Event.Severity.CRITICAL);
    private static final Duration RETRY = Duration.ofSeconds(5);

    private final App app;
    private final ConfigTree<Stored> tree;
    /** Null until the datastore has spoken. */
    private volatile @Nullable Stored followed;
    private Instant nextAttempt = Instant.MIN;

    record Stored(@Nullable Instant confirmBy) {
        boolean overdue(Instant now) {
            return confirmBy != null && !confirmBy.isAfter(now);
        }
    }

    Trials(App app) {
        this.app = app;
        app.events(ROLLED_BACK, STUCK);
        tree = app.config("trial", Stored.class);
        tree.follow(trial -> followed = trial.orElse(new Stored(null)));
        app.newThread("trial").every(Duration.ofMillis(500), this::watch);
    }

    /**
     * Stores the way back, and returns the container without its deadline. A trial under way keeps its own way back.
     *
     * @param before the users' part of each container that is about to change, or null for one that has none
     */
    ObjectNode prepare(JsonNode running, ObjectNode before) {
        ObjectNode fallBack = before.deepCopy().setAll(fallBack(running));
        ObjectNode trial = JsonNodeFactory.instance.objectNode()
            .put("fall-back", app.bulk().put(Json.YANG.bytes(fallBack)).text());
        Backups.named(fallBack).forEach(id -> trial.withArrayProperty("needs").add(id.text()));
        return trial;
    }

    void confirm() {
        tree.edit(trial -> {
            if (trial.isEmpty()) {
                throw new NoSuchElementException(
                    "no apply waits to be confirmed; 'oko diff' shows whether it was rolled back");
            }
            return List.of(Edit.delete());
        });
        app.audit().record("confirmed the applied config");
    }

    private ObjectNode fallBack(JsonNode trial) {
        return BulkId.parse(trial.path("fall-back").asText())
            .map(id -> Json.YANG.read(app.bulk().get(id), ObjectNode.class))
            .orElseGet(JsonNodeFactory.instance::objectNode);
    }

    private void watch() {
        Stored trial = followed;
        if (trial == null || !app.members().isLeader()) {
            app.events().release(alarm -> alarm.kind().equals(STUCK));
        } else if (!trial.overdue(Instant.now())) {
            app.events().report(alarm -> alarm.kind().equals(STUCK), List.of());
        } else if (!Instant.now().isBefore(nextAttempt)) {
            try {
                rollBack();
            } catch (RuntimeException e) {
                nextAttempt = Instant.now().plus(RETRY);
                app.log().error("The unconfirmed apply is still in force, and its rollback is tried again", e);
                app.events().raise(STUCK.saying("The unconfirmed apply is still in force: " + e.getMessage()));
            }
        }
    }

    private void rollBack() {
        Shape top = new Shape(app.models());
        AtomicBoolean done = new AtomicBoolean();
        app.wholeConfig().replace(current -> {
            // It may have been confirmed or prolonged since this node heard of it.
            JsonNode trial = current.path(CONTAINER);
            done.set(trial.isObject() && Json.YANG.read(trial, Stored.class).overdue(Instant.now()));
            return done.get() ? Authorship.replacing(top, current, fallBack(trial)).without(CONTAINER) : current;
        });
        if (done.get()) {
            app.log().warn("The applied config was not confirmed, and has been rolled back");
            app.audit().record("rolled back the unconfirmed apply");
            app.events().tell(ROLLED_BACK.saying("The applied config was not confirmed, and has been rolled back"));
        }
    }
}
