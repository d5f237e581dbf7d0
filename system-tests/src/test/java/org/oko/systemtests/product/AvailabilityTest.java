package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Settings;

/** What one controller says of itself while it starts, while its disk is full and while it stops. */
class AvailabilityTest {
    private static final Duration LIMIT = Duration.ofMinutes(2);

    @TempDir
    Path disk;
    private Controller controller;

    @Test
    void itNeverHangsAndNeverBlamesTheCaller() throws IOException {
        SharedController.assumeRoot();
        Child.check("mount", "-t", "tmpfs", "-o", "size=400m", "disk", disk.toString());
        try (Controller node = new Controller(disk.resolve("state"),
                Settings.on(SharedController.spareAddress(103)).withFeatures("odl-oko-plugin"))) {
            controller = node.launch();
            assertThat(answersUntil(controller::ready)).contains("503 in 5").isSubsetOf("503 in 5", "200");
            controller.awaitReady();

            aFullDiskTakesABypassAndRefusesALargeChange();
            if (LONG) {
                aBrokenJournalIsReportedAndMendsItself();
            }

            CompletableFuture<Void> stopped = CompletableFuture.runAsync(controller::stop);
            assertThat(answersUntil(stopped::isDone)).contains("503 in 5").isSubsetOf("503 in 5", "200");
        } finally {
            Child.check("umount", disk.toString());
        }
    }

    private void aFullDiskTakesABypassAndRefusesALargeChange() throws IOException {
        for (int round = 0; round < 8; round++) {
            fill();
            // Together these reach pages of the journal that have no place on the disk yet.
            controller.restconf().rpc("oko:exempt-address",
                "{\"prefix\": \"192.0.2.%d\", \"reason\": \"%s\"}".formatted(round, "full ".repeat(40)));
        }
        fill();
        controller.restconf().rpc("oko:bypass-stage", "{\"stage\": \"firewall\", \"reason\": \"full\"}");
        assertThat(largeChange().body()).contains("disk is too full");
        assertThat(controller.restconf().send("GET", "/health/", "").status()).isEqualTo(503);
        Child.Result status = Child.start(Installation.oko("status", "--state", controller.state().toString()))
            .finish(LIMIT);
        assertThat(status.status()).isEqualTo(1);
        assertThat(status.output()).contains("disk-full", "Free some space");

        Files.delete(disk.resolve("filler"));

        assertThat(controller.ready()).isTrue();
        assertThat(largeChange().ok()).isTrue();
    }

    /** OpenDaylight's inventory has a journal of its own, and nobody makes room for that. */
    private void aBrokenJournalIsReportedAndMendsItself() throws IOException {
        eventually(() -> controller.restconf().send("GET", "/metrics/", "").ok());
        Restconf restconf = controller.restconf();
        String node = "openflow:" + "1".repeat(3000);
        CompletableFuture.runAsync(() -> List.of(1, 2, 3).forEach(number -> {
            fill();
            restconf.send("POST", "/rests/data/opendaylight-inventory:nodes",
                "{\"node\": [{\"id\": \"" + node + number + "\"}]}");
        }));
        eventually(() -> controller.condition().status().equals("failed"));
        assertThat(restconf.tryRpc("oko:exempt-address", "{\"prefix\": \"192.0.2.99\", \"reason\": \"x\"}").body())
            .contains("restarts by itself");

        Files.delete(disk.resolve("filler"));

        eventually(controller::ready);
        assertThat(restconf.get("oko:config").toString()).contains("192.0.2.7").doesNotContain("192.0.2.99");
        assertThat(largeChange().ok()).isTrue();
    }

    private void fill() {
        assertThat(Child.start(List.of("sh", "-c", "cat /dev/zero >> \"$0\"", disk.resolve("filler").toString()))
            .finish(LIMIT).output()).contains("No space left");
    }

    private Restconf.Answer largeChange() {
        return controller.restconf().send("PATCH", "/rests/data/oko:config", IntStream.range(0, 200)
            .mapToObj(host -> "{\"prefix\": \"198.51.100.%d/32\", \"reason\": \"%s\"}"
                .formatted(host, host + " " + System.nanoTime() + " large".repeat(20)))
            .collect(Collectors.joining(",", "{\"oko:config\": {\"exemption\": [", "]}}")));
    }

    /** The statuses that valid credentials get while the port is open, each with its Retry-After. */
    private Set<String> answersUntil(BooleanSupplier done) {
        Restconf restconf = controller.restconf();
        Set<String> seen = new LinkedHashSet<>();
        eventually(() -> {
            try {
                HttpResponse<Void> answer = restconf.client().send(
                    restconf.request("/rests/yang-library-version").build(), HttpResponse.BodyHandlers.discarding());
                seen.add(answer.statusCode()
                    + answer.headers().firstValue("Retry-After").map(seconds -> " in " + seconds).orElse(""));
            } catch (IOException notListening) {
                // That is no answer, and so no false one.
            }
            return done.getAsBoolean();
        });
        return seen;
    }
}
