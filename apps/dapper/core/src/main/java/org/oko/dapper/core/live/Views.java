package org.oko.dapper.core.live;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/** Finds the rows that are one flow seen by several switches, and picks the one that stands for it. */
final class Views {
    /** Without its SYN, a flow is known again by being about as far in its sequence numbers. */
    private static final int SAME_STREAM_BYTES = 1 << 27;
    private static final long LEFT_BEHIND_MILLIS = 5000;

    private final Map<Ends, List<LiveFlow>> rows = new HashMap<>();
    private final Map<Ends, Acks> acks = new HashMap<>();

    /** The latest record of a switch that sees only a flow's acknowledgements. */
    private record Acks(String place, Snapshot snapshot, long heardMillis) {
    }

    void add(LiveFlow row) {
        rows.computeIfAbsent(row.flow.ends().anywhere(), ends -> new ArrayList<>(1)).add(row);
    }

    /** Returns the rows that are left of its flow. */
    List<LiveFlow> remove(LiveFlow row) {
        rows.computeIfPresent(row.flow.ends().anywhere(), (ends, same) -> {
            same.remove(row);
            return same.isEmpty() ? null : same;
        });
        if (!row.views.isEmpty()) {
            row.views.remove(row);
            elect(row.views);
        }
        return row.views;
    }

    void acknowledged(String place, Snapshot snapshot, long nowMillis) {
        Ends ends = Ends.of(place, snapshot).anywhere();
        if (acks.size() < Flows.MAX_FLOWS || acks.containsKey(ends)) {
            acks.put(ends, new Acks(place, snapshot, nowMillis));
        }
    }

    void forgetAcksBefore(long millis) {
        acks.values().removeIf(heard -> heard.heardMillis < millis);
    }

    /** Call before a row takes a record that has no acknowledgements. */
    void joinAcks(LiveFlow row, Snapshot data) {
        Acks heard = acks.get(row.flow.ends().anywhere());
        if (heard != null && isNear(heard.snapshot.get(Stat.ACKED), data.get(Stat.NEXT))) {
            row.flow.joinAcks(heard.place, heard.snapshot);
        }
    }

    /** Call after a row has taken a record. Any of its views may then have become secondary, or ceased to be. */
    void join(LiveFlow row) {
        if (row.views.isEmpty()) {
            for (LiveFlow other : rows.get(row.flow.ends().anywhere())) {
                if (isSameFlow(row, other)) {
                    other.views = other.views.isEmpty() ? new ArrayList<>(List.of(other)) : other.views;
                    other.views.add(row);
                    row.views = other.views;
                    row.secondary = true;
                    break;
                }
            }
        }
        elect(row.views);
    }

    private static boolean isSameFlow(LiveFlow row, LiveFlow other) {
        String place = row.flow.ends().place();
        Snapshot one = row.flow.last();
        Snapshot two = other.flow.last();
        return !other.flow.ends().place().equals(place)
            && other.views.stream().noneMatch(view -> view.flow.ends().place().equals(place))
            && (one.is(Stat.SYN) && two.is(Stat.SYN) ? one.get(Stat.FIRST) == two.get(Stat.FIRST)
                : isNear(one.get(Stat.NEXT), two.get(Stat.NEXT)));
    }

    private static boolean isNear(long sequence, long other) {
        return Math.abs((long) (int) (sequence - other)) < SAME_STREAM_BYTES;
    }

    /** The choice stays as it is unless another is clearly better, because the history remembers it. */
    private static void elect(List<LiveFlow> views) {
        if (views.isEmpty()) {
            return;
        }
        LiveFlow best = views.stream().filter(view -> !view.secondary).findFirst().orElse(views.getFirst());
        for (LiveFlow view : views) {
            best = isBetter(view, best) ? view : best;
        }
        for (LiveFlow view : views) {
            view.secondary = view != best;
        }
    }

    /**
     * One that knows why it did not open, then one that still sees the flow, then one that sees both directions, then
     * the one nearest to the sender.
     */
    private static boolean isBetter(LiveFlow one, LiveFlow other) {
        long refusal = one.flow.last().get(Stat.REFUSED) - other.flow.last().get(Stat.REFUSED);
        if (refusal != 0) {
            return refusal > 0;
        }
        if (isLeftBehind(one, other) || isLeftBehind(other, one)) {
            return isLeftBehind(other, one);
        }
        boolean both = one.flow.last().is(Stat.HAS_ACKED);
        return both == other.flow.last().is(Stat.HAS_ACKED) ? one.flow.sighting().precedes(other.flow.sighting())
            : both;
    }

    private static boolean isLeftBehind(LiveFlow one, LiveFlow other) {
        return one.settled && other.flow.lastSeenMillis() > one.flow.lastSeenMillis() + LEFT_BEHIND_MILLIS
            && other.heardMillis > one.heardMillis;
    }
}
