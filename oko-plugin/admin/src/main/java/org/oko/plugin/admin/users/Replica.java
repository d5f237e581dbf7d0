package org.oko.plugin.admin.users;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.oko.app.Json;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;
import org.oko.plugin.host.ConfigTree;

/** This node's copy of the users. A login reads it and never the datastore, which may be slow or have no leader. */
final class Replica {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final ConfigTree<Directory> stored;
    private final ClusterQuery<String, Boolean> caughtUp;
    private volatile Version version = new Version(Directory.EMPTY, false, new CompletableFuture<>());

    private record Version(Directory users, boolean loaded, CompletableFuture<Boolean> replaced) {
    }

    Replica(App app, ConfigTree<Directory> stored) {
        this.stored = stored;
        stored.follow(users -> {
            Version old = version;
            version = new Version(users.orElse(Directory.EMPTY), true, new CompletableFuture<>());
            old.replaced.complete(true);
        });
        caughtUp = app.query("oko-users:caught-up", Json.FIELDS, String.class, Boolean.class, none -> {
            try {
                return catchUp();
            } catch (RuntimeException e) {
                // The change is stored by now, and a failure would lose the secret that its answer holds.
                app.log().warn("This node cannot tell whether it knows the latest users", e);
                return false;
            }
        });
    }

    boolean loaded() {
        return version.loaded;
    }

    Directory current() {
        return version.users;
    }

    /** Waits until every node's copy has what is committed by now. Returns the nodes that did not say so. */
    List<String> awaitEveryNode() {
        ClusterQuery.Answers<Boolean> answers = caughtUp.askAll("");
        return Stream.concat(answers.silent().stream(),
            answers.byNode().entrySet().stream().filter(answer -> !answer.getValue()).map(Map.Entry::getKey)).toList();
    }

    private boolean catchUp() {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (Version seen = version; !seen.users.equals(stored.read().orElse(Directory.EMPTY)); seen = version) {
            if (!seen.replaced.copy().completeOnTimeout(false, deadline - System.nanoTime(), TimeUnit.NANOSECONDS)
                    .join()) {
                return false;
            }
        }
        return true;
    }
}
