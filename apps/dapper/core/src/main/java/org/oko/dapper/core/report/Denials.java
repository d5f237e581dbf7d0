package org.oko.dapper.core.report;

import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Collectors;

/**
 * A report's part about what the firewall logged as denied.
 *
 * @param denials the newest
 * @param more whether the log has more than these
 */
public record Denials(List<Denial> denials, boolean more) {
    private static final int ROWS = 30;

    /**
     * One logged packet.
     *
     * @param service its protocol and destination port
     * @param enforced false if the policy only logs, so that the packet passed
     */
    public record Denial(Instant time, String source, String destination, String service, String reason,
            boolean enforced) {
        List<Object> kind() {
            return List.of(destination, service, reason, enforced);
        }
    }

    public Denials {
        denials = List.copyOf(denials);
    }

    String headline() {
        long denied = denials.stream().filter(Denial::enforced).count();
        long passed = denials.size() - denied;
        String logged = denied == 0 ? "no denied packet" : Page.count(denied, "denied packet");
        return (more ? "The newest part of the firewall's log holds " : "The firewall logged ") + logged
            + (passed == 0 ? "." : ", and " + Page.number(passed)
                + " that it let pass because it was set to log only.");
    }

    void write(Page page) {
        page.element("h2", "Denied by the firewall").element("p", headline());
        List<List<Denial>> kinds = denials.stream()
            .collect(Collectors.groupingBy(Denial::kind, LinkedHashMap::new, Collectors.toList())).values().stream()
            .sorted(Comparator.comparingInt(kind -> -kind.size())).toList();
        if (!kinds.isEmpty()) {
            page.table(List.of("To", "Service", "From", "Why", "Packets", "First", "Last"),
                kinds.stream().limit(ROWS).map(Denials::cells).toList());
        }
        page.aside((kinds.size() > ROWS ? "These are the " + ROWS + " most frequent of " + Page.number(kinds.size())
            + " kinds. " : "") + "The log takes a limited number of packets each second and drops its oldest, "
            + "so more may have been denied.");
    }

    private static List<String> cells(List<Denial> alike) {
        Denial one = alike.getFirst();
        long sources = alike.stream().map(Denial::source).distinct().count();
        LongSummaryStatistics times = alike.stream().mapToLong(each -> each.time.toEpochMilli()).summaryStatistics();
        return List.of(one.destination, one.service, sources == 1 ? one.source : Page.number(sources) + " addresses",
            one.reason + (one.enforced ? "" : " (only logged)"), Page.number(alike.size()), Page.time(times.getMin()),
            Page.time(times.getMax()));
    }
}
