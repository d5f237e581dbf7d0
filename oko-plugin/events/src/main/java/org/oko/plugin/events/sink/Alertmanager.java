package org.oko.plugin.events.sink;

import com.google.common.base.CaseFormat;
import com.google.common.collect.Lists;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.plugin.api.Event;
import org.oko.plugin.events.ledger.Dispatcher;
import org.oko.plugin.events.ledger.Notice;

/** Alertmanager's API v2. An alert is known by its labels, and fires until the end that it was last given. */
record Alertmanager(HttpPoster http, URI url) implements Format {
    private static final String PATH = "/api/v2/alerts";
    private static final int ALERTS_IN_A_POST = 100;
    /** An event without an end must outlast the route's {@code group_wait}. */
    private static final long ONE_OFF_MS = 300_000;

    /** The URL is Alertmanager's own, with or without the API's path. */
    static Alertmanager at(HttpPoster http, URI base) {
        String path = base.getRawPath().replaceFirst("/+$", "");
        return new Alertmanager(http, URI.create(base.getScheme() + "://" + base.getRawAuthority() + path
            + (path.endsWith(PATH) ? "" : PATH) + (base.getRawQuery() == null ? "" : "?" + base.getRawQuery())));
    }

    @Override
    public List<Message> messages(List<Notice> notices) {
        return Lists.partition(notices, ALERTS_IN_A_POST).stream()
            .map(part -> new Message(part.size(), () -> post(part))).toList();
    }

    @Override
    public List<Message> reminders(List<Notice> standing) {
        return messages(standing).stream().map(message -> new Message(0, message.attempt())).toList();
    }

    /** The ends are worked out now, or an alarm that had waited for long would arrive as resolved. */
    private void post(List<Notice> notices) throws Undelivered, InterruptedException {
        long now = System.currentTimeMillis();
        http.post(url, Json.FIELDS.text(notices.stream().map(notice -> alert(notice, now)).toList()));
    }

    private static Map<String, Object> alert(Notice notice, long now) {
        Event event = notice.event();
        Map<String, String> labels = Labels.of(event);
        labels.put("alertname", "Oko" + CaseFormat.LOWER_HYPHEN.to(CaseFormat.UPPER_CAMEL, event.kind().name()));
        labels.put("severity", Names.of(event.kind().severity()));
        Map<String, String> annotations = new TreeMap<>();
        event.details().forEach((field, value) -> annotations.put(Labels.name(field), value));
        event.figures().forEach((field, value) -> annotations.put(Labels.name(field), value.toString()));
        annotations.putAll(
            Map.of("summary", event.message(), "state", Names.of(notice.state()), "node", notice.node()));
        long end = switch (notice.state()) {
            // As long as the ledger waits for an alarm's finder, so that a restart resolves nothing.
            case RAISED -> Math.max(now, notice.since()) + Dispatcher.LAPSE_MS;
            case TOLD -> Math.max(now, notice.since()) + ONE_OFF_MS;
            case CLEARED, LAPSED -> notice.time();
        };
        return Map.of("labels", labels, "annotations", annotations,
            "startsAt", Instant.ofEpochMilli(notice.since()).toString(),
            "endsAt", Instant.ofEpochMilli(end).toString());
    }
}
