package org.oko.systemtests.dapper;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.lab.dapper.LabTraffic;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;

@Tag("alone")
class LabTest {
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
        }
    }
}
