package org.oko.dapper.core.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Opening;
import org.oko.dapper.core.diagnosis.Summary;

/** Keeps what a report needs of a capture's flows, however many there are. */
public final class CaptureReport {
    private static final Comparator<Detail> WORST_FIRST =
        Comparator.comparing(Detail::summary, Connections.WORST_FIRST);

    private final PriorityQueue<Detail> worst = new PriorityQueue<>(WORST_FIRST.reversed());
    private final List<Summary> failed = new ArrayList<>();
    private long flows;
    private long unopened;
    private long slow;
    private long first = Long.MAX_VALUE;
    private long last;

    public void add(Detail flow) {
        flows++;
        first = Math.min(first, flow.summary().figures().firstSeenMillis());
        last = Math.max(last, flow.summary().figures().lastSeenMillis());
        if (flow.summary().figures().opening() != Opening.OPEN) {
            if (unopened++ < Connections.FAILED) {
                failed.add(flow.summary());
            }
            return;
        }
        slow += flow.summary().tally().slowTime() > 0 ? 1 : 0;
        worst.add(flow);
        if (worst.size() > Connections.LISTED) {
            worst.remove();
        }
    }

    public Report report(String name, long frames, long slowBelowBps, List<String> caveats) {
        List<Detail> listed = worst.stream().filter(flow -> slow == 0 || flow.summary().tally().slowTime() > 0)
            .sorted(WORST_FIRST).toList();
        return new Report("TCP connections in " + name, "The capture has " + Page.count(frames, "frame")
            + (flows == 0 ? "." : ", with connections from " + Page.time(first) + " to " + Page.time(last) + "."),
            new Connections(flows, slow, unopened, slowBelowBps, listed.stream().map(Detail::summary).toList(),
                listed.stream().limit(Connections.CHARTED).toList(), failed), Optional.empty(), Optional.empty(),
                    caveats);
    }
}
