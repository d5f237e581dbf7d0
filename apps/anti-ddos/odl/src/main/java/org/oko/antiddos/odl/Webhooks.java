package org.oko.antiddos.odl;

import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.oko.antiddos.core.model.Event;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.plugin.api.Events;
import org.oko.plugin.api.Webhook;
import org.opendaylight.yangtools.concepts.Registration;

/** The list {@code webhook} of the config, and the JSON that it is promised. The event service does the sending. */
final class Webhooks implements Registration {
    private final Events events;
    private final Map<URI, Webhook> open = new HashMap<>();
    private Map<URI, String> names = Map.of();
    private long lostByClosed;

    Webhooks(Events events) {
        this.events = events;
    }

    /** Takes a name for each URL. */
    synchronized void configure(Map<URI, String> wanted) {
        for (URI url : List.copyOf(open.keySet())) {
            if (!names.get(url).equals(wanted.get(url))) {
                lostByClosed += open.get(url).lost();
                open.remove(url).close();
            }
        }
        names = wanted;
        wanted.forEach((url, name) -> open.computeIfAbsent(url, absent -> events.webhook("anti-ddos/" + name, url)));
    }

    synchronized void post(Event event) {
        open.values().forEach(webhook -> webhook.post(body(event)));
    }

    synchronized long lost() {
        return lostByClosed + open.values().stream().mapToLong(Webhook::lost).sum();
    }

    private static String body(Event event) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("id", UUID.randomUUID().toString());
        fields.put("event", Names.of(event.type()));
        fields.put("time", Instant.ofEpochMilli(event.time()).toString());
        fields.put("service", event.service());
        fields.put("attack-id", event.attack());
        fields.put("mitigation-id", event.mitigation());
        fields.put("message", event.message());
        return Json.FIELDS.text(fields);
    }

    @Override
    public void close() {
        configure(Map.of());
    }
}
