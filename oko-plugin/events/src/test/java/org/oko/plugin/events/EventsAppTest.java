package org.oko.plugin.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.SwitchPort;
import org.oko.plugin.events.sink.Sinks;
import org.oko.plugin.host.App;
import org.oko.plugin.testkit.OfflineSwitch;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;
import org.opendaylight.yang.svc.v1.urn.oko.events.rev261225.YangModuleInfoImpl;
import org.opendaylight.yangtools.concepts.Registration;

/** Nodes on the real host, with a webhook that hears all. */
class EventsAppTest {
    private static final Event.Kind FULL = Event.Kind.alarm("full", Event.Severity.CRITICAL);
    private static final Event.Kind MARK = Event.Kind.oneOff("mark", Event.Severity.INFO);
    private static final Event DISK = FULL.about("disk", "1").saying("It is full");

    private final TestCluster cluster = new TestCluster();
    private final Receiver receiver = new Receiver();
    private final AtomicLong skipped = new AtomicLong();
    private final AtomicInteger marks = new AtomicInteger();
    private Path folder;

    private record Node(TestNode test, EventService events) {
        void crash() {
            test.vanish();
            test.close();
            events.close();
        }

        JsonNode alarms() {
            return test.rpc("oko-events:list-alarms", "{}").path("alarm");
        }
    }

    @BeforeEach
    void configure(@TempDir Path temporary) {
        folder = temporary;
        configure("");
    }

    private void configure(String more) {
        cluster.put("oko-events:events",
            "{'sink':[{'name':'hook','type':'webhook','url':'" + receiver.url() + "'" + more + "}]}");
    }

    @AfterEach
    void stop() {
        cluster.close();
        receiver.close();
    }

