package org.oko.systemtests.dapper;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.lab.AppStates;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.lab.dapper.LabTraffic;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;

@Tag("alone")
class LabTest {
    private static final String FIREWALL = "oko-firewall:firewall";

    @ParameterizedTest
    @CsvSource({"JVM, push", "KERNEL, push", "UPSTREAM, poll"})
    void everySwitchTellsASlowSenderALossyPathAndASlowReaderApart(SwitchKind kind, String delivery) {
        SharedController.assumeRoot();
        if (kind == SwitchKind.UPSTREAM) {
            SharedController.assumeUpstream();
        }
        Controller controller = SharedController.get();
        try (Lab lab = Lab.create("client", "server"); DapperClient dapper = new DapperClient(controller.restconf())) {
            Host client = lab.host("client");
            Host server = lab.host("server");
            String id = lab.startSwitch(kind, controller.okoPort()).id();
            dapper.awaitActive(id);
            DapperClient.soon().until(() -> client.run("ping", "-c1", "-W1", server.ipv4()).ok());
            try (LabTraffic traffic = LabTraffic.start(client, server, 5001, Duration.ofMinutes(2))) {
                DapperClient.soon().untilAsserted(() -> assertThat(dapper.limits(id))
                    .isEqualTo(Map.of(5001, "sender", 5002, "network", 5003, "receiver")));
            }
            assertThat(dapper.state(id).get("delivery").asText()).isEqualTo(delivery);
            if (kind != SwitchKind.UPSTREAM) {
                checkOpenings(dapper, id, client, server);
            }
        }
    }

    /** Nothing listens on either port, and the firewall lets only port 6001 through. */
    private static void checkOpenings(DapperClient dapper, String id, Host client, Host server) {
        dapper.restconf().put(FIREWALL + "/policy=openings", """
            {"oko-firewall:policy": [{"name": "openings", "switch": ["%s"], "aces": {"ace": [{"name": "one",
              "matches": {"tcp": {"destination-port": {"port": 6001}}}, "actions": {"forwarding": "accept"}}]}}]}
            """.formatted(id));
        try {
            DapperClient.soon().until(() -> AppStates.inForce(dapper.restconf(), AppStates.FIREWALL, id));
            for (int port : List.of(6001, 6002)) {
                client.run("timeout", "0.3", "bash", "-c", ": </dev/tcp/" + server.ipv4() + "/" + port);
            }
            DapperClient.soon().untilAsserted(() -> assertThat(dapper.rpc("list-flows",
                "{\"switch\": \"" + id + "\", \"unopened-only\": true, \"limit\": 10}").path("flow"))
                .extracting(flow -> flow.get("dport") + " " + flow.get("opening").asText())
                .containsExactlyInAnyOrder("6001 refused", "6002 denied"));
        } finally {
            dapper.restconf().delete(FIREWALL);
        }
    }
}
