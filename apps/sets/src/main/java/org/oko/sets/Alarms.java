package org.oko.sets;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;
import org.oko.plugin.host.App;
import org.oko.sets.feed.Feeds;
import org.oko.sets.model.Ledger;
import org.oko.sets.model.SetConfig;
import org.oko.sets.model.SetState;
import org.oko.sets.model.SetState.Status;
import org.oko.sets.model.SetsConfig;

/** Tells the operator of feeds that fail, and of sets that are in use and gone or empty. For one thread. */
final class Alarms {
    static final Event.Kind FAILING = Event.Kind.alarm("feed-failing", Event.Severity.WARNING);
    static final Event.Kind MISSING = Event.Kind.alarm("set-missing", Event.Severity.CRITICAL);
    static final Event.Kind EMPTIED = Event.Kind.oneOff("set-emptied", Event.Severity.WARNING);

    private static final String SET = "set";
    /** One commit may change a set and its users, and each app hears of that at a moment of its own. */
    private static final Duration SETTLING = Duration.ofSeconds(2);

    private final App app;
    private final Events events;
    private final Feeds feeds;
    private final long started = System.nanoTime();
    private final Map<String, Long> missingSince = new HashMap<>();
    private Set<String> filled = Set.of();

    Alarms(App app, Feeds feeds) {
        this.app = app;
        this.feeds = feeds;
        events = app.events(FAILING, MISSING, EMPTIED);
    }

    /** {@code troubled} are the sets that do not hold what their definitions say. */
    void report(SetsConfig config, Ledger ledger, List<SetState> rows, Set<String> troubled) {
        reportMissing(rows.stream().filter(row -> !row.usedBy().isEmpty() && (row.status() == Status.MISSING
            || row.status() == Status.DELETED || troubled.contains(row.name()))).toList());
        if (app.members().isLeader()) {
            reportFeeds(config, ledger, rows);
            rows.stream().filter(row -> filled.contains(row.name()) && !row.usedBy().isEmpty()
                && Objects.equals(row.prefixes(), 0)).forEach(row -> events.tell(EMPTIED.about(SET, row.name())
                    .saying("The set '" + row.name() + "' is now empty. It is used by " + users(row))));
        } else {
            events.release(alarm -> alarm.kind().equals(FAILING));
        }
        filled = rows.stream().filter(row -> Objects.requireNonNullElse(row.prefixes(), 0) > 0).map(SetState::name)
            .collect(Collectors.toSet());
    }

    /** A new leader lets an alarm stand until it has tried the feed itself. */
    private void reportFeeds(SetsConfig config, Ledger ledger, List<SetState> rows) {
        Set<String> untried = config.sets().stream().filter(set -> set.feed() != null
            && feeds.outcome(set.name()).isEmpty()).map(SetConfig::name).collect(Collectors.toSet());
        events.report(alarm -> alarm.kind().equals(FAILING) && !untried.contains(alarm.subject().get(SET)),
            rows.stream().filter(row -> config.feed(row.name()).isPresent() && (ledger.row(row.name()).held() != null
                    || feeds.outcome(row.name()).filter(last -> last.error() != null && !last.held()).isPresent()))
                .map(row -> FAILING.about(SET, row.name()).saying("The feed of the set '" + row.name() + "' is not "
                    + "taken: " + row.lastError()).with("prefixes", Objects.requireNonNullElse(row.prefixes(), 0)))
                .toList());
    }

    private void reportMissing(List<SetState> missing) {
        long now = System.nanoTime();
        missingSince.keySet().retainAll(missing.stream().map(SetState::name).toList());
        missing.forEach(row -> missingSince.putIfAbsent(row.name(), now));
        events.report(alarm -> alarm.kind().equals(MISSING) && now - started >= SETTLING.toNanos()
                && !missingSince.containsKey(alarm.subject().get(SET)),
            missing.stream().filter(row -> now - missingSince.get(row.name()) >= SETTLING.toNanos())
                .map(row -> MISSING.about(SET, row.name()).saying("The set '" + row.name() + "' is needed by "
                    + users(row) + ", but " + row.lastError())).toList());
    }

    private static String users(SetState row) {
        return String.join(", ", row.usedBy());
    }
}