    private static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
    }

    private Node node(String name) {
        TestNode test = cluster.node(name, folder.resolve(name));
        EventService events = new EventService(new Sinks(Duration.ofMillis(1)));
        events.declare(FULL);
        test.run(new EventsApp(test.host, events, () -> System.currentTimeMillis() + skipped.get(),
            Duration.ofMillis(10)));
        return new Node(test, events);
    }

    private List<String> heard() {
        return receiver.bodies.stream().map(body -> body.path("state").asText() + " " + body.path("event").asText())
            .filter(line -> !line.endsWith(" mark")).toList();
    }

    /** All that was sent before a mark that this node sets now. */
    private List<String> heardAfter(Node node) {
        String mark = "mark " + marks.incrementAndGet() + ".";
        node.events.tell(MARK.about("number", mark));
        await().until(() -> receiver.bodies.toString().contains(mark));
        return heard();
    }

    private void letPass(Duration time, Node node) {
        heardAfter(node);
        skipped.addAndGet(time.toMillis());
        heardAfter(node);
    }

    @Test
    void anAlarmIsSentOnceAndOutlivesItsSenderAndItsFinder() {
        Node a = node("a");
        Node b = node("b");
        Node c = node("c");
        List.of(a, b, c).forEach(this::heardAfter);
        b.events.raise(DISK);
        a.events.raise(DISK);
        await().until(() -> c.alarms().size() == 1);
        assertThat(heardAfter(c)).containsExactly("raised full");

        a.crash();
        assertThat(heardAfter(c)).containsExactly("raised full");
        b.crash();
        await().until(() -> !c.alarms().at("/0/confirmed").asBoolean());
        await().until(() -> Double.valueOf(1).equals(c.test.metrics().get("oko_alarm{disk=1, kind=full}")));
        c.events.report(alarm -> alarm.kind().equals(FULL), List.of());
        assertThat(heardAfter(c)).containsExactly("raised full", "cleared full");
        await().until(() -> !c.test.metrics().containsKey("oko_alarm{disk=1, kind=full}"));
        await().untilAsserted(() -> assertThat(c.test.notifications()).extracting(one -> one.path("state").asText())
            .containsOnlyOnce("raised", "cleared"));

        Node back = node("a");
        assertThat(heardAfter(back)).as("its disk has the alarm still").hasSize(2);
        await().until(() -> back.test.console("oko:events", "--kind", "full").contains("cleared"));
        assertThat(back.alarms()).isEmpty();
    }

    @Test
    void aRestartNeitherRepeatsNorEndsAnAlarmAndWhatNobodyWatchesLapses() {
        Node first = node("a");
        first.events.raise(DISK);
        first.events.raise(FULL.about("disk", "2"));
        first.events.raise(FULL.about("disk", "3"));
        heardAfter(first);
        first.crash();

        Node again = node("a");
        again.events.raise(DISK);
        again.events.clear(FULL.about("disk", "2"));
        assertThat(heardAfter(again)).hasSize(4).endsWith("cleared full");
        letPass(Duration.ofMinutes(10), again);
        assertThat(heardAfter(again)).hasSize(5).endsWith("lapsed full");
        assertThat(again.test.console("oko:alarms")).contains("disk=1", "It is full").doesNotContain("disk=3");
    }

    @Test
    void eventsAreSentAndListedWhileTheDiskTakesNothingAndTheDatastoreHangs() throws IOException {
        Files.writeString(folder.resolve("a"), "a file where the node's folder should be");
        Node a = node("a");
        heardAfter(a);
        try (Registration stalled = cluster.stallState()) {
            a.events.raise(DISK);
            assertThat(heardAfter(a)).containsExactly("raised full");
            await().until(() -> a.alarms().size() == 1);
            assertThat(a.test.console("oko:sinks")).contains("hook", "webhook");
        }
    }

    @Test
    void aSwitchThatMovesIsNotGoneAndOneThatStaysAwayIsUntilItIsForgotten() {
        Node a = node("a");
        Node b = node("b");
        OfflineSwitch device = b.test.switches.attach(1);
        heardAfter(b);
        letPass(Duration.ofMinutes(2), b);
        b.test.switches.detach(device);
        heardAfter(b);
        device = a.test.switches.attach(1);
        heardAfter(a);
        letPass(Duration.ofMinutes(2), a);
        assertThat(heardAfter(a)).isEmpty();
        assertThatThrownBy(() -> b.test.console("oko:forget-switch", "1")).hasMessageContaining("no alarm says");

        a.test.switches.detach(device);
        heardAfter(a);
        letPass(Duration.ofMinutes(2), a);
        await().until(() -> b.alarms().size() == 1);
        assertThat(b.test.console("oko:forget-switch", "openflow:1")).contains("Forgot openflow:1");
        heardAfter(b);
        letPass(Duration.ofMinutes(2), a);
        assertThat(heardAfter(a)).containsExactly("raised switch-gone", "cleared switch-gone");
    }

    @Test
    void aNodeOfAnEarlierReleaseMayOwnTheSwitchThatIsMissing() {
        Node b = node("b");
        TestNode old = cluster.node("c", folder.resolve("c"));
        old.register("oko:member", question -> CompletableFuture.completedFuture(question));
        OfflineSwitch device = b.test.switches.attach(1);
        heardAfter(b);
        b.test.switches.detach(device);
        heardAfter(b);
        letPass(Duration.ofMinutes(5), b);
        assertThat(heardAfter(b)).isEmpty();
        old.vanish();
        heardAfter(b);
        letPass(Duration.ofMinutes(2), b);
        await().untilAsserted(() -> assertThat(heard()).containsExactly("raised switch-gone"));
    }

    @Test
    void aPortThatIsDownStaysOneAlarmWhenItsSwitchMoves() {
        Node a = node("a");
        Node b = node("b");
        OfflineSwitch device = a.test.switches.attach(1);
        device.ports.addAll(List.of(new SwitchPort(1, "eth0", false), new SwitchPort(2, "veth7", true)));
        await().until(() -> b.alarms().at("/0/subject").asText().equals("port=eth0 switch=openflow:1"));
        a.test.switches.detach(device);
        await().until(() -> !b.alarms().at("/0/confirmed").asBoolean());
        b.test.switches.attach(device);
        await().until(() -> b.alarms().at("/0/confirmed").asBoolean());
        device.ports.replaceAll(port -> new SwitchPort(port.number(), port.name(), true));
        await().until(() -> heard().size() == 2);
        device.ports.removeLast();
        await().untilAsserted(() ->
            assertThat(heard()).containsExactly("raised port-down", "cleared port-down", "told port-removed"));
    }

    @Test
    void aStageThatItsAppCannotPlanAndOneThatIsBypassedAreAlarms() {
        Node a = node("a");
        AtomicBoolean broken = new AtomicBoolean(true);
        try (App app = a.test.host.open("other", YangModuleInfoImpl.qnameOf("events"))) {
            var keepers = app.keep(Stage.DAPPER.definition(), app.config("events", JsonNode.class), (config, can) -> {
                if (broken.get()) {
                    throw new IllegalArgumentException("it does not fit");
                }
                return StageSpec.EMPTY;
            });
            a.test.switches.attach(1);
            await().until(() -> skipped.addAndGet(1000) > 0 && heard().contains("raised stage-failed"));
            await().until(() -> a.alarms().at("/0/message").asText().endsWith("unchecked: it does not fit"));
            broken.set(false);
            app.thread().run(keepers::replan);
            await().until(() -> heard().contains("cleared stage-failed"));

            PipelineSettings usual = PipelineSettings.DEFAULT;
            a.test.switches.configure(id -> new PipelineSettings(0, usual.forwardingTable(), Set.of(Stage.DAPPER),
                Set.of()));
            await().until(() -> a.alarms().at("/0/subject").asText().equals("stage=dapper switch=openflow:1"));
            a.test.switches.configure(id -> usual);
            await().untilAsserted(() ->
                assertThat(heard()).hasSize(4).endsWith("raised stage-bypassed", "cleared stage-bypassed"));
        }
    }

    @Test
    void aFailingSinkShowsInTheStateAndTheMetricsAndItsUrlNowhere() {
        Node a = node("a");
        heardAfter(a);
        assertThat(a.test.console("oko:test-event")).containsPattern("hook +\\| true");
        receiver.statusOfRequest = request -> 404;
        assertThat(a.test.rpc("oko-events:send-test-event", "{'sink':'hook'}").at("/sink/0/error").asText())
            .isEqualTo("status 404");
        a.events.raise(DISK);
        await().untilAsserted(() -> assertThat(a.test.metrics()).containsEntry("oko_sink_failing{sink=hook}", 1.0)
            .containsEntry("oko_sink_lost_events_total{sink=hook}", 1.0));
        await().until(() -> cluster.state("oko-events:events-state").at("/sink/0/lost").asInt() == 1);
        assertThat(cluster.state("oko-events:events-state") + a.test.console("oko:sinks") + a.test.metrics())
            .contains("status 404").doesNotContain("s3cret", "127.0.0.1");
    }

    @Test
    void badInputIsRefusedWithItsCause() {
        Node a = node("a");
        assertThatThrownBy(() -> configure(",'kind':['ful']")).hasMessageContainingAll("'ful'", "full, port-down");
        configure(",'kind':['full'],'min-severity':'warning'");
        assertThatThrownBy(() -> cluster.put("oko-events:events", "{'sink':[{'name':'x','type':'syslog','url':'y'}]}"))
            .hasMessageContaining("'x' needs udp://");
        assertThatThrownBy(() -> a.test.console("oko:events", "--min-severity", "bad")).hasMessageContaining("bad");
        assertThatThrownBy(() -> a.events.tell(DISK)).hasMessage("full is an alarm: raise it");
        assertThatThrownBy(() -> FULL.about("Disk Name", "1")).hasMessageContaining("'Disk Name' is no name");
    }
}
