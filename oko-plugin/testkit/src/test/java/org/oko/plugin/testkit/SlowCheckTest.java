package org.oko.plugin.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.app.Futures;
import org.oko.plugin.host.App;

/** The testkit's datastore, like the real one, makes no other commit while one waits for its check. */
class SlowCheckTest {
    private static final String CONTAINER = "oko-journal:journal";

    private final TestCluster cluster = new TestCluster();
    private final CompletableFuture<Void> verdict = new CompletableFuture<>();
    private final AtomicInteger checks = new AtomicInteger();
    private App app;

    record Config(boolean barrier) {
    }

    @BeforeEach
    void start(@TempDir Path folder) {
        app = cluster.node("a", folder).host.open("slow", TestCluster.name(CONTAINER));
        app.config("journal", Config.class).follow((before, after) -> {
            checks.incrementAndGet();
            Futures.await(verdict);
        }, config -> { });
    }

    @AfterEach
    void stop() {
        verdict.complete(null);
        app.close();
        cluster.close();
    }

    /** Returns once another commit has overtaken it, which shows that the check no longer runs inside a commit. */
    private CompletableFuture<Void> startPut() {
        CompletableFuture<Void> put =
            CompletableFuture.runAsync(() -> cluster.put(CONTAINER, "{'barrier':true}"), app.workers());
        await().until(() -> checks.get() == 1);
        app.bulk().put(new byte[1]);
        assertThat(put).isNotDone();
        assertThat(cluster.config(CONTAINER).isMissingNode()).isTrue();
        return put;
    }

    @Test
    void aPutWaitsForItsSlowCheckWhichRunsOnceAndHoldsUpNoOtherCommit() {
        CompletableFuture<Void> put = startPut();
        verdict.complete(null);
        put.join();
        assertThat(cluster.config(CONTAINER).path("barrier").asBoolean()).isTrue();
        assertThat(checks).hasValue(1);
    }

    @Test
    void aSlowRefusalKeepsItsWords() {
        CompletableFuture<Void> put = startPut();
        verdict.completeExceptionally(new IllegalArgumentException("not today"));
        assertThatThrownBy(put::join).hasMessageEndingWith("not today");
        assertThat(cluster.config(CONTAINER).isMissingNode()).isTrue();
        assertThat(checks).hasValue(1);
    }
}
