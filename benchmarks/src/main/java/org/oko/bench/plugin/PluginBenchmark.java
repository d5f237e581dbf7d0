package org.oko.bench.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;
import org.oko.vswitch.EmbeddedSwitch;

/** Times a deployment to many switches, and the reading of a large map. */
public final class PluginBenchmark implements Benchmark {
    private static final int SWITCHES = 100;
    private static final int RULES = 10;
    private static final int ENTRIES = 1_000_000;
    private static final int WARM_UP_ROUNDS = 3;
    private static final long FIRST_SWITCH = 900_000;
    private static final int PLAIN_TABLE = 100;
    private static final double TARGET = 3;
    private static final String NAME = "bench-plugin";
    private static final Duration LIMIT = Duration.ofMinutes(3);

    /** One timed step. */
    private interface Step {
        void run() throws IOException;
    }

    @Override
    public void run(Run run) throws IOException {
        Controller controller = run.controller();
        Restconf restconf = controller.restconf();
        String source = Files.readString(Installation.root().resolve("examples/count.c"));
        try {
            load(restconf, 1, source);
            load(restconf, 2, source.replace("1024", Integer.toString(ENTRIES)));
            deployment(run, controller);
            largeMap(run, controller);
        } finally {
            restconf.delete("oko:config/deployment=" + NAME);
            restconf.delete("oko:config/program=" + NAME + ",1");
            restconf.delete("oko:config/program=" + NAME + ",2");
        }
    }

    private static void load(Restconf restconf, int version, String source) {
        restconf.rpc("oko:load-program", JsonNodeFactory.instance.objectNode().put("name", NAME)
            .put("version", version).put("source", source).toString());
    }

    private static void deployment(Run run, Controller controller) throws IOException {
        Restconf restconf = controller.restconf();
        run.progress("connecting " + SWITCHES + " switches");
        List<EmbeddedSwitch> switches = IntStream.range(0, SWITCHES)
            .mapToObj(index -> EmbeddedSwitch.builder(FIRST_SWITCH + index).controller(controller.okoPort()).start())
            .toList();
        try {
            awaitAll(switches, device -> device.forwards(1, packet(0)) && !device.status().rules().isEmpty());
            List<Double> ours = new ArrayList<>();
            List<Double> peer = new ArrayList<>();
            for (int round = 0; round < rounds(run); round++) {
                ours.add(millis(() -> deploy(restconf, switches, 1)));
                awaitAll(switches, device -> rulesWithPrograms(device) == RULES);
                restconf.delete("oko:config/deployment=" + NAME);
                awaitAll(switches, device -> rulesWithPrograms(device) == 0);
                Wait.until("the removal", LIMIT, () -> restconf.get("oko:state/deployment=" + NAME).isMissingNode());

                peer.add(millis(() -> {
                    patchPlainFlows(restconf, switches, true);
                    awaitAll(switches, device -> plainFlows(device) == RULES);
                }));
                patchPlainFlows(restconf, switches, false);
                awaitAll(switches, device -> plainFlows(device) == 0);
                run.progress("deployment %.0f ms, plain flows %.0f ms".formatted(ours.getLast(), peer.getLast()));
            }
            run.atMost("deploy-100-switches", warmMedian(ours), warmMedian(peer), "ms", TARGET);
        } finally {
            patchPlainFlows(restconf, switches, false);
            switches.forEach(EmbeddedSwitch::close);
        }
    }

    private static void largeMap(Run run, Controller controller) throws IOException {
        Restconf restconf = controller.restconf();
        try (BareClient bare = new BareClient();
                EmbeddedSwitch device = EmbeddedSwitch.builder(FIRST_SWITCH + SWITCHES)
                    .controller(controller.okoPort()).controller(bare.address()).start()) {
            bare.accept();
            Wait.until("the switch", LIMIT, () -> !restconf.get("oko:state/switch=" + device.id()).isMissingNode());
            deploy(restconf, List.of(device), 2);
            run.progress("filling a map with " + ENTRIES + " entries");
            IntStream.range(0, ENTRIES).forEach(source -> device.inject(1, packet(source)));
            int program = device.status().rules().stream().filter(rule -> rule.program() != 0)
                .findFirst().orElseThrow().program();
            String request = "{\"switch\":\"%s\",\"deployment\":\"%s\",\"map\":\"sources\",\"limit\":1}"
                .formatted(device.id(), NAME);
            List<Double> ours = new ArrayList<>();
            List<Double> peer = new ArrayList<>();
            for (int round = 0; round < rounds(run); round++) {
                ours.add(millis(() -> requireAll(restconf.rpc("oko:list-map-entries", request).path("total").asInt())));
                peer.add(millis(() -> requireAll(bare.visitKeys(program))));
                run.progress("plugin %.0f ms, bare client %.0f ms".formatted(ours.getLast(), peer.getLast()));
            }
            run.atMost("visit-million-keys", warmMedian(ours), warmMedian(peer), "ms", TARGET);
        }
    }

