package org.oko.dapper.core.diagnosis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The places that see a flow, and what their differences tell about the stretches between them. All of it is about
 * the flow's whole life. Times are in microseconds.
 *
 * @param sightings of the data, from the sender to the receiver
 * @param acksAt the switch that sees the acknowledgements if they take another path, or empty
 * @param secondary whether another switch's view stands for the flow in lists and sums
 */
public record Route(List<Sighting> sightings, String acksAt, boolean secondary) {
    public static final Route UNKNOWN = new Route(List.of(), "", false);

    /** Round trips that differ by less than this do not tell which switch comes first. */
    private static final long SAME_DISTANCE = 1000;
    private static final long NOTICEABLE_QUEUE = 5000;

    /**
     * What one place measured towards the sender (near) and towards the receiver (far). A time is 0 if unknown.
     *
     * @param lostBefore segments that it saw only when they were sent again
     * @param lostBehind segments that it saw twice
     */
    public record Sighting(String place, long nearRtt, long nearFloor, long farRtt, long farFloor, long lostBefore,
            long lostBehind) {
        /** Whether the data passes here well before the other. */
        public boolean precedes(Sighting other) {
            if (nearFloor > 0 && other.nearFloor > 0 && Math.abs(nearFloor - other.nearFloor) > SAME_DISTANCE) {
                return nearFloor < other.nearFloor;
            }
            if (farFloor > 0 && other.farFloor > 0 && Math.abs(farFloor - other.farFloor) > SAME_DISTANCE) {
                return farFloor > other.farFloor;
            }
            return lostBefore <= other.lostBefore && lostBehind > other.lostBehind && other.lostBefore > 0
                || lostBehind > 0 && other.lostBehind == 0;
        }
    }

    /**
     * A stretch of the path. An empty {@code from} is the sender, and an empty {@code to} the receiver.
     *
     * @param rtt its part of the mean round trip, or -1 if unknown
     * @param queueing how much of that is beyond the least that was seen
     */
    public record Leg(String from, String to, long rtt, long queueing, long lost) {
        String between() {
            return "between " + (from.isEmpty() ? "the sender" : from) + " and " + (to.isEmpty() ? "the receiver" : to);
        }
    }

    public Route {
        List<Sighting> ordered = new ArrayList<>();
        for (Sighting next : sightings) {
            int at = 0;
            while (at < ordered.size() && !next.precedes(ordered.get(at))) {
                at++;
            }
            ordered.add(at, next);
        }
        sightings = List.copyOf(ordered);
    }

    /** Adds the places that only the other knows. */
    public Route plus(Route other) {
        List<Sighting> all = new ArrayList<>(sightings);
        other.sightings.stream().filter(seen -> sightings.stream().noneMatch(own -> own.place.equals(seen.place)))
            .forEach(all::add);
        return new Route(all, acksAt.isEmpty() ? other.acksAt : acksAt, secondary);
    }

    public List<Leg> legs() {
        if (sightings.isEmpty()) {
            return List.of();
        }
        Sighting first = sightings.getFirst();
        Sighting last = sightings.getLast();
        List<Leg> legs = new ArrayList<>();
        legs.add(new Leg("", first.place, first.nearRtt == 0 ? -1 : first.nearRtt,
            Math.max(0, first.nearRtt - first.nearFloor), first.lostBefore));
        for (int at = 1; at < sightings.size(); at++) {
            legs.add(between(sightings.get(at - 1), sightings.get(at)));
        }
        legs.add(new Leg(last.place, "", last.farRtt == 0 ? -1 : last.farRtt, Math.max(0, last.farRtt - last.farFloor),
            last.lostBehind));
        return legs;
    }

    /**
     * A segment that is lost between two places is seen twice by the one and late by the other. Their records are of
     * different moments, so losses elsewhere may show in one of these two differences, but not in both.
     */
    private static Leg between(Sighting one, Sighting next) {
        long twice = one.lostBehind - next.lostBehind;
        long lost = Math.max(0, next.lostBehind == 0 ? twice : Math.min(twice, next.lostBefore - one.lostBefore));
        if (one.farRtt == 0 || next.farRtt == 0) {
            return new Leg(one.place, next.place, -1, 0, lost);
        }
        long rtt = Math.max(0, one.farRtt - next.farRtt);
        return new Leg(one.place, next.place, rtt, Math.clamp(rtt - (one.farFloor - next.farFloor), 0, rtt), lost);
    }

    /** The stretch that lost the most segments, if any were lost. */
    public Optional<Leg> lossiest() {
        return legs().stream().filter(leg -> leg.lost > 0).max(Comparator.comparingLong(Leg::lost));
    }

    /** The stretch with the longest queues, if there were any to speak of. */
    public Optional<Leg> mostQueued() {
        return legs().stream().filter(leg -> leg.queueing >= NOTICEABLE_QUEUE)
            .max(Comparator.comparingLong(Leg::queueing));
    }

    /** Where loss and delay arise, if several switches see the flow; else empty. */
    public String sentence() {
        List<String> parts = new ArrayList<>();
        if (!acksAt.isEmpty()) {
            parts.add("Its acknowledgements were seen apart from its data, at " + acksAt + ".");
        }
        if (sightings.size() > 1) {
            List<Leg> legs = legs();
            lossiest().ifPresent(leg -> parts.add("Of " + legs.stream().mapToLong(Leg::lost).sum() + " lost segments, "
                + leg.lost + " went missing " + leg.between() + "."));
            mostQueued().ifPresent(leg -> parts.add("Queues added " + Units.micros(leg.queueing) + " " + leg.between()
                + "."));
            if (legs.stream().allMatch(leg -> leg.rtt >= 0)) {
                Leg longest = Collections.max(legs, Comparator.comparingLong(Leg::rtt));
                parts.add("The largest part of the round trip, " + Units.micros(longest.rtt) + ", lies "
                    + longest.between() + ".");
            }
        }
        return String.join(" ", parts);
    }
}
