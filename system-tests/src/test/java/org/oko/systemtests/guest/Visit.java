package org.oko.systemtests.guest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.oko.lab.Host;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.tools.run.Child;
import org.oko.tools.run.Restconf;

/** One host is both a site's customer and, from spoofed addresses, its attacker. */
record Visit(Restconf restconf, String switchId, Path folder, Host client, Site site) {
    static final String REJECTED_PORTS = "4000-4099";

    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final int RATE = 1000;
    private static final int BURST = 2000;
    private static final int CURL_REFUSED = 7;
    private static final int CURL_TIMED_OUT = 28;
    /** Each flood has a window of its own, so each must be detected anew. */
    private static final AtomicInteger WINDOWS = new AtomicInteger(1000);

    void assertProtected() throws IOException {
        eventually(() -> fetch(Site.OPEN_PORT, 3).ok());
        assertServed();
        assertThat(fetch(Site.CLOSED_PORT, 2).status()).isEqualTo(CURL_TIMED_OUT);
        assertThat(client.run("curl", "--silent", "--noproxy", "*", "--max-time", "30", "--local-port", REJECTED_PORTS,
            "http://" + site.address() + ":" + Site.CLOSED_PORT + "/").status()).isEqualTo(CURL_REFUSED);
        assertThat(site.arrivedAtClosedPort()).isZero();
        eventually(() -> restconf.rpc("oko-firewall:search-denials", query("\"port\": " + Site.CLOSED_PORT))
            .findValuesAsText("source").contains(client.ipv4()));
        assertFloodIsStopped();
        eventually(() -> !restconf.rpc("oko-dapper:list-flows", query("\"address\": \"" + client.ipv4() + "/32\""))
            .path("flow").isEmpty());
    }

    private void assertFloodIsStopped() throws IOException {
        int window = WINDOWS.incrementAndGet();
        List<String> flood = flood(window);
        long before = site.arrivedFromFlood();
        eventually().pollInSameThread().until(() -> {
            serveDuring(flood);
            return mitigation(window).filter(found -> found.path("dropped").asLong() > 0).isPresent();
        });
        long passed = site.arrivedFromFlood();
        assertThat(passed).as("SYNs before the mitigation").isGreaterThan(before);
        long dropped = dropped(window);
        int pages = serveDuring(flood);
        assertThat(site.arrivedFromFlood()).as("SYNs once mitigated").isEqualTo(passed);
        eventually(() -> dropped(window) - dropped > BURST / 2);
        System.out.println("  0 of " + BURST + " SYNs passed once mitigated, while " + pages + " pages were served");
    }

    private int serveDuring(List<String> flood) {
        int pages = 0;
        try (Child attacker = client.start(flood)) {
            do {
                assertServed();
                pages++;
            } while (attacker.alive());
            attacker.succeed(LIMIT);
        }
        return pages;
    }

    private void assertServed() {
        Child.Result page = fetch(Site.OPEN_PORT, 60);
        assertThat(page.status()).as("curl's status").isZero();
        assertThat(page.output().equals(Site.PAGE)).as("the page is intact").isTrue();
    }

    private Child.Result fetch(int port, int seconds) {
        return client.run("curl", "--silent", "--fail", "--noproxy", "*", "--max-time", Integer.toString(seconds),
            "http://" + site.address() + ":" + port + "/");
    }

    private long dropped(int window) {
        return mitigation(window).orElseThrow().path("dropped").asLong();
    }

    private Optional<JsonNode> mitigation(int window) {
        return restconf.rpc("oko-anti-ddos:list-mitigations", "{}").findParents("signature").stream()
            .filter(each -> each.path("signature").asText().contains(":" + window + ",")).findFirst();
    }

    private String query(String filter) {
        return "{\"switch\": \"" + switchId + "\", " + filter + "}";
    }

    private List<String> flood(int window) throws IOException {
        Path file = Files.createTempFile(folder, "flood", ".pcap");
        Random random = new Random(window);
        IpPrefix sources = IpPrefix.parse(Site.SPOOFED);
        try (PcapWriter writer = PcapWriter.create(file)) {
            for (long index = 0; index < BURST; index++) {
                writer.write(index * 1_000_000_000 / RATE, PacketBuilder.tcp("0.0.0.0", 1024 + random.nextInt(60_000),
                    site.address(), Site.OPEN_PORT).source(sources.address().plus(random.nextInt(1 << 22)))
                    .macs(Site.mac(client.mac()), site.mac()).flags(Headers.SYN).ttl(64).id(1).seq(1).window(window)
                    .build());
            }
        }
        return List.of("tcpreplay", "-q", "-T", "nano", "-i", "eth0", file.toString());
    }
}
