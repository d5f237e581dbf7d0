package org.oko.dapper.core.live;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Flow;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.program.Settings;
import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/** The life of flows in the live table: from records, through silence, into the history. */
final class Flows {
    static final int MAX_FLOWS = 250_000;

    /** A crash loses at most this much history. */
    private static final long ARCHIVE_MILLIS = 60_000;
    private static final int MAX_PENDING = 60;
    /** By then every switch has reported a closed flow, so it is settled whose view stands for it. */
    private static final long LAST_RECORDS_MILLIS = 2500;

    final LiveTable table = new LiveTable();
    private final Views views = new Views();
    private final long startedMillis;
    /** The shares that an earlier process had found, of flows that may still be open. */
    private Map<Long, Tally> earlier = Map.of();
    private final List<Summary> newlySlow = new ArrayList<>();
    private long overflows;

    /** What one pass over the table found for one switch. */
    static final class Census {
        /** Connections that sent no record when one was due, so their last interval is still in the switch. */
        final List<LiveFlow> quiet = new ArrayList<>();
        int connections;
        int active;
    }

    Flows(long startedMillis) {
        this.startedMillis = startedMillis;
    }

    void accept(String place, byte[] value, long offsetMillis, long nowMillis, Config config) {
        Snapshot.onlyAcknowledged(value).forEach(acks -> views.acknowledged(place, acks, nowMillis));
        for (Snapshot snapshot : Snapshot.withData(value)) {
            LiveFlow row = table.get(snapshot.identity(place));
            if (row == null) {
                if (table.rows().size() >= MAX_FLOWS) {
                    overflows++;
                    continue;
                }
                row = admit(place, snapshot, offsetMillis, nowMillis);
            } else if (!row.flow.isNews(snapshot)) {
                continue;
            }
            Limit before = table.blame(row);
            if (!snapshot.is(Stat.HAS_ACKED)) {
                views.joinAcks(row, snapshot);
            }
            row.flow.advance(snapshot, offsetMillis, config.slowBelowBps()).ifPresent(row.pending::add);
            row.heardMillis = nowMillis;
            row.settled = false;
            views.join(row);
            row.views.forEach(table::refresh);
            announce(table.refresh(row), before);
        }
    }

    private void announce(Summary flow, @Nullable Limit before) {
        if (flow.slow() && flow.verdict().limit() != before && !flow.route().secondary()
                && newlySlow.size() < Dapper.MAX_NOTICES) {
            newlySlow.add(flow);
        }
    }

    /** Gives flows that have outlived a restart their shares back, now or when they are next heard of. */
    void recall(Map<Long, Tally> tallies) {
        earlier = tallies;
        for (LiveFlow row : table.rows()) {
            recall(row);
            table.refresh(row);
        }
    }

    private void recall(LiveFlow row) {
        if (row.resumed && earlier.containsKey(row.flow.id())) {
            row.flow.recall(earlier.remove(row.flow.id()));
        }
    }

    private LiveFlow admit(String place, Snapshot snapshot, long offsetMillis, long nowMillis) {
        LiveFlow row = new LiveFlow(new Flow(place, snapshot));
        // The earlier life of a connection older than this process is in the history already, or on another node.
        if (snapshot.get(Stat.FIRST_SEEN_NS) / 1_000_000 + offsetMillis < startedMillis) {
            row.flow.resumeAt(snapshot, offsetMillis);
            row.resumed = true;
        }
        // Connections that start together should not all be written together.
        row.archiveMillis = nowMillis + ARCHIVE_MILLIS / 2 + Math.floorMod(row.flow.id(), ARCHIVE_MILLIS / 2);
        recall(row);
        table.add(row);
        views.add(row);
        return row;
    }

    /**
     * Ages the table: hands over what is due for the history, and drops what the switch has forgotten too.
     *
     * @param intervals the interval in force on each switch, in milliseconds
     */
    Map<String, Census> age(long nowMillis, Config config, Map<String, Long> intervals, Consumer<Detail> archive) {
        Map<String, Census> census = new HashMap<>();
        List<LiveFlow> rows = table.rows();
        views.forgetAcksBefore(nowMillis - config.idleTimeout().toMillis());
        earlier = nowMillis - startedMillis > 2 * config.idleTimeout().toMillis() ? Map.of() : earlier;
        // A nearly full table gives up its closed flows early, to have room for live ones.
        long linger = rows.size() > MAX_FLOWS * 0.9 ? 0 : Settings.LINGER.toMillis() + 5000;
        for (int i = rows.size() - 1; i >= 0; i--) {
            LiveFlow row = rows.get(i);
            boolean closed = row.flow.isClosed();
            long silence = nowMillis - row.heardMillis;
            boolean over = silence > (closed ? linger
                : row.flow.last().is(Stat.OPENED) ? config.idleTimeout().toMillis() + 5000 : 3 * linger);
            if (over) {
                row.flow.endSilence().ifPresent(row.pending::add);
            }
            if (over || closed && silence > LAST_RECORDS_MILLIS || nowMillis >= row.archiveMillis
                    || row.pending.size() >= MAX_PENDING) {
                archive(row, nowMillis, archive);
            }
            if (over) {
                table.remove(row);
                views.remove(row).forEach(table::refresh);
            } else if (!closed) {
                String place = row.flow.ends().place();
                Long interval = intervals.get(place);
                if (interval == null) {
                    row.flow.loseSight();
                } else if (row.settled) {
                    row.flow.fallSilent(nowMillis);
                }
                if (table.blame(row) != null) {
                    table.refresh(row);
                }
                count(row, census.computeIfAbsent(place, key -> new Census()), interval == null
                    || silence > Math.min(2 * interval + 1000, config.idleTimeout().toMillis() / 2));
            }
        }
        return census;
    }

    private static void count(LiveFlow row, Census census, boolean quiet) {
        int connections = row.flow.last().standsForConnection() ? 1 : 0;
        census.connections += connections;
        census.active += quiet ? 0 : connections;
        if (quiet && !row.settled) {
            census.quiet.add(row);
        }
    }

    /** Notes that the switch has nothing newer on a flow than what has been accepted. */
    void settle(LiveFlow row, long nowMillis) {
        if (table.get(row.flow.id()) == row) {
            row.settled = true;
            Limit before = table.blame(row);
            row.flow.fallSilent(nowMillis);
            announce(table.refresh(row), before);
        }
    }

    void archiveAll(long nowMillis, Consumer<Detail> archive) {
        table.rows().forEach(row -> archive(row, nowMillis, archive));
    }

    private static void archive(LiveFlow row, long nowMillis, Consumer<Detail> archive) {
        if (!row.pending.isEmpty()) {
            archive.accept(new Detail(row.summary(), row.pending));
            row.pending.clear();
        }
        row.archiveMillis = nowMillis + ARCHIVE_MILLIS;
    }

    List<Summary> takeNewlySlow() {
        List<Summary> taken = List.copyOf(newlySlow);
        newlySlow.clear();
        return taken;
    }

    long overflows() {
        return overflows;
    }
}
