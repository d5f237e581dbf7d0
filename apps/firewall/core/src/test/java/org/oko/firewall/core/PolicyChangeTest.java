package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.firewall.core.Policies.NO_PICK_UP;
import static org.oko.firewall.core.Policies.accept;
import static org.oko.firewall.core.Policies.policy;
import static org.oko.firewall.core.Wire.INSIDE;
import static org.oko.firewall.core.Wire.OUTSIDE;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.PacketBuilder.udp;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.firewall.core.state.Connection;

class PolicyChangeTest {
    private static final String OUT = Policies.INSIDE_OPENS[0];
    private static final String SSH = accept("ssh", "'tcp': {'destination-port': {'port': 22}}");
    private static final String WEB = accept("web", "'tcp': {'destination-port': {'port': 80}}");

    @Test
    void aChangeKeepsWhatIsStillAllowedAndCutsTheRestInBothDirections() {
        Wire wire = new Wire(policy(NO_PICK_UP, SSH, WEB, OUT));
        Tcp ssh = wire.tcp(OUTSIDE, 4000, INSIDE, 22).open();
        Tcp web = wire.tcp(OUTSIDE, 4001, INSIDE, 80).open();
        assertThat(List.of(ssh.client(ACK), ssh.server(ACK), web.server(ACK))).containsOnly("allow established");

        wire.firewall().replace(policy(NO_PICK_UP, WEB, OUT));
        assertThat(ssh.client(ACK)).isEqualTo("deny default-action");
        assertThat(ssh.server(ACK)).as("although the inside may open anything").isEqualTo("deny no-connection");
        assertThat(List.of(web.client(ACK), web.server(ACK), web.client(ACK))).containsOnly("allow established");
    }

    @Test
    void aStreamThatOnlyAnswersIsCutToo() {
        Wire wire = new Wire(policy("", OUT));
        wire.send(udp(INSIDE, 4000, OUTSIDE, 554));
        assertThat(wire.send(udp(OUTSIDE, 554, INSIDE, 4000))).startsWith("allow");
        wire.firewall().replace(
            policy("", Policies.drop("no-video", "'udp': {'destination-port': {'port': 554}}"), OUT));
        assertThat(wire.send(udp(OUTSIDE, 554, INSIDE, 4000))).startsWith("deny");
    }

    @Test
    void zonesHaveSeparateTablesAndRulesOfTheirOwn() {
        Wire wire = new Wire(policy("'zone': [{'name': 'red', 'vlan': [10]}, {'name': 'blue', 'vlan': [20, 21]}]", OUT,
            accept("blue-dns", "'zone': 'blue', 'udp': {'destination-port': {'port': 53}}")));
        wire.send(udp(INSIDE, 4000, OUTSIDE, 123).vlan(20));
        assertThat(wire.connections()).extracting(Connection::zone).containsExactly("blue");
        assertThat(wire.send(udp(OUTSIDE, 123, INSIDE, 4000).vlan(21))).startsWith("allow");
        assertThat(wire.send(udp(OUTSIDE, 123, INSIDE, 4000).vlan(10))).startsWith("deny");
        assertThat(wire.send(udp(OUTSIDE, 123, INSIDE, 4000))).startsWith("deny");
        assertThat(wire.send(udp(OUTSIDE, 4000, INSIDE, 53).vlan(20))).isEqualTo("allow rule blue-dns");
        assertThat(wire.send(udp(OUTSIDE, 4000, INSIDE, 53).vlan(10))).startsWith("deny");
    }

    @Test
    void aRuleOnTheIngressPortOpensOnlyFromThere() {
        Wire wire = new Wire(policy("", accept("from-lan", "'ingress-port': 1")));
        assertThat(wire.send(2, udp(INSIDE, 4000, OUTSIDE, 53).build())).isEqualTo("deny default-action");
        assertThat(wire.send(1, udp(INSIDE, 4000, OUTSIDE, 53).build())).isEqualTo("allow rule from-lan");
        assertThat(wire.send(2, udp(OUTSIDE, 53, INSIDE, 4000).build())).isEqualTo("allow established");
        assertThat(wire.send(2, udp(OUTSIDE, 53, INSIDE, 4001).build())).isEqualTo("deny default-action");
    }

    @Test
    void theWebServerExampleOpensOnlyItsServices() {
        Wire wire = new Wire(Policies.example("web-server.json"));
        wire.tcp("203.0.113.5", 4000, "192.0.2.80", 443).open();
        wire.tcp("2001:db8:2::5", 4000, "2001:db8:1::80", 22).open();
        assertThat(wire.tcp("203.0.113.5", 4000, "192.0.2.80", 22).handshake()).allMatch(v -> v.startsWith("deny"));
        assertThat(wire.tcp("192.0.2.80", 4000, "203.0.113.5", 25).handshake()).allMatch(v -> v.startsWith("deny"));
        assertThat(wire.send(udp("192.0.2.80", 4000, "203.0.113.5", 53))).isEqualTo("allow rule dns");
    }
}
