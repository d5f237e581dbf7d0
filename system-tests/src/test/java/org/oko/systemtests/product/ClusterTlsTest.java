package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.oko.lab.Release;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Settings;

/** Nine boots, so only in the long form. */
class ClusterTlsTest {
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final List<String> MEMBERS = Stream.of(131, 132, 133).map(SharedController::spareAddress).toList();

    @TempDir
    Path folder;
    private final List<Controller> nodes = new ArrayList<>();
    private int changes;

    @AfterEach
    void stop() {
        nodes.forEach(Controller::close);
    }

    @TestFactory
    Stream<DynamicTest> aReleasedClusterUpgradesNodeByNodeAndThenEncryptsItsPort() {
        return Stream.of(DynamicTest.dynamicTest("three nodes", this::upgradeAndEncrypt)).filter(test -> LONG);
    }

    private void upgradeAndEncrypt() throws IOException {
        assumeTrue(Release.FIRST.inHistory(), "this checkout's history lacks the released commit");
        Certificates stores = Certificates.make(folder.resolve("stores"), String.join(",IP:", MEMBERS));
        List<Child> starts = new ArrayList<>();
        for (String member : MEMBERS) {
            Path state = Files.createDirectory(folder.resolve(member));
            if (!nodes.isEmpty()) {
                eventually(() -> nodes.getFirst().karaf().running());
                Child.check("cp", "--archive", nodes.getFirst().secrets().folder().toString(), state.toString());
            }
            nodes.add(new Controller(state,
                new Settings(member, List.of("odl-oko-plugin"), MEMBERS, List.of(), stores.folder().toString())));
            starts.add(Child.start(Release.FIRST.oko("up", "--state", state.toString(), "--address", member,
                "--features", "odl-oko-plugin", "--members", String.join(",", MEMBERS),
                "--tls", stores.folder().toString())));
        }
        starts.forEach(start -> start.succeed(LIMIT));

        for (Controller node : nodes) {
            node.stop();
            assertThat(up(node).finish(LIMIT).output()).contains("ready", "Port 2550 is not encrypted");
            assertThatAChangeReachesEveryNode(node);
        }
        assertThat(stores.joins(MEMBERS.getFirst(), "controller")).isFalse();

        nodes.forEach(Controller::stop);
        nodes.stream().map(node -> up(node, "--encrypt-cluster")).toList().forEach(start ->
            assertThat(start.finish(LIMIT).output()).contains("ready").doesNotContain("not encrypted"));

        assertThatAChangeReachesEveryNode(nodes.getLast());
        assertThat(MEMBERS).allMatch(member -> stores.joins(member, "controller") && !stores.joins(member, "switch"));
    }

    private static Child up(Controller node, String... options) {
        return Child.start(Installation.oko(Stream.concat(Stream.of("up", "--state", node.state().toString()),
            Stream.of(options)).toArray(String[]::new)));
    }

    private void assertThatAChangeReachesEveryNode(Controller through) {
        through.restconf().rpc("oko:exempt-address", "{\"prefix\": \"192.0.2." + ++changes + "\", \"reason\": \"x\"}");
        nodes.forEach(node -> eventually().ignoreExceptions().untilAsserted(() ->
            assertThat(node.restconf().get("oko:config").findValues("prefix")).hasSize(changes)));
    }
}
