package org.oko.sets;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.IpAddress;
import org.oko.packet.PrefixSet;
import org.oko.packet.list.AddressList;
import org.oko.plugin.api.Event;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;

/** A fresh node with the app for each test, and short ways to write lists and read the state. */
abstract class SetsTestBase {
    static final String CONFIG = "oko-sets:sets";

    final TestCluster cluster = new TestCluster();
    Path folder;
    TestNode node;

    @BeforeEach
    void start(@TempDir Path temporary) {
        Awaitility.setDefaultPollInterval(Duration.ofMillis(10));
        folder = temporary;
        node = node("a");
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    TestNode node(String name) {
        TestNode started = cluster.node(name, folder.resolve(name).resolve("oko-data"));
        started.run(new SetsApp(started.host));
        return started;
    }

    static PrefixSet set(String... entries) {
        return AddressList.of(List.of(entries));
    }

    /** Every other address, so that none merge. */
    static String hosts(int from, int count) {
        return IntStream.range(from, from + count).mapToObj(index -> IpAddress.v4(0x0a000000 + 2 * index) + "\n")
            .collect(Collectors.joining());
    }

    static PrefixSet listed(String text) {
        return AddressList.of(text.lines().toList());
    }

    static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }

    JsonNode upload(String name, String leaf, String list) {
        return node.rpc("oko-sets:upload-set", "{'name':'%s','%s':'%s'}".formatted(name, leaf, base64(list)));
    }

    JsonNode call(String rpc, String name) {
        return node.rpc("oko-sets:" + rpc, "{'name':'" + name + "'}");
    }

    JsonNode row(String name) {
        return cluster.state("oko-sets:sets-state").path("set").valueStream()
            .filter(row -> row.path("name").asText().equals(name)).findAny().orElse(MissingNode.getInstance());
    }

    void awaitStatus(String name, String status) {
        await().until(() -> row(name).path("status").asText(), status::equals);
    }

    static void awaitSet(TestNode on, String name, PrefixSet expected) {
        await().until(() -> on.host.sets().find(name), Optional.of(expected)::equals);
    }

    static List<String> alarms(TestNode on, Event.Kind kind) {
        return on.events.raised().stream().filter(alarm -> alarm.kind().equals(kind)).map(Event::message).toList();
    }
}
