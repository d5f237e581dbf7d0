package org.oko.dapper.core.report;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What happened in a capture, or to some addresses in a period. A part is absent if nothing could be asked about it.
 *
 * @param scope a sentence on what the report covers
 * @param caveats what was not recorded, is off or was left out
 */
public record Report(String title, String scope, Connections connections, Optional<Attacks> attacks,
        Optional<Denials> denials, List<String> caveats) {
    public Report {
        caveats = List.copyOf(caveats);
    }

    /** A time as reports spell it, in UTC. */
    public static String time(long millis) {
        return Page.time(millis);
    }

    public String html() {
        Page page = new Page(title).aside(scope + " All times are UTC.");
        page.element("h2", "In short").list(Stream.of(Optional.of(connections.headline()),
            attacks.map(Attacks::headline), denials.map(Denials::headline)).flatMap(Optional::stream).toList());
        if (!caveats.isEmpty()) {
            page.element("h2", "What to know about these figures").list(caveats);
        }
        connections.write(page);
        attacks.ifPresent(part -> part.write(page));
        denials.ifPresent(part -> part.write(page));
        return page.end();
    }
}
