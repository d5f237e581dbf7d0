package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.firewall.core.Wire.OUTSIDE;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.RST;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.firewall.core.state.Connection;

/** The table's size gives each budget 16 packets. */
class PickUpTest {
    private final Wire wire = Wire.insideOpens("'pick-up-seconds': 300, 'max-connections': 4096");

    @Test
    void anAckFloodPassesOnlyItsBudgetAndHoldsAQuarterOfTheTable() {
        assertThat(flood(0, 20_000)).isEqualTo(16);
        assertThat(wire.connections().size()).isLessThanOrEqualTo(1024 + 16);
        wire.advance(4);
        assertThat(flood(20_000, 21_000)).isEqualTo(8);
    }

    @Test
    void neitherRepeatingAnAckNorTheServersResetBuysMore() {
        Tcp silent = wire.outbound(4000);
        assertThat(IntStream.range(0, 1000).filter(count -> passes(silent.client(ACK)))).hasSize(1 + 16);
        Tcp refused = wire.outbound(4001);
        assertThat(IntStream.range(0, 1000).filter(count -> passes(refused.client(ACK)) && passes(refused.server(RST))))
            .hasSize(15);
    }

    @Test
    void answeredConnectionsPayTheBudgetBack() {
        for (int port = 4000; port < 5000; port++) {
            Tcp real = wire.outbound(port);
            assertThat(List.of(real.client(ACK), real.client(ACK), real.server(ACK))).allMatch(PickUpTest::passes);
        }
        assertThat(wire.connections()).hasSize(1000).allMatch(Connection::isProven);
    }

    @Test
    void duringAFloodARealConnectionGoesOnWithTheNextPacketOfEitherEnd() {
        flood(0, 5000);
        List<Tcp> real = IntStream.range(0, 200).mapToObj(port -> wire.outbound(4000 + port)).toList();
        assertThat(real).noneMatch(tcp -> passes(tcp.client(ACK)));
        flood(5000, 5500);
        assertThat(real.subList(0, 100)).allMatch(tcp -> passes(tcp.client(ACK)) && passes(tcp.server(ACK)));
        assertThat(real.subList(100, 200)).allMatch(tcp -> passes(tcp.server(ACK)) && passes(tcp.client(ACK)));
        flood(5500, 20_000);
        assertThat(real).allMatch(tcp -> passes(tcp.server(ACK)) && passes(tcp.client(ACK)));
    }

    private long flood(int from, int to) {
        return IntStream.range(from, to).filter(port -> passes(wire.tcp("10.1.0.1", 1 + port, OUTSIDE, 80).client(ACK)))
            .count();
    }

    private static boolean passes(String verdict) {
        return verdict.startsWith("allow");
    }
}
