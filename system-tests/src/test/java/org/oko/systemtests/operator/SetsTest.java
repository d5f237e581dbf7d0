package org.oko.systemtests.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.oko.packet.IpAddress;
import org.oko.systemtests.DocRunner;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Secrets;
import org.oko.vswitch.EmbeddedSwitch;

class SetsTest extends OperatorTestBase {
    @AfterEach
    void removeSets() {
        restconf.delete("oko-anti-ddos:anti-ddos");
        restconf.delete("oko-sets:sets");
    }

    @Test
    void thePageOnSetsRuns() throws IOException {
        DocRunner.run(controller, "docs/sets.md");
    }

    @Test
    void aLargeFeedReachesTheSwitchWithoutItsAllowedAddressesAndItsKeyReachesNoViewer() throws IOException {
        byte[] list = IntStream.range(0, 100_000).mapToObj(index -> IpAddress.v4(0x0b000000 + 2 * index) + "\r\n")
            .collect(Collectors.joining()).getBytes(StandardCharsets.UTF_8);
        HttpServer publisher = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        publisher.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, list.length);
                exchange.getResponseBody().write(list);
            }
        });
        publisher.start();
        try {
            EmbeddedSwitch device = connect(false);
            restconf.put("oko-sets:sets", json("{'sets':{'set':[{'name':'bad','feed':{'url':'%s'}}]}}",
                "http://127.0.0.1:" + publisher.getAddress().getPort() + "/list?key=hush-hush"));
            restconf.put("oko-anti-ddos:anti-ddos", json("{'anti-ddos':{'service':[{'name':'web',"
                + "'prefix':['10.0.0.0/24'],'allow':['11.0.0.4/32'],'block-set':['bad']}]}}"));
            eventually(() -> !device.forwards(1, udp("11.3.13.62", 53)));
            assertThat(List.of("11.0.0.1", "11.0.0.4", "11.3.13.64"))
                .allMatch(source -> device.forwards(1, udp(source, 53)));
        } finally {
            publisher.stop(0);
        }

        Restconf viewer = restconf.as(Secrets.VIEWER, controller.secrets().password(Secrets.VIEWER));
        eventually(() -> viewer.get("oko-sets:sets-state").findValuesAsText("status").contains("ready"));
        assertThat(viewer.get("oko-sets:sets-state").toString()).contains("http://127.0.0.1").doesNotContain("hush");
        assertThat(List.of("oko-sets:sets", "oko-sets:%73ets/set=bad/feed"))
            .allMatch(path -> viewer.send("GET", "/rests/data/" + path, "").status() == 403);
        assertThat(viewer.tryRpc("oko-sets:refresh-feed", json("{'name':'bad'}")).status()).isEqualTo(403);
        assertThat(Files.readString(controller.base().resolve("oko-data/audit/audit.log"))).contains("oko-sets:sets")
            .doesNotContain("hush-hush");
        assertRefused(restconf.tryRpc("oko-sets:delete-set", json("{'name':'bad'}")), "anti-ddos service 'web'");
    }
}
