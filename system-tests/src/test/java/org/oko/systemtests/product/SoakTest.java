package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.oko.lab.firewall.SamplePolicy;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.Policies;
import org.oko.systemtests.SharedController;
import org.oko.tools.backup.StoredConfig;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Daemon;
import org.oko.tools.run.Restconf;
import org.oko.vswitch.EmbeddedSwitch;

/** Rounds of an attack, a policy change, new connections, queries and a reconnect: 20 minutes in the long form. */
class SoakTest {
    private static final Duration LENGTH = LONG ? Duration.ofMinutes(20) : Duration.ofSeconds(20);
    private static final int SAMPLES = LONG ? 40 : 4;
    private static final int RULES = 100;
    private static final int CONNECTIONS_A_RULE = 5;

    private record Usage(long heapKib, long threads, long descriptors) { }

    private final Controller controller = SharedController.get();
    private final Restconf restconf = controller.restconf();
    private int rounds;

    @AfterEach
    void removeConfig() {
        StoredConfig.replace(restconf, JsonNodeFactory.instance.objectNode());
    }

    @Test
    void heapThreadsAndDescriptorsStayFlat() {
        restconf.put("oko-dapper:dapper", "{\"dapper\":{}}");
        restconf.put("oko-anti-ddos:anti-ddos", """
            {"anti-ddos":{"service":[{"name":"soak","prefix":["192.0.2.0/24"],"quiet-time":1}]}}""");
        List<Usage> samples = new ArrayList<>();
        try (EmbeddedSwitch device = EmbeddedSwitch.builder(990_000).controller(controller.okoPort()).start()) {
            Instant start = Instant.now();
            while (samples.size() < SAMPLES) {
                Instant due = start.plus(LENGTH.multipliedBy(samples.size() + 1).dividedBy(SAMPLES));
                do {
                    round(device);
                } while (Instant.now().isBefore(due));
                samples.add(usage(controller.karaf()));
                System.out.println("After " + rounds + " rounds: " + samples.getLast());
            }
        }
        // The first quarter fills caches and pools.
        List<Usage> early = samples.subList(SAMPLES / 4, SAMPLES / 2);
        List<Usage> late = samples.subList(SAMPLES * 3 / 4, SAMPLES);
        assertThat(median(late, Usage::heapKib)).isLessThan(median(early, Usage::heapKib) * 110 / 100);
        assertThat(median(late, Usage::threads)).isLessThan(median(early, Usage::threads) * 110 / 100);
        assertThat(median(late, Usage::descriptors)).isLessThan(median(early, Usage::descriptors) + 10);
    }

    private void round(EmbeddedSwitch device) {
        rounds++;
        List<SamplePolicy.Entry> entries = new ArrayList<>(SamplePolicy.of(RULES).entries());
        entries.set(rounds % RULES, entries.get(rounds % RULES).flipped());
        Policies.commit(restconf, device.id(), new SamplePolicy(entries).json("soak", device.id()), "enforcing");
        for (int connection = 0; connection < CONNECTIONS_A_RULE; connection++) {
            for (SamplePolicy.Entry entry : entries) {
                transfer(device, entry, 1024 + (rounds * CONNECTIONS_A_RULE + connection) % 60_000);
            }
        }
        attack(device);
        List.of("oko-dapper:list-flows", "oko-firewall:list-connections", "oko-firewall:search-denials",
            "oko-anti-ddos:list-attacks").forEach(query -> restconf.rpc(query, "{}"));
        if (rounds % 5 == 0) {
            device.disconnect();
        }
    }

    private static void transfer(EmbeddedSwitch device, SamplePolicy.Entry entry, int port) {
        List<byte[]> frames = new ArrayList<>(entry.handshake(port));
        int next = 1;
        for (; next < 10_000; next += 1000) {
            frames.add(entry.segment(port, false).seq(next).ack(1).payload(1000).build());
            frames.add(entry.segment(port, true).seq(1).ack(next + 1000).build());
        }
        frames.add(entry.segment(port, false).flags(Headers.RST).seq(next).build());
        assertThat(frames.stream().filter(frame -> device.forwards(1, frame)).count())
            .as("the packets of %s that pass", entry).isEqualTo(entry.accepts() ? frames.size() : 0);
    }

    private void attack(EmbeddedSwitch device) {
        eventually(() -> {
            IntStream.range(1, 250).forEach(host -> device.forwards(1, PacketBuilder
                .tcp("198.51.100." + host, 4000, "192.0.2.10", 80).flags(Headers.SYN).window(rounds).build()));
            return mitigations().findPath("dropped").asLong() > 0;
        });
        eventually(() -> mitigations().findValue("signature") == null);
    }

    private JsonNode mitigations() {
        return restconf.rpc("oko-anti-ddos:list-mitigations", "{}");
    }

    private static Usage usage(Daemon karaf) {
        File process = new File("/proc/" + karaf.process().orElseThrow().pid());
        return new Usage(karaf.liveHeapBytes() >> 10, new File(process, "task").list().length,
            new File(process, "fd").list().length);
    }

    private static long median(List<Usage> samples, ToLongFunction<Usage> figure) {
        return samples.stream().mapToLong(figure).sorted().toArray()[samples.size() / 2];
    }
}
