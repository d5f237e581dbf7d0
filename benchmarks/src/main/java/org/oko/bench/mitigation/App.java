package org.oko.bench.mitigation;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.oko.lab.Host;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Wait;

/** The anti-DDoS app under test. */
record App(Controller controller) implements AutoCloseable {
    static final Duration LIMIT = Duration.ofMinutes(2);
    private static final String CONFIG = "oko-anti-ddos:anti-ddos";

    /** A SYN without options from a spoofed source. */
    static PacketBuilder syn(Random random, IpAddress victim) {
        return PacketBuilder.tcp(IpAddress.parse("100.64.0.0").plus(random.nextInt(1 << 22)),
            1024 + random.nextInt(60_000), victim, 80).flags(Headers.SYN).ttl(64).id(1).seq(1).window(512);
    }

    static long mac(Host host) {
        return Long.parseLong(host.mac().replace(":", ""), 16);
    }

    void protect(String switchId, List<String> services) {
        protect(switchId, "auto", services);
    }

    /** Replaces the services by ones with no history, given as JSON in single quotes, and waits for the switch. */
    void protect(String switchId, String method, List<String> services) {
        close();
        controller.restconf().put(CONFIG,
            ("{'" + CONFIG + "':{'method':'" + method + "','service':[" + String.join(",", services) + "]}}")
                .replace('\'', '"'));
        Wait.until("the anti-DDoS stage", LIMIT, () -> {
            JsonNode state = state();
            return state.findValues("condition").size() == services.size() && state.findParents("status").stream()
                .anyMatch(device -> switchId.equals(device.path("id").asText())
                    && "active".equals(device.path("status").asText()));
        });
    }

    JsonNode state() {
        return controller.restconf().get(CONFIG + "-state");
    }

    @Override
    public void close() {
        controller.restconf().delete(CONFIG);
        Wait.until("the services to go", LIMIT, () -> state().findValue("condition") == null);
    }
}
