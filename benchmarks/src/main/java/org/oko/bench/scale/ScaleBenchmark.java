package org.oko.bench.scale;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.packet.PacketBuilder;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;
import org.oko.vswitch.EmbeddedSwitch;

/**
 * Connects 50 empty switches at once, then 500 more, to a controller that has an access list for every switch. Earlier
 * switches stay connected, so that the heap grows by what the new ones cost and nothing is freed in between.
 */
public final class ScaleBenchmark implements Benchmark {
    private static final int FEW = 50;
    private static final int MANY = 500;
    private static final long FIRST_SWITCH = 800_000;
    private static final String NAME = "bench-scale";
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final byte[] DENIED = PacketBuilder.udp("10.7.0.1", 4000, "10.0.0.2", 53).build();
    private static final byte[] ALLOWED = PacketBuilder.udp("10.7.0.2", 4000, "10.0.0.2", 53).build();
    private static final String DEPLOYMENT = """
        {"oko:deployment": [{"name": "bench-scale", "program": "bench-scale", "version": 1,
          "instance": [{"name": "main", "map": [{"name": "acl",
            "entry": [{"key": "source=10.7.0.1 port=0", "value": "decision=DENY packets=0"}]}]}],
          "rule": [{"name": "deny", "match": {"ip-match": {"ip-protocol": 17}},
            "action": [{"order": 0, "drop-action": {}}]}]}]}""";

    private final List<EmbeddedSwitch> switches = new ArrayList<>();

    private record Wave(double seconds, double heapMebibytes) { }

    @Override
    public void run(Run run) throws IOException {
        Controller controller = run.controller();
        Restconf restconf = controller.restconf();
        restconf.rpc("oko:load-program", JsonNodeFactory.instance.objectNode().put("name", NAME).put("version", 1)
            .put("source", Files.readString(Installation.root().resolve("examples/acl.c"))).toString());
        try {
            restconf.put("oko:config/deployment=" + NAME, DEPLOYMENT);
            Wave warm = connect(run, controller, FEW);
            Wave few = connect(run, controller, FEW);
            Wave many = connect(run, controller, MANY);
            double growth = (double) MANY / FEW;
            run.atMost("converge-500-against-50", many.seconds(), few.seconds(), "s", growth);
            run.atMost("heap-500-against-50", many.heapMebibytes() - few.heapMebibytes(),
                few.heapMebibytes() - warm.heapMebibytes(), "MiB", growth);
        } finally {
            switches.forEach(EmbeddedSwitch::close);
            restconf.delete("oko:config/deployment=" + NAME);
            restconf.delete("oko:config/program=" + NAME + ",1");
        }
    }

    private Wave connect(Run run, Controller controller, int count) {
        long start = System.nanoTime();
        List<EmbeddedSwitch> waiting = new ArrayList<>(LongStream.range(0, count)
            .mapToObj(index -> EmbeddedSwitch.builder(FIRST_SWITCH + switches.size() + index)
                .controller(controller.okoPort()).start()).toList());
        switches.addAll(waiting);
        Wait.until(count + " switches to enforce the list", LIMIT, () -> {
            waiting.removeIf(device -> device.forwards(1, ALLOWED) && !device.forwards(1, DENIED));
            return waiting.isEmpty();
        });
        double seconds = (System.nanoTime() - start) / 1e9;
        Wait.until("the state of every switch", LIMIT, () -> controller.restconf().get("oko:state/deployment=" + NAME)
            .findPath("switch").findValuesAsText("status").stream().filter("active"::equals).count()
                >= switches.size());
        Wave wave = new Wave(seconds, settledHeap(controller));
        run.progress("%d more switches: %.2f s, live heap %.1f MiB".formatted(count, seconds, wave.heapMebibytes()));
        return wave;
    }

    /** openflowplugin goes on reading a new switch's tables for a while, so this waits until the heap stands still. */
    private static double settledHeap(Controller controller) {
        double heap = liveHeap(controller);
        for (int tries = 0; tries < 10; tries++) {
            Wait.pause(Duration.ofSeconds(2));
            double earlier = heap;
            heap = liveHeap(controller);
            if (Math.abs(heap - earlier) < heap / 100) {
                break;
            }
        }
        return heap;
    }

    private static double liveHeap(Controller controller) {
        return controller.karaf().liveHeapBytes() / (double) (1 << 20);
    }
}
