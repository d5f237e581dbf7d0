package org.oko.antiddos.core.history;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.oko.antiddos.core.model.Event;
import org.oko.app.Json;
import org.oko.app.Names;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts events as JSON. Each URL gets them in order from a queue of its own, so a dead one delays no other. */
public final class Webhooks implements AutoCloseable {
    public static final int ATTEMPTS = 6;
    private static final Logger LOG = LoggerFactory.getLogger(Webhooks.class);
    private static final int QUEUE = 256;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int TOO_MANY_REQUESTS = 429;

    private record Outlet(BlockingQueue<String> queue, Thread sender) {
    }

    private final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1)
        .connectTimeout(TIMEOUT).build();
    private final Map<URI, Outlet> outlets = new HashMap<>();
    private final AtomicLong lost = new AtomicLong();
    private final Duration firstRetry;

    /** The wait doubles with each retry. */
    public Webhooks(Duration firstRetry) {
        this.firstRetry = firstRetry;
    }

    /** Refuses anything but an HTTP or HTTPS URL. */
    public static URI parse(String url) {
        try {
            URI uri = new URI(url.strip());
            if (uri.getHost() == null || !"http".equalsIgnoreCase(uri.getScheme())
                    && !"https".equalsIgnoreCase(uri.getScheme())) {
                throw new IllegalArgumentException("A webhook needs an http or https URL with a host, not '" + url
                    + "'");
            }
            return uri;
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("A webhook needs a URL: " + e.getMessage(), e);
        }
    }

    public synchronized void configure(Set<URI> urls) {
        outlets.forEach((url, outlet) -> {
            if (!urls.contains(url)) {
                outlet.sender().interrupt();
            }
        });
        outlets.keySet().retainAll(urls);
        urls.forEach(url -> outlets.computeIfAbsent(url, absent -> {
            BlockingQueue<String> queue = new ArrayBlockingQueue<>(QUEUE);
            return new Outlet(queue, Thread.ofVirtual().name("oko-webhook").start(() -> serve(url, queue)));
        }));
    }

    public synchronized void post(Event event) {
        for (Outlet outlet : outlets.values()) {
            if (!outlet.queue().offer(body(event))) {
                lost.incrementAndGet();
            }
        }
    }

    /** How many posts were given up. */
    public long lost() {
        return lost.get();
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

    private void serve(URI url, BlockingQueue<String> queue) {
        try {
            while (true) {
                deliver(url, queue.take());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void deliver(URI url, String body) throws InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(url).timeout(TIMEOUT).header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body)).build();
        String failure = "";
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Thread.sleep(firstRetry.multipliedBy((1L << attempt) / 2));
            try {
                // Closing the body unread means that a receiver which never ends its answer holds nothing up.
                HttpResponse<InputStream> response = client.send(request, HttpResponse.BodyHandlers.ofInputStream());
                response.body().close();
                int status = response.statusCode();
                if (status / 100 == 2) {
                    return;
                }
                failure = "status " + status;
                if (status < 500 && status != TOO_MANY_REQUESTS) {
                    break;
                }
            } catch (IOException e) {
                failure = e.toString();
            }
        }
        lost.incrementAndGet();
        // The path of a webhook is often its secret.
        LOG.warn("An event was not delivered to the webhook on {}: {}", url.getHost(), failure);
    }

    @Override
    public void close() {
        configure(Set.of());
        client.shutdownNow();
    }
}
