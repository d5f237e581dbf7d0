package org.oko.plugin.admin.users;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.plugin.api.Logins;

class PasswordChecksTest {
    private static final PasswordHash HASH = PasswordHash.of("right", 1);

    private final List<String> hashed = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> slowOnesEnd = new CompletableFuture<>();
    private final PasswordChecks checks = new PasswordChecks((hash, password) -> {
        hashed.add(password);
        return password.equals("slow") ? slowOnesEnd.join() : hash.matches(password);
    });

    @Test
    void aClientThatPollsIsHashedOnceWhetherItIsRightOrWrong() throws Logins.Busy {
        for (int poll = 0; poll < 3; poll++) {
            assertThat(checks.matches("alice", HASH, "right", "a")).isTrue();
            assertThat(checks.matches("alice", HASH, "stale", "a")).isFalse();
        }
        assertThat(hashed).containsExactly("right", "stale");
        assertThat(checks.matches("alice", PasswordHash.of("new", 1), "right", "a")).isFalse();
    }

    @Test
    void oneClientFillsOnlyItsPartOfTheQueueAndAKnownPasswordNeverWaits() throws Logins.Busy {
        checks.matches("alice", HASH, "right", "a");
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            try {
                assertThatOneMoreThanAClientsPartIsRefused(threads, "a");
                assertThatOneMoreThanAClientsPartIsRefused(threads, "b");
                Future<Boolean> third = threads.submit(() -> checks.matches("alice", HASH, "slow", "c"));
                await().until(() -> third.state() == Future.State.FAILED);
                assertThat(checks.matches("alice", HASH, "right", "a")).isTrue();
            } finally {
                slowOnesEnd.complete(false);
            }
        }
        assertThat(hashed).containsExactly("right", "slow");
        assertThat(checks.matches("alice", HASH, "other", "a")).isFalse();
    }

    private void assertThatOneMoreThanAClientsPartIsRefused(ExecutorService threads, String client) {
        List<Future<Boolean>> asked = IntStream.rangeClosed(0, PasswordChecks.WAITING_OF_A_CLIENT)
            .mapToObj(any -> threads.submit(() -> checks.matches("alice", HASH, "slow", client))).toList();
        await().until(() -> asked.stream().anyMatch(Future::isDone));
        assertThat(asked).filteredOn(Future::isDone).singleElement().extracting(Future::exceptionNow)
            .isInstanceOf(Logins.Busy.class);
    }
}
