package org.oko.app.stage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageSpec;

class StageKeeperTest implements StageHandle {
    private final List<String> asked = new ArrayList<>();
    private final Deque<CompletableFuture<Void>> waiting = new ArrayDeque<>();
    private Optional<String> goal = Optional.empty();
    private Standing standing = new Standing(Optional.empty(), false, "the switch drops the stage's traffic");
    private long now;
    private final StageKeepers<Keeper> keepers = new StageKeepers<>(() -> now, Runnable::run, () -> { });
    private final Keeper keeper = new Keeper();

    private final class Keeper extends StageKeeper<String> {
        Keeper() {
            super(StageKeeperTest.this);
        }

        @Override
        protected Optional<String> goal() {
            return goal.map(wanted -> wanted.isEmpty() ? wanted.substring(1) : wanted);
        }

        @Override
        protected CompletableFuture<?> install(String wanted) {
            asked.add(wanted);
            return declare(StageSpec.EMPTY);
        }
    }

    @BeforeEach
    void attach() {
        keepers.attach(keeper);
    }

    private void want(String next) {
        goal = Optional.of(next);
        keepers.replan();
    }

    @Test
    void aSwitchIsLeftAloneUntilItsGoalIsKnownAndThenGetsOnlyTheLatestOfSeveral() {
        keepers.tick();
        assertThat(asked).isEmpty();
        List.of("a", "b", "c").forEach(this::want);
        waiting.remove().complete(null);
        assertThat(keeper.progress()).isEqualTo(Progress.PENDING);
        waiting.remove().complete(null);
        want("c");
        assertThat(asked).containsExactly("a", "c");
        assertThat(keeper.progress()).isEqualTo(Progress.ACTIVE);
    }

    @Test
    void aRefusalSaysWhatTheSwitchDoesAndIsTriedAgainEverMoreRarely() {
        want("a");
        List<Long> tries = new ArrayList<>();
        for (; now <= 95_000; now += 1000) {
            keepers.tick();
            if (!waiting.isEmpty()) {
                tries.add(now / 1000);
                waiting.remove().completeExceptionally(new IllegalStateException("no room"));
            }
        }
        assertThat(tries).containsExactly(0L, 1L, 3L, 7L, 15L, 31L, 61L, 91L);
        assertThat(keeper.inForce()).isEmpty();
        assertThat(keeper.detail()).contains("no room; the switch drops the stage's traffic");
        want("b");
        assertThat(keeper.detail()).isEmpty();
    }

    @Test
    void aConfirmedGoalIsNoLongerActiveWhenThePluginSaysSo() {
        want("a");
        waiting.remove().complete(null);
        standing = new Standing(Optional.of("its program was refused"), false, "it passes");
        assertThat(keeper.progress()).isEqualTo(Progress.FAILED);
        standing = new Standing(Optional.empty(), true, "it passes");
        assertThat(keeper.detail()).contains("packets bypass the stage");
    }

    @Test
    void aGoalThatCannotBeWorkedOutFailsItsSwitchAndNotTheLoop() {
        want("");
        assertThat(keeper.progress()).isEqualTo(Progress.FAILED);
        want("a");
        waiting.remove().complete(null);
        assertThat(keeper.inForce()).contains("a");
    }

    @Test
    void aDetachedSwitchIsSentNothingMore() {
        want("a");
        want("b");
        keepers.detach(id());
        waiting.remove().complete(null);
        assertThat(asked).containsExactly("a");
    }

    @Override
    public String id() {
        return "openflow:1";
    }

    @Override
    public Capabilities capabilities() {
        return Capabilities.EXTENDED;
    }

    @Override
    public CompletableFuture<?> declare(StageSpec spec) {
        waiting.add(new CompletableFuture<>());
        return waiting.getLast();
    }

    @Override
    public MapAccess map(String instance, String map) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Runnable subscribe(String instance, String map, Duration interval, Consumer<List<MapEntry>> listener) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Optional<Standing> standing() {
        return Optional.of(standing);
    }
}
