package org.oko.plugin.events.sink;

import java.net.URI;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.plugin.api.Event;
import org.oko.plugin.events.ledger.Notice;

/** One JSON object for each notice, for scripts. */
record JsonWebhook(HttpPoster http, URI url) implements Format {
    @Override
    public List<Message> messages(List<Notice> notices) {
        return notices.stream().map(notice -> new Message(1, () -> http.post(url, body(notice)))).toList();
    }

    private static String body(Notice notice) {
        Event event = notice.event();
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("id", notice.id());
        body.put("event", event.kind().name());
        body.put("state", Names.of(notice.state()));
        body.put("severity", Names.of(event.kind().severity()));
        body.put("time", Instant.ofEpochMilli(notice.time()).toString());
        if (event.kind().alarm()) {
            body.put("since", Instant.ofEpochMilli(notice.since()).toString());
        }
        body.put("node", notice.node());
        body.put("message", event.message());
        body.put("subject", event.subject());
        body.put("details", event.details());
        body.put("figures", event.figures());
        return Json.FIELDS.text(body);
    }
}
