package org.oko.sets.feed;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;
import org.oko.sets.model.Change;
import org.oko.sets.model.Feed;
import org.oko.sets.model.Ledger;
import org.oko.sets.model.SetsConfig;

/** Fetches each feed when it is due, on the leader. A new leader starts with all of them. */
public final class Feeds {
    private static final int AT_ONCE = 4;
    private static final long FIRST_RETRY_SECONDS = 15;
    private static final int MOST_DOUBLINGS = 16;
    /** Well within the time that a node has to answer another. */
    private static final long ANSWER_SECONDS = 2;

    private final App app;
    private final Fetcher fetcher;
    private final FeedLedger ledger;
    private final Runnable catchUp;
    private final ClusterQuery<Request, Outcome[]> leader;

    // Guarded by this.
    private final Map<String, Schedule> schedules = new HashMap<>();
    private int running;
    private boolean sweeping;

    /**
     * How the last fetch ended.
     *
     * @param lastRead when a list was last read, even one that was held back
     * @param change null unless the list was taken
     */
    public record Outcome(@Nullable Instant lastRead, @Nullable Change change, @Nullable String error, boolean held) {
        public List<String> warnings() {
            return change == null ? List.of() : change.warning();
        }
    }

    record Request(String name, boolean start) {
    }

    private static final class Schedule {
        final Feed feed;
        long due = System.nanoTime();
        int failures;
        boolean busy;
        boolean wanted;
        Optional<Outcome> last = Optional.empty();
        /** Of the fetch that starts next. */
        CompletableFuture<Outcome> next = new CompletableFuture<>();
        /** Of the fetch that an operator last asked for. */
        CompletableFuture<Outcome> asked = next;

        Schedule(Feed feed) {
            this.feed = feed;
        }
    }

    /** {@code catchUp} reads the config anew, and returns once that has led to an {@link #advance}. */
    public Feeds(App app, Fetcher fetcher, FeedLedger ledger, Runnable catchUp) {
        this.app = app;
        this.fetcher = fetcher;
        this.ledger = ledger;
        this.catchUp = catchUp;
        leader = app.query("sets/refresh", Json.YANG, Request.class, Outcome[].class, this::answer);
    }

    /** Starts what is due. To be called about once a second. */
    public synchronized void advance(SetsConfig config, Ledger rows) {
        if (!app.members().isLeader()) {
            schedules.clear();
            return;
        }
        schedules.entrySet().removeIf(old -> !config.feed(old.getKey()).equals(Optional.of(old.getValue().feed)));
        config.sets().forEach(set -> Optional.ofNullable(set.feed())
            .ifPresent(feed -> schedules.computeIfAbsent(set.name(), absent -> new Schedule(feed))));
        startDue();
        if (!sweeping && rows.feeds().stream().anyMatch(row -> config.feed(row.name()).isEmpty())) {
            sweeping = true;
            CompletableFuture.runAsync(ledger::sweep, app.workers()).whenComplete((done, failure) -> swept());
        }
    }

    /** Empty until this node has tried the feed as the leader. */
    public synchronized Optional<Outcome> outcome(String name) {
        return Optional.ofNullable(schedules.get(name)).flatMap(schedule -> schedule.last);
    }

    /** Has the leader fetch now, and waits for that. */
    public Change refresh(String name) {
        long deadline = System.nanoTime() + 2 * Fetcher.PATIENCE.toNanos();
        boolean start = true;
        while (System.nanoTime() - deadline < 0) {
            List<Outcome> said = leader.askAll(new Request(name, start)).all().stream().flatMap(Stream::of).toList();
            if (said.isEmpty()) {
                throw new NoSuchElementException("no leader follows the feed of '" + name + "' now: try again");
            }
            Outcome outcome = said.getFirst();
            if (outcome.error != null) {
                throw new IllegalArgumentException(outcome.error);
            }
            if (outcome.change != null) {
                return outcome.change;
            }
            start = false;
        }
        throw new IllegalStateException("the feed of '" + name + "' still waits behind others");
    }

    /** Nothing from a node that does not follow the feed, and an outcome with nothing in it while the fetch lasts. */
    private Outcome[] answer(Request request) {
        if (!app.members().isLeader()) {
            return new Outcome[0];
        }
        // The feed may have been defined a moment ago.
        catchUp.run();
        CompletableFuture<Outcome> asked;
        synchronized (this) {
            Schedule schedule = schedules.get(request.name);
            if (schedule == null) {
                return new Outcome[0];
            }
            if (request.start) {
                schedule.due = System.nanoTime();
                schedule.asked = schedule.next;
                schedule.wanted = true;
                startDue();
            }
            asked = schedule.asked;
        }
        return new Outcome[] {asked.copy()
            .completeOnTimeout(new Outcome(null, null, null, false), ANSWER_SECONDS, TimeUnit.SECONDS).join()};
    }

    private synchronized void startDue() {
        long now = System.nanoTime();
        schedules.entrySet().stream().filter(entry -> !entry.getValue().busy && now - entry.getValue().due >= 0)
            .sorted(Comparator.comparingLong(entry -> entry.getValue().due - now)).limit(AT_ONCE - running).toList()
            .forEach(entry -> start(entry.getKey(), entry.getValue()));
    }

    private synchronized void start(String name, Schedule schedule) {
        CompletableFuture<Outcome> result = schedule.next;
        schedule.next = new CompletableFuture<>();
        schedule.busy = true;
        schedule.wanted = false;
        running++;
        CompletableFuture.supplyAsync(() -> ledger.offer(name, schedule.feed, fetcher.fetch(schedule.feed)),
            app.workers()).whenCompleteAsync((change, failure) -> {
                Outcome outcome = finish(name, schedule, change, failure == null ? null : Futures.cause(failure));
                try {
                    catchUp.run();
                } finally {
                    result.complete(outcome);
                }
            }, app.workers());
    }

    private synchronized Outcome finish(String name, Schedule schedule, @Nullable Change change,
            @Nullable Throwable failure) {
        boolean held = failure instanceof FeedLedger.HeldException;
        boolean read = failure == null || held;
        String error = failure == null ? null : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        if (error != null && !Optional.of(error).equals(schedule.last.map(Outcome::error))) {
            app.log().warn("The feed of the set {} from {} was not taken: {}", name, schedule.feed, error);
        }
        running--;
        schedule.busy = false;
        schedule.failures = read ? 0 : schedule.failures + 1;
        if (!schedule.wanted) {
            schedule.due = System.nanoTime() + pause(schedule.feed, schedule.failures).toNanos();
        }
        Outcome outcome =
            new Outcome(read ? Instant.now() : schedule.last.map(Outcome::lastRead).orElse(null), change, error, held);
        schedule.last = Optional.of(outcome);
        return outcome;
    }

    static Duration pause(Feed feed, int failures) {
        return Duration.ofSeconds(failures == 0 ? feed.refresh()
            : Math.min(feed.refresh(), FIRST_RETRY_SECONDS << Math.min(failures - 1, MOST_DOUBLINGS)));
    }

    private synchronized void swept() {
        sweeping = false;
    }
}