    private static void requireAll(int visited) {
        if (visited != ENTRIES) {
            throw new IllegalStateException("visited " + visited + " keys of " + ENTRIES);
        }
    }

    private static byte[] packet(int source) {
        return PacketBuilder.udp(IpAddress.v4(0x0a100000 + source), 4000, IpAddress.v4(0x0a000002), 1).build();
    }

    private static String match(int port) {
        return """
            "match":{"ethernet-match":{"ethernet-type":{"type":2048}},"ip-match":{"ip-protocol":17},
            "udp-destination-port":%d}""".formatted(port);
    }

    private static String eachRule(Function<Integer, String> rule) {
        return IntStream.rangeClosed(1, RULES).boxed().map(rule).collect(Collectors.joining(","));
    }

    private static void deploy(Restconf restconf, List<EmbeddedSwitch> switches, int version) {
        JsonNode result = restconf.rpc("oko:deploy", """
            {"name":"%s","program":"%s","version":%d,"wait":180,"switch":[%s],"rule":[%s]}""".formatted(NAME, NAME,
            version, switches.stream().map(device -> '"' + device.id() + '"').collect(Collectors.joining(",")),
            eachRule(port -> "{\"name\":\"r%d\",%s}".formatted(port, match(port)))));
        if (!result.path("outcome").asText().equals("active")) {
            throw new IllegalStateException("the deployment did not become active: " + result);
        }
    }

    /** Adds or removes the flows of all switches in one transaction, as a deployment is one. */
    private static void patchPlainFlows(Restconf restconf, List<EmbeddedSwitch> switches, boolean add) {
        String flows = eachRule(port -> """
            {"id":"f%d","table_id":%d,"priority":100,%s,"instructions":{"instruction":[{"order":0,"apply-actions":
            {"action":[{"order":0,"output-action":{"output-node-connector":"2"}}]}}]}}"""
            .formatted(port, PLAIN_TABLE, match(port)));
        String edits = switches.stream().map(device -> {
            String target = "\"edit-id\":\"%1$s\",\"target\":\"/opendaylight-inventory:nodes/node=%1$s\""
                .formatted(device.id());
            return !add ? "{\"operation\":\"remove\"," + target + "}" : """
                {"operation":"replace",%s,"value":{"opendaylight-inventory:node":[{"id":"%s",
                "flow-node-inventory:table":[{"id":%d,"flow":[%s]}]}]}}"""
                .formatted(target, device.id(), PLAIN_TABLE, flows);
        }).collect(Collectors.joining(","));
        Restconf.Answer answer = restconf.send(restconf.request("/rests/data")
            .setHeader("Content-Type", "application/yang-patch+json").method("PATCH", BodyPublishers.ofString(
                "{\"ietf-yang-patch:yang-patch\":{\"patch-id\":\"flows\",\"edit\":[" + edits + "]}}")).build());
        if (!answer.ok()) {
            throw new IllegalStateException("the plain flows were refused: " + answer.body());
        }
    }

    private static long rulesWithPrograms(EmbeddedSwitch device) {
        return device.status().rules().stream().filter(rule -> rule.program() != 0).count();
    }

    private static long plainFlows(EmbeddedSwitch device) {
        return device.status().rules().stream().filter(rule -> rule.table() == PLAIN_TABLE).count();
    }

    /** Looks at one switch at a time, and often, so that waiting neither takes much CPU nor adds much time. */
    private static void awaitAll(List<EmbeddedSwitch> switches, Predicate<EmbeddedSwitch> condition) {
        Instant deadline = Instant.now().plus(LIMIT);
        for (EmbeddedSwitch device : switches) {
            while (!condition.test(device)) {
                if (Instant.now().isAfter(deadline)) {
                    throw new IllegalStateException("timed out waiting for " + device.id());
                }
                Wait.pause(Duration.ofMillis(2));
            }
        }
    }

    private static int rounds(Run run) {
        return WARM_UP_ROUNDS + (run.quick() ? 3 : 7);
    }

    private static double millis(Step step) throws IOException {
        long start = System.nanoTime();
        step.run();
        return (System.nanoTime() - start) / 1e6;
    }

    private static double warmMedian(List<Double> samples) {
        return Run.median(samples.stream().skip(WARM_UP_ROUNDS).mapToDouble(Double::doubleValue).toArray());
    }
}
