package org.oko.dapper.core.report;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Units;

/** One figure of a flow over time. Each interval is a bar over its own time, so nothing is drawn across a gap. */
record Chart(String title, ToLongFunction<Sample> figure, LongFunction<String> unit) {
    static final Chart SPEED = new Chart("Speed", Sample::goodputBps, Units::bitsPerSecond);
    static final Chart ROUND_TRIP = new Chart("Round-trip time", Sample::rtt, Units::micros);

    private static final int LEFT = 78;
    private static final int WIDTH = 720;
    private static final int TOP = 20;
    private static final int HEIGHT = 64;
    private static final int BOTTOM = TOP + HEIGHT;
    /** A burst of a millisecond in an hour, and a speed of 0, are still to be seen. */
    private static final double THINNEST = 1.5;

    /** Draws nothing if the figure is unknown throughout. */
    void draw(Page page, List<Sample> samples) {
        long highest = samples.stream().mapToLong(figure).max().orElse(0);
        if (highest <= 0) {
            return;
        }
        long from = samples.stream().mapToLong(Sample::startMillis).min().orElseThrow();
        long to = samples.stream().mapToLong(Sample::endMillis).max().orElseThrow();
        double scale = (WIDTH - THINNEST) / Math.max(1, to - from);
        page.markup("<svg role=\"img\" viewBox=\"0 0 " + (LEFT + WIDTH) + " " + (BOTTOM + 22) + "\">")
            .element("title", title + " over time, up to " + unit.apply(highest));
        for (int y : List.of(TOP, BOTTOM)) {
            page.markup("<line x1=\"" + LEFT + "\" x2=\"" + (LEFT + WIDTH) + "\" y1=\"" + y + "\" y2=\"" + y + "\"/>");
        }
        Set<Limit> limits = EnumSet.noneOf(Limit.class);
        for (Sample sample : samples) {
            if (figure.applyAsLong(sample) > 0 || equals(SPEED)) {
                double height = Math.max(THINNEST, (double) HEIGHT * figure.applyAsLong(sample) / highest);
                limits.add(sample.verdict().limit());
                bar(page, sample.verdict().limit(), LEFT + (sample.startMillis() - from) * scale, BOTTOM - height,
                    Math.max(THINNEST, (sample.endMillis() - sample.startMillis()) * scale), height);
            }
        }
        label(page, LEFT, TOP - 6, "start", title);
        label(page, LEFT - 6, TOP + 4, "end", unit.apply(highest));
        label(page, LEFT - 6, BOTTOM + 4, "end", "0");
        label(page, LEFT, BOTTOM + 15, "start", Page.time(from));
        label(page, LEFT + WIDTH, BOTTOM + 15, "end", Units.micros(1000 * (to - from)) + " later");
        legend(page, limits);
        page.markup("</svg>\n");
    }

    private static void legend(Page page, Set<Limit> limits) {
        int x = LEFT + WIDTH - 75 * limits.size();
        for (Limit limit : limits) {
            page.markup("<circle class=\"" + limit.label() + "\" cx=\"" + x + "\" cy=\"10\" r=\"4\"/>");
            label(page, x + 8, TOP - 6, "start", limit.label());
            x += 75;
        }
    }

    private static void bar(Page page, Limit limit, double x, double y, double width, double height) {
        page.markup(String.format(Locale.ROOT, "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" "
            + "height=\"%.1f\"/>", limit.label(), x, y, width, height));
    }

    private static void label(Page page, int x, int y, String anchor, String text) {
        page.markup("<text x=\"" + x + "\" y=\"" + y + "\" text-anchor=\"" + anchor + "\">").text(text)
            .markup("</text>");
    }
}
