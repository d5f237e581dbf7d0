package org.oko.dapper.core.report;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** An HTML document that is being written. Every text that it is given stays text. */
final class Page {
    private static final String HEAD = """
        <!DOCTYPE html>
        <html lang="en"><head><meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        <style>
        body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 56rem;
          margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
        h2 { margin-top: 2.2rem; border-bottom: 1px solid #d5dae2 }
        h3 { margin: 1.6rem 0 0; font-size: 1rem }
        p { margin: .5rem 0 }
        section { break-inside: avoid }
        table { border-collapse: collapse; width: 100%; font-size: 13px; overflow-wrap: break-word }
        th, td { text-align: left; vertical-align: top; padding: .25rem .6rem .25rem 0;
          border-bottom: 1px solid #e6e9ee }
        svg { width: 100%; font-size: 11px; fill: #4a5568 }
        svg line { stroke: #d5dae2 }
        .aside { color: #4a5568; font-size: 13px }
        .sender { fill: #0072b2 } .network { fill: #d55e00 } .receiver { fill: #009e73 } .unknown { fill: #8b93a1 }
        </style>
        """;
    private static final DateTimeFormatter TIME =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final StringBuilder html = new StringBuilder(HEAD);

    Page(String title) {
        element("title", title).markup("</head><body>\n").element("h1", title);
    }

    static String time(long millis) {
        return TIME.format(Instant.ofEpochMilli(millis));
    }

    static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** Such as {@code 1 attack} or {@code 1,200 attacks}. */
    static String count(long count, String thing) {
        return number(count) + " " + thing + (count == 1 ? "" : "s");
    }

    Page element(String name, String text) {
        return markup("<" + name + ">").text(text).markup("</" + name + ">\n");
    }

    Page aside(String text) {
        return markup("<p class=\"aside\">").text(text).markup("</p>\n");
    }

    Page list(List<String> items) {
        markup("<ul>\n");
        items.forEach(item -> element("li", item));
        return markup("</ul>\n");
    }

    Page table(List<String> headings, List<List<String>> rows) {
        markup("<table><tr>");
        headings.forEach(heading -> element("th", heading));
        for (List<String> row : rows) {
            markup("</tr><tr>");
            row.forEach(cell -> element("td", cell));
        }
        return markup("</tr></table>\n");
    }

    Page text(String text) {
        return markup(text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\"", "&quot;")
            .replaceAll("\\p{Cntrl}", " "));
    }

    /** Only for what this program spells out itself. */
    Page markup(String markup) {
        html.append(markup);
        return this;
    }

    String end() {
        return html + "</body></html>\n";
    }
}
