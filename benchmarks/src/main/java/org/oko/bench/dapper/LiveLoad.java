package org.oko.bench.dapper;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.bench.Run;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Wait;
import org.oko.vswitch.EmbeddedSwitch;

/** The booted controller with 1,000 and with 100,000 connections, all tracked in full and all moving data. */
final class LiveLoad {
    private static final int FEW = 1000;
    private static final int MANY = 100_000;
    private static final double PROMISE_SECONDS = 3;
    private static final String CONFIG = "oko-dapper:dapper";
    private static final List<String> SORTS = List.of("last-seen", "bytes", "slow-time", "rtt");
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Run run;
    private final Controller controller;

    LiveLoad(Run run) {
        this.run = run;
        controller = run.controller();
    }

    void measure() {
        controller.restconf().put(CONFIG, "{\"oko-dapper:dapper\": {\"full-tracking-after-bytes\": 0}}");
        try (EmbeddedSwitch device = EmbeddedSwitch.builder(System.currentTimeMillis()).controller(controller.okoPort())
                .start()) {
            Wait.until("Dapper to be active", PATIENCE, () -> "active".equals(state(device).path("status").asText()));
            Crowd crowd = new Crowd(device, MANY);
            try (crowd) {
                load(device, crowd);
            }
            Wait.within(PATIENCE, () -> bytesKnown(device) == crowd.bytesSent());
            run.atLeast("bytes that the controller accounts for", bytesKnown(device), crowd.bytesSent(), "B", 1);
        } finally {
            controller.restconf().delete(CONFIG);
        }
    }

    private void load(EmbeddedSwitch device, Crowd crowd) {
        double idleHeap = heapMebibytes();
        grow(device, crowd, FEW);
        pageMillis(1000);
        double few = pageMillis(200);
        grow(device, crowd, MANY);
        // Long enough for every flow to be written to the history once.
        Wait.pause(Duration.ofSeconds(run.quick() ? 10 : 60));
        run.atMost("a page of 50 among 100,000 beside 1,000", pageMillis(200), few, "ms", 2);

        double[] seconds = IntStream.range(0, run.quick() ? 3 : 9)
            .mapToDouble(turn -> secondsUntilReported(device, turn)).toArray();
        run.compare("a connection that turns slow is reported, median", Run.median(seconds), PROMISE_SECONDS, "s");
        run.atMost("a connection that turns slow is reported, worst", Arrays.stream(seconds).max().orElseThrow(),
            PROMISE_SECONDS, "s", 1);
        JsonNode state = state(device);
        run.compare("the stretched interval beside the configured one", state.get("interval-ms").asInt(), 1000, "ms");
        run.compare("records lost beside records received", state.get("lost-records").asLong(),
            state.get("records").asLong(), "records");
        run.atMost("more heap for 100,000 connections", heapMebibytes() - idleHeap, 512, "MiB", 1);
    }

    /** From the change until a list of slow flows has it with the right verdict. */
    private double secondsUntilReported(EmbeddedSwitch device, int turn) {
        Limit limit = Limit.values()[turn % 3];
        int port = 1000 + turn;
        String search = "{\"address\": \"" + Probe.SERVER + ":" + port + "\", \"slow-only\": true, \"verdict\": \""
            + limit.label() + "\"}";
        try (Probe probe = new Probe(device, port)) {
            // The change comes at a different point of the program's half seconds each time.
            Wait.pause(Duration.ofMillis(3000 + 170L * turn));
            long start = System.nanoTime();
            probe.slowDown(limit);
            Wait.until("the slow " + limit.label() + " to be reported", PATIENCE,
                () -> controller.restconf().rpc("oko-dapper:list-flows", search).path("total").asInt() > 0);
            return (System.nanoTime() - start) / 1e9;
        }
    }

    private void grow(EmbeddedSwitch device, Crowd crowd, int connections) {
        run.progress("Opening " + connections + " connections");
        crowd.growTo(connections);
        Wait.until(connections + " live connections", PATIENCE,
            () -> state(device).path("connections").asInt() >= connections);
    }

    private JsonNode state(EmbeddedSwitch device) {
        return controller.restconf().get("oko-dapper:dapper-state/switch=" + device.id()).path("oko-dapper:switch")
            .path(0);
    }

    private long bytesKnown(EmbeddedSwitch device) {
        return controller.restconf().rpc("oko-dapper:list-rollups",
            "{\"by\": \"server\", \"port\": 443, \"switch\": \"" + device.id() + "\"}").findValue("bytes").asLong();
    }

    private JsonNode page(String sort) {
        return controller.restconf().rpc("oko-dapper:list-flows",
            "{\"sort\": \"" + sort + "\"}");
    }

    private double pageMillis(int requests) {
        double[] millis = new double[requests];
        for (int i = 0; i < requests; i++) {
            long start = System.nanoTime();
            page(SORTS.get(i % SORTS.size()));
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        return Run.median(millis);
    }

    private double heapMebibytes() {
        return controller.karaf().liveHeapBytes() / (double) (1 << 20);
    }
}
