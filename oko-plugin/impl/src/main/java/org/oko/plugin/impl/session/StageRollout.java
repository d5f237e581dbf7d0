package org.oko.plugin.impl.session;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.oko.plugin.api.Members;
import org.oko.plugin.impl.cluster.Peers;
import org.opendaylight.yangtools.concepts.Registration;

/**
 * Keeps switches in the plain tables while the cluster has a node that knows no other layout, as in a rolling upgrade.
 * Such a node would tear the pipeline down on taking a switch over.
 */
final class StageRollout implements AutoCloseable {
    private static final String QUESTION = "oko-plugin:knows-stages";
    private static final int POLL_SECONDS = 2;

    private final Peers peers;
    private final Members members;
    private final PipelineCatalog catalog;
    private final Set<String> knowing = ConcurrentHashMap.newKeySet();
    private final Registration answers;
    private final ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(Thread.ofPlatform().name("oko-rollout").daemon().factory());
    private volatile boolean wasComplete;

    StageRollout(Peers peers, Members members, PipelineCatalog catalog) {
        this.peers = peers;
        this.members = members;
        this.catalog = catalog;
        answers = members.register(QUESTION, CompletableFuture::completedFuture);
        catalog.leaveTablesIf(this::isComplete);
        thread.scheduleWithFixedDelay(this::poll, 0, POLL_SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        thread.shutdownNow();
        answers.close();
    }

    private boolean isComplete() {
        return knowing.containsAll(peers.reachable()) && knowing.containsAll(peers.unreachable());
    }

    private void poll() {
        if (!isComplete()) {
            wasComplete = false;
            members.askAll(QUESTION, new byte[0])
                .thenAccept(all -> all.answers().forEach(answer -> knowing.add(answer.member())));
        } else if (!wasComplete) {
            wasComplete = true;
            catalog.leaveTablesIf(this::isComplete);
        }
    }
}
