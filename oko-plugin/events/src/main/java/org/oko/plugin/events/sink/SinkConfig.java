package org.oko.plugin.events.sink;

import java.net.URI;
import java.util.List;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Webhook;

/** One entry of the list {@code sink}. */
public record SinkConfig(String name, Type type, String url, List<String> kind, Event.Severity minSeverity) {
    /** The format that the receiver takes. */
    public enum Type { WEBHOOK, CHAT, ALERTMANAGER, SYSLOG }

    public SinkConfig {
        if (type == null || url == null) {
            throw new IllegalArgumentException("'" + name + "' needs a type and a url");
        }
        parse(name, type, url);
    }

    URI address() {
        return parse(name, type, url);
    }

    boolean wants(Event event) {
        return event.kind().severity().compareTo(minSeverity) >= 0
            && (kind.isEmpty() || kind.contains(event.kind().name()));
    }

    private static URI parse(String name, Type type, String url) {
        return type == Type.SYSLOG ? Syslog.parse(name, url) : Webhook.parse(name, url);
    }

    /** Without the URL, which is a secret. */
    @Override
    public String toString() {
        return name;
    }
}
