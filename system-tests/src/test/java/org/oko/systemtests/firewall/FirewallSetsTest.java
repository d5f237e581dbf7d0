package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.vswitch.EmbeddedSwitch;

/** Address sets as maps, between the real controller and a switch. */
class FirewallSetsTest extends FirewallTestBase {
    private static final IpAddress FIRST = IpAddress.parse("11.0.0.0");
    private static final IpAddress SERVER = IpAddress.parse("192.0.2.80");
    private static final int HOSTS = 50_000;
    private static final String FEED =
        "{'name':'feed','matches':{'source-shared-set':'test'},'actions':{'forwarding':'drop'}}";

    @AfterEach
    void removeSets() {
        restconf.delete("oko-firewall:firewall");
        restconf.delete("oko-sets:sets");
        restconf.delete("oko:config");
    }

    @Test
    void aRefreshSendsTheDifferenceAndCutsWhatItNewlyDeniesButNoExemptAddress() throws IOException {
        try (CountingProxy proxy = new CountingProxy(controller.okoPort());
                EmbeddedSwitch device = EmbeddedSwitch.builder(620_000).controller(proxy.address()).start()) {
            String id = device.id();
            commit(id, "{" + policy(id, "", allow("udp", 53)) + "}", "enforcing");
            upload(HOSTS);
            long whole = proxy.bytesSentDuring(() -> enforce(id, FEED, allow("udp", 53)));
            assertThat(Stream.of(HOSTS - 1, HOSTS, HOSTS + 1).map(host -> asks(device, host)))
                .containsExactly(false, true, true);

            long refresh = proxy.bytesSentDuring(() -> {
                upload(HOSTS + 1);
                eventually(() -> state(id).at("/shared-set/0/prefixes").asInt() == HOSTS + 1
                    && state(id).path("status").asText().equals("enforcing"));
            });
            long edit = proxy.bytesSentDuring(() -> enforce(id, FEED, allow("udp", 53), allow("udp", 54)));
            System.out.println("Bytes sent: whole " + whole + ", refresh " + refresh + ", edit " + edit);
            assertThat(List.of(refresh, edit)).allSatisfy(bytes -> assertThat(bytes).isLessThan(whole / 20));
            assertThat(Stream.of(HOSTS, HOSTS + 1).map(host ->
                device.forwards(1, PacketBuilder.udp(SERVER, 53, host(host), 4000).build())))
                .containsExactly(false, true);
            assertThat(rpc("list-connections", "{}").path("total").asInt()).isOne();

            restconf.rpc("oko:exempt-address", json("{'prefix':'%s','reason':'a customer'}", host(7)));
            eventually(() -> asks(device, 7));
            assertThat(asks(device, 8)).isFalse();
        }
    }

    @Test
    void aSwitchThatComesBackWithItsSetIsNotSentItAgain(@TempDir Path state) throws IOException {
        upload(HOSTS);
        String id;
        try (EmbeddedSwitch device = start(state)) {
            id = device.id();
            enforce(id, FEED, allow("udp", 53));
        }
        eventually(() -> state(id).isMissingNode());
        try (CountingProxy proxy = new CountingProxy(controller.okoPort())) {
            assertThat(proxy.bytesSentDuring(() -> {
                try (EmbeddedSwitch device =
                        EmbeddedSwitch.builder(620_001).state(state).controller(proxy.address()).start()) {
                    eventually(() -> state(id).path("status").asText().equals("enforcing"));
                    assertThat(List.of(asks(device, 0), asks(device, HOSTS))).containsExactly(false, true);
                }
            })).as("bytes, for more prefixes than that").isLessThan(HOSTS / 2);
        }
    }

    /** Each policy denies hosts 0 and 1. Its rules would pass both with the set of the other. */
    @Test
    void aCommitOfRulesAndSetsPassesNothingThatBothPoliciesDenyAlsoIfTheSwitchWasAway(@TempDir Path state) {
        String id;
        try (EmbeddedSwitch device = start(state)) {
            id = device.id();
            commit(id, listing(id, "drop", 0), "enforcing");
            deniesBothDuring(device, () -> commit(id, listing(id, "accept", 2), "enforcing"));
            deniesBothDuring(device, () -> commit(id, listing(id, "drop", 0), "enforcing"));
        }
        eventually(() -> state(id).isMissingNode());
        String fingerprint = restconf.rpc("oko-firewall:commit-policy", listing(id, "accept", 2)).path("fingerprint")
            .asText();
        try (EmbeddedSwitch device = start(state)) {
            deniesBothDuring(device,
                () -> eventually(() -> state(id).path("fingerprint").asText().equals(fingerprint)));
            assertThat(List.of(asks(device, 2), asks(device, 4))).containsExactly(true, false);
        }
    }

    private EmbeddedSwitch start(Path state) {
        return EmbeddedSwitch.builder(620_001).state(state).controller(controller.okoPort()).start();
    }

    private static String listing(String id, String action, int firstHost) {
        return "{" + policy(id, ",'default-action':'%s','address-set':[{'name':'s','prefix':['%s','%s']}]".formatted(
            action.equals("drop") ? "accept" : "drop", host(firstHost), host(firstHost + 1)),
            "{'name':'listed','matches':{'source-set':'s'},'actions':{'forwarding':'" + action + "'}}") + "}";
    }

    private static void deniesBothDuring(EmbeddedSwitch device, Runnable work) {
        CompletableFuture<Void> change = CompletableFuture.runAsync(work);
        do {
            assertThat(asks(device, 0) || asks(device, 1)).isFalse();
        } while (!change.isDone());
        change.join();
    }

    private void upload(int hosts) {
        String list = IntStream.range(0, hosts).mapToObj(host -> host(host) + "\n").collect(Collectors.joining());
        restconf.rpc("oko-sets:upload-set", json("{'name':'test','list':'%s'}",
            Base64.getEncoder().encodeToString(list.getBytes(StandardCharsets.US_ASCII))));
    }

    private static boolean asks(EmbeddedSwitch device, int host) {
        return device.forwards(1, PacketBuilder.udp(host(host), 4000, SERVER, 53).build());
    }

    /** Far enough apart that no two merge. */
    private static IpAddress host(int number) {
        return FIRST.plus(301L * number);
    }
}
