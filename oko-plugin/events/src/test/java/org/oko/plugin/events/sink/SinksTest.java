package org.oko.plugin.events.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.app.Json;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Event.Severity;
import org.oko.plugin.api.Webhook;
import org.oko.plugin.events.Receiver;
import org.oko.plugin.events.ledger.Ledger;
import org.oko.plugin.events.ledger.Notice;
import org.oko.plugin.events.ledger.Notice.State;
import org.oko.plugin.events.sink.SinkConfig.Type;

class SinksTest {
    private static final Event.Kind DOWN = Event.Kind.alarm("port-down", Severity.CRITICAL);
    private static final Event.Kind NEWS = Event.Kind.oneOff("news", Severity.INFO);
    private static final Event PORT = DOWN.about("port", "eth0").saying("Down").with("policy", "edge")
        .with("packets-per-second", 5);
    private static final String AWKWARD = "<!channel> @here `x` & \"]\\\n<1>1 é";

    private final Receiver receiver = new Receiver();
    private final Sinks sinks = new Sinks(Duration.ofMillis(1));

    @AfterEach
    void stop() {
        sinks.close();
        receiver.close();
    }

    private static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
    }

    private static SinkConfig sink(String name, Type type, String url) {
        return new SinkConfig(name, type, url, List.of(), Severity.INFO);
    }

    private static Notice notice(State state, Event event) {
        return Notice.of(state, 2000, 1000, "a", event);
    }

    private void send(Notice... notices) {
        sinks.send(List.of(notices), List.of(), 0);
    }

    private SinkStatus status() {
        return sinks.statuses("a").getFirst();
    }

    private JsonNode awaitBody(int number) {
        await().until(() -> receiver.bodies.size() >= number);
        return receiver.bodies.get(number - 1);
    }

    @Test
    void aWebhookGetsWhatAScriptNeedsWithTheLoginOfItsUrl() {
        sinks.configure(List.of(sink("hook", Type.WEBHOOK, receiver.url().replace("//", "//me:p%40ss@"))));
        Notice cleared = notice(State.CLEARED, PORT);
        send(cleared);
        assertThat(awaitBody(1)).isEqualTo(Json.FIELDS.read("""
            {"id": "%s", "event": "port-down", "state": "cleared", "severity": "critical", "node": "a",
             "time": "1970-01-01T00:00:02Z", "since": "1970-01-01T00:00:01Z", "message": "Down",
             "subject": {"port": "eth0"}, "details": {"policy": "edge"}, "figures": {"packets-per-second": 5}}
            """.formatted(cleared.id()), JsonNode.class));
        assertThat(receiver.heads).containsExactly("/s3cret Basic bWU6cEBzcw==");
    }

    @Test
    void aFailedPostIsRepeatedUnchangedBeforeTheNext() {
        receiver.statusOfRequest = request -> request < 3 ? 503 : 204;
        Webhook webhook = sinks.webhook("app/hook", URI.create(receiver.url()));
        webhook.post("[1]");
        webhook.post("[2]");
        await().until(() -> status().sent() == 2);
        assertThat(receiver.bodies).hasToString("[[1], [1], [1], [2]]");
        assertThat(webhook.lost()).isZero();
        assertThat(status().failing()).isFalse();
        assertThat(status().lastError()).isEqualTo("status 503");
    }

    @ParameterizedTest
    @CsvSource({"500, 6", "429, 6", "404, 1", "302, 1"})
    void aPostIsGivenUpAndCounted(int status, int attempts) {
        receiver.statusOfRequest = request -> status;
        Webhook webhook = sinks.webhook("app/hook", URI.create(receiver.url()));
        webhook.post("{}");
        await().until(() -> webhook.lost() == 1);
        assertThat(receiver.bodies).hasSize(attempts);
        assertThat(status().failing()).isTrue();
    }

    @Test
    void aSinkThatNeverAnswersFillsOnlyItsOwnQueue() throws IOException {
        try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            sinks.configure(List.of(sink("dead", Type.WEBHOOK, "http://127.0.0.1:" + mute.getLocalPort()),
                new SinkConfig("live", Type.WEBHOOK, receiver.url(), List.of(), Severity.WARNING)));
            IntStream.range(0, 1000).forEach(count -> send(notice(State.TOLD, NEWS.saying("again"))));
            send(notice(State.RAISED, PORT));
            assertThat(awaitBody(1).path("event").asText()).isEqualTo("port-down");
            assertThat(status().waiting()).isBetween(Outlet.QUEUE - 1, Outlet.QUEUE);
            assertThat(status().lost()).isBetween(1000L - Outlet.QUEUE, 1001L - Outlet.QUEUE);
        }
    }

    @Test
    void aFilterTakesOnlyItsKindsAndChangingItKeepsTheSink() {
        sinks.configure(List.of(new SinkConfig("hook", Type.WEBHOOK, receiver.url(), List.of("news"), Severity.INFO)));
        send(notice(State.RAISED, PORT), notice(State.TOLD, NEWS.saying("one")));
        sinks.configure(List.of(sink("hook", Type.WEBHOOK, receiver.url())));
        send(notice(State.CLEARED, PORT));
        await().until(() -> status().sent() == 2);
        assertThat(receiver.bodies).extracting(body -> body.path("state").asText()).containsExactly("told", "cleared");
    }

    @Test
    void inAChatUsersTextStaysTextAndABurstIsOneMessageWithItsWorst() {
        sinks.configure(List.of(sink("chat", Type.CHAT, receiver.url())));
        send(notice(State.RAISED, DOWN.about("port", "<@U1>").saying(AWKWARD)));
        assertThat(awaitBody(1).path("text").asText()).isEqualTo("*critical: port-down*\n"
            + "`&lt;!channel&gt; @\u200bhere 'x' &amp; \"]\\ &lt;1&gt;1 é`\n`port=&lt;@\u200bU1&gt;`");

        List<Notice> burst = new ArrayList<>();
        IntStream.range(0, 30).forEach(count -> burst.add(notice(State.TOLD,
            NEWS.about("x", "&".repeat(2000)).saying("&".repeat(2000)))));
        burst.add(notice(State.RAISED, PORT));
        sinks.send(burst, List.of(), 0);
        assertThat(awaitBody(2).path("text").asText()).contains("port-down").endsWith("21 more: see oko:events")
            .hasSizeLessThan(40_000);
    }

    @Test
    void alertmanagerIsRemindedOfWhatStandsAndToldOfItsEnd() {
        sinks.configure(List.of(sink("am", Type.ALERTMANAGER, receiver.url() + "/")));
        Event alarm = PORT.about("severity", "mine").about("rule-name", AWKWARD);
        List<Ledger.Alarm> standing = List.of(new Ledger.Alarm(alarm, "a", 1000, 1000, true));
        sinks.send(List.of(), standing, Sinks.REMINDER_MS);
        JsonNode firing = awaitBody(1).get(0);
        assertThat(firing.get("labels").fieldNames()).toIterable()
            .containsExactly("alertname", "kind", "port", "rule_name", "severity", "subject_severity");
        assertThat(firing.at("/labels/alertname").asText()).isEqualTo("OkoPortDown");
        assertThat(firing.at("/annotations/packets_per_second").asText()).isEqualTo("5");
        assertThat(Instant.parse(firing.path("endsAt").asText())).isAfter(Instant.now().plusSeconds(300));

        sinks.send(List.of(), standing, 2 * Sinks.REMINDER_MS - 1);
        sinks.send(List.of(), standing, 2 * Sinks.REMINDER_MS);
        assertThat(awaitBody(2).get(0).get("startsAt")).isEqualTo(firing.get("startsAt"));
        sinks.send(List.of(notice(State.CLEARED, alarm)), List.of(), 2 * Sinks.REMINDER_MS);
        assertThat(awaitBody(3).get(0).get("labels")).isEqualTo(firing.get("labels"));
        assertThat(awaitBody(3).get(0).path("endsAt").asText()).isEqualTo("1970-01-01T00:00:02Z");
        assertThat(receiver.heads).containsOnly("/s3cret/api/v2/alerts null");
    }

    @Test
    void syslogOverTcpCountsBytesAndEscapesItsData() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            sinks.configure(List.of(sink("log", Type.SYSLOG, "tcp://127.0.0.1:" + server.getLocalPort())));
            Notice raised = notice(State.RAISED, DOWN.about("port", AWKWARD).saying(AWKWARD));
            send(raised);
            try (Socket connection = server.accept()) {
                String[] frame = new String(connection.getInputStream().readAllBytes(), UTF_8).split(" ", 2);
                assertThat(frame[1].getBytes(UTF_8)).hasSize(Integer.parseInt(frame[0]));
                assertThat(frame[1]).startsWith("<26>1 1970-01-01T00:00:02Z ").endsWith(" oko - port-down [oko@32473 "
                    + "id=\"" + raised.id() + "\" state=\"raised\" node=\"a\" "
                    + "port=\"<!channel> @here `x` & \\\"\\]\\\\ <1>1 é\"] \ufeffport-down raised: "
                    + AWKWARD.replace('\n', ' '));
            }
            await().until(() -> status().sent() == 1);
        }
    }

    @Test
    void aLongDatagramIsCutBetweenCharactersAndAfterItsData() throws IOException {
        try (DatagramSocket server = new DatagramSocket(0, InetAddress.getByName("127.0.0.1"))) {
            sinks.configure(List.of(sink("log", Type.SYSLOG, "udp://127.0.0.1:" + server.getLocalPort())));
            send(notice(State.TOLD, NEWS.saying("€".repeat(5000)).with("a", "€".repeat(5000)).with("b", "short")));
            DatagramPacket packet = new DatagramPacket(new byte[9000], 9000);
            server.setSoTimeout(60_000);
            server.receive(packet);
            assertThat(packet.getLength()).isBetween(Syslog.MAX_BYTES - 2, Syslog.MAX_BYTES);
            assertThat(new String(packet.getData(), 0, packet.getLength(), UTF_8)).contains(" b=\"short\"] ")
                .endsWith("€");
        }
    }

    @Test
    void aTestSaysWhoTookItWithoutQuotingAUrl() {
        Receiver stopped = new Receiver();
        String url = stopped.url();
        stopped.close();
        sinks.configure(List.of(sink("dead", Type.CHAT, url), sink("deaf", Type.SYSLOG, url.replace("http", "tcp")),
            new SinkConfig("live", Type.WEBHOOK, receiver.url(), List.of("news"), Severity.CRITICAL)));
        assertThat(sinks.test(null, "a")).containsExactly(
            new Sinks.Result("dead", false, "nothing can be reached at its address"),
            new Sinks.Result("deaf", false, "nothing can be reached at its address"),
            new Sinks.Result("live", true, null));
        assertThatThrownBy(() -> sinks.test("lvie", "a")).hasMessage("there is no sink 'lvie'");
    }

    @ParameterizedTest
    @CsvSource({"WEBHOOK, ftp://127.0.0.1/s3cret", "CHAT, /s3cret", "CHAT, http://", "WEBHOOK, http://two words/s3cret",
        "ALERTMANAGER, http://127.0.0.1:99999/s3cret", "SYSLOG, http://127.0.0.1/s3cret", "SYSLOG, s3cret:514"})
    void aBadUrlIsRefusedAndNotQuoted(Type type, String url) {
        assertThatThrownBy(() -> sink("pager", type, url)).hasMessageStartingWith("'pager' needs")
            .hasMessageNotContaining("s3cret").hasNoCause();
    }
}
