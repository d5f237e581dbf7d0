package org.oko.plugin.events.sink;

import java.net.URI;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.plugin.api.Event;
import org.oko.plugin.events.ledger.Notice;

/** Slack's incoming webhook. It takes about one message a second, so notices that come together share one. */
record Chat(HttpPoster http, URI url) implements Format {
    static final int MAX_SHOWN = 10;

    /** Keeps a message under Slack's 40,000 characters, also if every one of them must be escaped. */
    private static final int MAX_QUOTED = 350;

    @Override
    public List<Message> messages(List<Notice> notices) {
        String body = Json.FIELDS.text(Map.of("text", text(notices), "unfurl_links", false, "unfurl_media", false));
        return List.of(new Message(notices.size(), () -> http.post(url, body)));
    }

    /** Of too many, the most urgent are shown. */
    private static String text(List<Notice> notices) {
        Set<Notice> shown = notices.stream()
            .sorted(Comparator.comparing((Notice notice) -> notice.event().kind().severity()).reversed())
            .limit(MAX_SHOWN).collect(Collectors.toSet());
        return notices.stream().filter(shown::contains).map(Chat::lines).collect(Collectors.joining("\n"))
            + (notices.size() > MAX_SHOWN ? "\n" + (notices.size() - MAX_SHOWN) + " more: see oko:events" : "");
    }

    private static String lines(Notice notice) {
        Event event = notice.event();
        String heading = switch (notice.state()) {
            case TOLD, RAISED -> Names.of(event.kind().severity());
            case CLEARED, LAPSED -> Names.of(notice.state());
        };
        String fields = event.allFields().entrySet().stream().map(field -> field.getKey() + "=" + field.getValue())
            .collect(Collectors.joining(" "));
        return "*" + heading + ": " + event.kind().name() + "*" + quoted(event.message()) + quoted(fields);
    }

    /**
     * Users' text as a line of code, where no markup counts. Slack reads its angle brackets even there, and other chats
     * read {@code @channel}, which a space of no width takes apart.
     */
    private static String quoted(String text) {
        String cut = text.codePointCount(0, text.length()) <= MAX_QUOTED ? text
            : text.substring(0, text.offsetByCodePoints(0, MAX_QUOTED)) + "...";
        return text.isBlank() ? "" : "\n`" + cut.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
            .replace('`', '\'').replace("@", "@\u200b") + "`";
    }
}
