package org.oko.systemtests.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.plugin.Operator.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.oko.systemtests.Blocklist;
import org.oko.tools.backup.Archive;
import org.oko.tools.cli.Main;
import org.oko.tools.run.Child;
import org.oko.tools.run.Cluster;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;

/** Only in the long run, as it takes a quarter of an hour. {@link ClusterTest} has one such change and one kill. */
class BulkInClusterTest {
    private static final int CHANGES = 20;
    private static final int ADDRESSES = 280_000;
    private static final int PUTS = 4000;
    private static final int PUT_KIB = 200;
    /** A thousand of those PUTs between two snapshots, a segment of the journal at each end, and two snapshots. */
    private static final long MOST_MIB_ON_DISK = 200 + 2 * 128 + 2 * 80;

    @TempDir
    Path folder;

    private List<Controller> nodes;

    @TestFactory
    Stream<DynamicTest> inTheLongRun() {
        return Stream.of(dynamicTest("twenty changes of 5 MiB outlive new leaders and kills, and a backup restores",
            this::run)).filter(test -> Boolean.getBoolean("oko.long"));
    }

    private static Blocklist change(int number) {
        return new Blocklist("large", ADDRESSES, number);
    }

    private void run() throws IOException {
        assertThat(change(1).json().length()).isGreaterThanOrEqualTo(5 << 20);
        try (Cluster cluster = Cluster.start("odl-oko-firewall")) {
            nodes = cluster.nodes();
            IntStream.rangeClosed(1, CHANGES).forEach(this::commitUnderANewLeader);
            nodes.forEach(Controller::close);
            nodes.forEach(Controller::launch);
            nodes.forEach(Controller::awaitReady);
            Path backup = assertAllAreKept("first.zip");

            Restconf restconf = nodes.getFirst().restconf();
            List.of("oko-firewall:firewall", "oko-firewall:firewall-history").forEach(restconf::delete);
            assertThatTheJournalIsTrimmed(restconf);
            eventually().atMost(Duration.ofMinutes(20)).pollInterval(Duration.ofSeconds(10))
                .until(() -> restconf.get("oko-bulk:bulk?fields=content(id)").findValues("id").isEmpty());

            oko("restore", "--config-only", backup.toString());
            assertAllAreKept("second.zip");
        }
    }

    /** Two changes in three come through a follower. After each fourth, the leader dies at once. */
    private void commitUnderANewLeader(int number) {
        Controller leader = nodes.get(number % 3);
        eventually().pollInterval(Duration.ofSeconds(1)).until(() -> leader.restconf().tryRpc(
            "cluster-admin:make-leader-local", json("{'shard-name':'default','data-store-type':'config'}")).ok());
        long start = System.nanoTime();
        assertThat(nodes.get(number / 3 % 3).restconf().rpc("oko-firewall:commit-policy", change(number).json())
            .path("revision").asInt()).isEqualTo(number);
        System.out.printf("Change %d took %.1f s%n", number, (System.nanoTime() - start) / 1e9);
        if (number % 4 == 0 && number < CHANGES) {
            leader.close();
            Restconf survivor = nodes.get((number + 1) % 3).restconf();
            eventually().ignoreExceptions().until(() -> change(number).isInForce(survivor));
            leader.start();
        }
    }

    private Path assertAllAreKept(String name) throws IOException {
        nodes.forEach(node -> eventually().ignoreExceptions().until(() -> change(CHANGES).isInForce(node.restconf())));
        Path file = folder.resolve(name);
        oko("backup", file.toString());
        try (Archive backup = Archive.open(file)) {
            JsonNode revisions = backup.config().path("oko-firewall:firewall-history").findPath("revision");
            assertThat(revisions.size()).isEqualTo(CHANGES);
            for (JsonNode revision : revisions) {
                byte[] zipped = Base64.getDecoder().decode(revision.path("document").asText());
                try (InputStream text = new GZIPInputStream(new ByteArrayInputStream(zipped))) {
                    assertThat(change(revision.path("number").asInt())
                        .isListedIn(new String(text.readAllBytes(), StandardCharsets.UTF_8))).isTrue();
                }
            }
        }
        return file;
    }

    /** Writes more than the bound through the journal, in the cheapest way. */
    private void assertThatTheJournalIsTrimmed(Restconf restconf) {
        assertThat((long) PUTS * PUT_KIB >> 10).isGreaterThan(MOST_MIB_ON_DISK);
        Random random = new Random(1);
        byte[] noise = new byte[768];
        long most = 0;
        for (int put = 0; put < PUTS; put++) {
            restconf.put("oko:config", IntStream.range(0, PUT_KIB).mapToObj(host -> {
                random.nextBytes(noise);
                return "{\"prefix\":\"10.0.0." + host + "/32\",\"reason\":\""
                    + Base64.getEncoder().encodeToString(noise) + "\"}";
            }).collect(Collectors.joining(",", "{\"oko:config\":{\"exemption\":[", "]}}")));
            if (put % 100 == 99) {
                most = Math.max(most, nodes.stream().mapToLong(BulkInClusterTest::mibOnDisk).max().orElseThrow());
            }
        }
        System.out.printf("The datastore of a node took at most %d MiB on disk%n", most);
        assertThat(most).isBetween(PUT_KIB * 100L >> 10, MOST_MIB_ON_DISK);
    }

    /** The journal's files are sparse, so their lengths say little. */
    private static long mibOnDisk(Controller node) {
        return Long.parseLong(Child.check("du", "-sm", node.base().resolve("state").toString()).split("\\s")[0]);
    }

    private void oko(String... arguments) {
        StringWriter printed = new StringWriter();
        PrintWriter both = new PrintWriter(printed, true);
        int status = Main.run(both, both, Stream.concat(Stream.of(arguments),
            Stream.of("--state", nodes.getFirst().state().toString())).toArray(String[]::new));
        assertThat(status).as(printed.toString()).isZero();
    }
}
