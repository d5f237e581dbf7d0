package org.oko.antiddos.core.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.antiddos.core.model.Event;
import org.oko.app.Json;

class WebhooksTest {
    private final List<String> bodies = new CopyOnWriteArrayList<>();
    private final Webhooks webhooks = new Webhooks(Duration.ofMillis(1));
    private HttpServer receiver;

    private void receive(IntUnaryOperator statusOfRequest) throws IOException {
        receiver = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        receiver.createContext("/", exchange -> {
            bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(statusOfRequest.applyAsInt(bodies.size()), -1);
            exchange.close();
        });
        receiver.start();
        webhooks.configure(Set.of(Webhooks.parse("http://127.0.0.1:" + receiver.getAddress().getPort() + "/hook")));
    }

    private void post(String message) {
        webhooks.post(new Event(Event.Type.ATTACK_STARTED, 1000, "web", "a1", null, message));
    }

    @AfterEach
    void stop() {
        webhooks.close();
        if (receiver != null) {
            receiver.stop(0);
        }
    }

    @Test
    void aFailedPostIsRepeatedUnchangedBeforeTheNext() throws IOException {
        receive(request -> request < 3 ? 503 : 204);
        post("first \"quoted\"\n");
        post("second");
        await().until(() -> bodies.size() == 4);
        assertThat(bodies.subList(0, 3)).containsOnly(bodies.getFirst());
        Map<?, ?> fields = Json.FIELDS.read(bodies.getFirst(), Map.class);
        assertThat(fields.get("event")).isEqualTo("attack-started");
        assertThat(fields.get("message")).isEqualTo("first \"quoted\"\n");
        assertThat(bodies.getLast()).contains("second");
        assertThat(webhooks.lost()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"500, 6", "429, 6", "404, 1", "302, 1"})
    void aPostIsGivenUpAndCounted(int status, int attempts) throws IOException {
        receive(request -> status);
        post("lost");
        await().until(() -> webhooks.lost() == 1);
        assertThat(bodies).hasSize(attempts);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ftp://127.0.0.1/hook", "/hook", "http://", "http://two words/"})
    void onlyHttpUrlsAreAccepted(String url) {
        assertThatThrownBy(() -> Webhooks.parse(url)).hasMessageContaining("A webhook needs");
    }
}
