package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.PacketCounter;
import org.oko.lab.SwitchKind;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;

/** The firewall on the kernel datapath. Without pick-up, a connection whose entry got lost would stall for good. */
class AgentRestartTest extends FirewallTestBase {
    private static final int CHANGES = LONG ? 100 : 10;
    private static final int IPERF = 5201;

    @Test
    void aKilledAgentAndPolicyChangesResetNoConnectionAndLetNoFloodThrough() {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("client", "server", "attacker")) {
            Host client = lab.host("client");
            Host server = lab.host("server");
            PacketCounter leaked = PacketCounter.at(server, "tcp dport 22");
            PacketCounter carried = PacketCounter.at(server, "tcp dport " + IPERF + " meta length > 1000");
            server.start("iperf3", "--server", "--one-off");
            LabSwitch device = lab.startSwitch(SwitchKind.KERNEL, controller.okoPort());
            enforce(device.id(), allow("tcp", IPERF));
            eventually(() -> server.listens(IPERF));
            Child transfer = client.start("iperf3", "--client", server.ipv4(), "--time", "300", "--bitrate", "100M");
            Child flood = lab.host("attacker").start("hping3", "-q", "-n", "-S", "--rand-source", "-I", "eth0",
                "-p", "22", "-i", "u500", "-c", "600000", server.ipv4());
            awaitTransfer(carried);
            eventually(() -> state(device.id()).path("denied").asLong() > 100);

            device.kill();
            awaitTransfer(carried);
            device.start();
            for (int change = 1; change <= CHANGES; change++) {
                enforce(device.id(), allow("udp", change), allow("tcp", IPERF));
            }

            awaitTransfer(carried);
            assertThat(List.of(transfer, flood)).allMatch(Child::alive);
            assertThat(client.check("nstat", "--ignore", "--noupdate", "--zeros", "TcpEstabResets"))
                .containsPattern("TcpEstabResets +0 ");
            assertThat(leaked.packets()).isZero();
        }
    }

    private static void awaitTransfer(PacketCounter carried) {
        long before = carried.packets();
        eventually(() -> carried.packets() > before + 100);
    }
}
