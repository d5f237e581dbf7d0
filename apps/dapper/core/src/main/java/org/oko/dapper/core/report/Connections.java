package org.oko.dapper.core.report;

import java.util.Comparator;
import java.util.List;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Figures;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.diagnosis.Units;

/**
 * A report's part about TCP connections.
 *
 * @param flows how many carried data or tried to open
 * @param slow how many of those were slow at some time
 * @param unopened how many of all never opened
 * @param listed those that were slow for longest, or else the largest
 * @param failed some of those that never opened
 * @param charted the first of those, with the figures of their whole lives and the samples of the report's period
 */
public record Connections(long flows, long slow, long unopened, long slowBelowBps, List<Summary> listed,
        List<Detail> charted, List<Summary> failed) {
    public static final int LISTED = 100;
    public static final int CHARTED = 10;
    public static final int FAILED = 20;
    public static final int SAMPLES = 300;
    /** The order of {@link #listed}. */
    public static final Comparator<Summary> WORST_FIRST =
        Comparator.<Summary>comparingLong(flow -> flow.tally().slowTime())
            .thenComparingLong(flow -> flow.figures().bytes()).reversed();

    public Connections {
        listed = List.copyOf(listed);
        charted = List.copyOf(charted);
        failed = List.copyOf(failed);
    }

    String headline() {
        if (flows == 0) {
            return "No connection was recorded.";
        }
        return Page.count(flows, "connection") + (flows == 1 ? " was" : " were") + " recorded, and "
            + (slow == 0 ? "none was found to be" : Page.number(slow) + (slow == 1 ? " was" : " were")) + " slow."
            + (unopened == 0 ? "" : " " + Page.number(unopened) + " never opened.");
    }

    void write(Page page) {
        page.element("h2", slow == 0 ? "Connections" : "Slow connections").element("p", headline());
        if (!listed.isEmpty()) {
            writeListed(page);
        }
        if (!failed.isEmpty()) {
            page.element("h3", "Never opened: " + failed.size() + " of " + Page.number(unopened));
            page.table(List.of("From client to server", "Began", "Why"), failed.stream().map(flow -> List.of(name(flow),
                Page.time(flow.figures().firstSeenMillis()), flow.verdict().sentence())).toList());
        }
    }

    private void writeListed(Page page) {
        page.aside("A connection counts once for each direction that carries data. It is slow while something holds "
            + "it under " + Units.bitsPerSecond(slowBelowBps) + ": the sender, the network or the receiver. "
            + "The colours of the charts say which. Where a chart is blank, nothing moved or nothing was recorded.");
        for (Detail flow : charted) {
            listed.stream().filter(summary -> summary.id() == flow.summary().id()).findFirst()
                .ifPresent(inPeriod -> describe(page, inPeriod, flow));
        }
        if (listed.size() > 1) {
            page.element("h3", (slow == 0 ? "The largest" : "Slow for longest") + ": " + listed.size() + " of "
                + Page.number(slow == 0 ? flows : slow));
            page.table(List.of("From sender to receiver", "Began", "Slow for", "Speed", "Held back by"),
                listed.stream().map(flow -> List.of(name(flow), Page.time(flow.figures().firstSeenMillis()),
                    flow.tally().slowTime() == 0 ? "" : Units.micros(flow.tally().slowTime()), speed(flow),
                    culprit(flow))).toList());
        }
    }

    private static void describe(Page page, Summary inPeriod, Detail flow) {
        Tally tally = inPeriod.tally();
        Figures life = flow.summary().figures();
        page.markup("<section>").element("h3", name(inPeriod));
        page.element("p", (tally.slowTime() == 0 ? "" : "Slow for " + Units.micros(tally.slowTime()) + ". ")
            + (tally.limit() == Limit.UNKNOWN ? "What held it back is not known. " : "The " + tally.limit().label()
                + " held it back for " + tally.percent(tally.limit()) + "% of its active time, and it ran at "
                + speed(inPeriod) + ". ") + (tally.verdict().sentence() + " " + flow.summary().route().sentence())
                    .strip());
        page.aside("In its whole life, from " + Page.time(life.firstSeenMillis()) + ": " + Units.bytes(life.bytes())
            + ", " + Page.count(life.retransmissions(), "packet") + " sent again"
            + (life.rtt() == 0 ? "." : ", and a mean round trip of " + Units.micros(life.rtt()) + ".")
            + (life.phases().total() == 0 ? "" : " " + life.phases().sentence() + "."));
        Chart.SPEED.draw(page, flow.samples());
        Chart.ROUND_TRIP.draw(page, flow.samples());
        page.markup("</section>\n");
    }

    private static String name(Summary flow) {
        return flow.ends().toString().replace(" -> ", " to ")
            + (flow.ends().place().isEmpty() ? "" : ", seen at " + flow.ends().place());
    }

    private static String speed(Summary flow) {
        return flow.tally().limit() == Limit.UNKNOWN ? "" : Units.bitsPerSecond(flow.tally().goodputBps());
    }

    private static String culprit(Summary flow) {
        return flow.tally().limit().label() + ": " + flow.tally().verdict().cause().label();
    }
}
