package org.oko.dapper.core.history;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.history.Notes;
import org.oko.app.history.Period;

/** When each switch was watched, so that a search can tell a quiet time from one that was not recorded. */
public final class Coverage {
    /** A shorter pause is a late tick, or a reconnection whose records waited in the switch. */
    public static final long SHORTEST_GAP_MILLIS = 5000;

    private static final String NOTE = "coverage";
    private static final int MAX_SPANS = 10_000;

    private final Notes<Stored> notes;
    private final List<Span> spans = new ArrayList<>();
    private final Map<String, Integer> latest = new HashMap<>();
    private long knownSince;

    record Span(String place, long fromMillis, long toMillis) {
    }

    /** Before {@code knownSince} the history may hold flows, and it is not known of which times. */
    record Stored(long knownSince, List<Span> spans) {
    }

    /** A history from before coverage was kept leaves the past unknown. */
    public Coverage(Path folder, boolean hasHistory, long nowMillis) {
        notes = Notes.of(folder, Stored.class);
        Stored stored = notes.read(NOTE).filter(found -> found.spans != null)
            .orElse(new Stored(hasHistory ? nowMillis : 0, List.of()));
        knownSince = stored.knownSince;
        spans.addAll(stored.spans);
    }

    public synchronized void watching(String place, long nowMillis) {
        Integer at = latest.get(place);
        Span open = at == null ? null : spans.get(at);
        if (open != null && nowMillis >= open.toMillis && nowMillis - open.toMillis < SHORTEST_GAP_MILLIS) {
            spans.set(at, new Span(place, open.fromMillis, nowMillis));
        } else {
            latest.put(place, spans.size());
            spans.add(new Span(place, nowMillis, nowMillis));
        }
    }

    /** Forgets the time of which the history has been deleted. */
    public synchronized void forgetBefore(long millis) {
        knownSince = knownSince <= millis ? 0 : knownSince;
        spans.removeIf(span -> span.toMillis < millis);
        spans.replaceAll(span -> new Span(span.place, Math.max(span.fromMillis, millis), span.toMillis));
        if (spans.size() > MAX_SPANS) {
            List<Span> oldest = spans.subList(0, spans.size() - MAX_SPANS);
            knownSince = Math.max(knownSince, oldest.stream().mapToLong(Span::toMillis).max().orElse(0));
            oldest.clear();
        }
        latest.clear();
        for (int at = 0; at < spans.size(); at++) {
            latest.put(spans.get(at).place, at);
        }
    }

    /** For one thread at a time. */
    public void save() {
        Stored stored = stored();
        if (!stored.spans.isEmpty() || !notes.names().isEmpty()) {
            notes.write(NOTE, stored);
        }
    }

    private synchronized Stored stored() {
        return new Stored(knownSince, List.copyOf(spans));
    }

    /** When any switch was last watched, or 0. */
    public synchronized long endMillis() {
        return spans.stream().mapToLong(Span::toMillis).max().orElse(0);
    }

    /** The times within a period that were or may have been recorded, of one switch or of any. */
    public synchronized List<Period> recorded(Period period, @Nullable String place) {
        return Stream.concat(knownSince > 0 ? Stream.of(new Period(0, knownSince)) : Stream.empty(),
                spans.stream().filter(span -> place == null || span.place.equals(place))
                    .map(span -> new Period(span.fromMillis, span.toMillis)))
            .filter(span -> period.overlaps(span.fromMillis(), span.toMillis() + SHORTEST_GAP_MILLIS)).toList();
    }

    /** What is left of a period, up to now, beside the times that some node recorded. */
    public static List<Period> gaps(Period period, List<Period> recorded, long nowMillis) {
        long end = Math.min(period.toMillis(), nowMillis);
        if (recorded.isEmpty()) {
            return period.fromMillis() <= end ? List.of(new Period(period.fromMillis(), end)) : List.of();
        }
        List<Period> gaps = new ArrayList<>();
        long reached = period.fromMillis();
        for (Period span : recorded.stream().sorted(Comparator.comparingLong(Period::fromMillis)).toList()) {
            if (span.fromMillis() - reached >= SHORTEST_GAP_MILLIS) {
                gaps.add(new Period(reached, span.fromMillis()));
            }
            reached = Math.max(reached, span.toMillis());
        }
        if (end - reached >= SHORTEST_GAP_MILLIS) {
            gaps.add(new Period(reached, end));
        }
        return gaps;
    }
}
