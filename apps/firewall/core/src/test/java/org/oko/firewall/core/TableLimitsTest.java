package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.firewall.core.Wire.INSIDE;
import static org.oko.firewall.core.Wire.OUTSIDE;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.SYN;
import static org.oko.packet.PacketBuilder.udp;

import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.firewall.core.state.Alarms;
import org.oko.firewall.core.state.Connection;
import org.oko.firewall.core.state.ZoneMaps;

class TableLimitsTest {
    private final Wire wire = Wire.insideOpens("'max-connections': 100");
    private final ZoneMaps zone = wire.firewall().zones().getFirst();

    @Test
    void halfOpenConnectionsMakeRoomAndRaiseAnAlarm() {
        Alarms alarms = new Alarms();
        alarms.observe(Instant.EPOCH, zone.tally().join());
        Tcp old = wire.outbound(4000).open();
        assertThat(flood(1000)).containsOnly("allow rule out");
        assertThat(List.of(old.client(ACK), old.server(ACK))).containsOnly("allow established");
        wire.outbound(4001).open();
        assertThat(alarms.observe(Instant.ofEpochSecond(1), zone.tally().join())).singleElement()
            .matches(alarm -> alarm.type().equals("table-full") && alarm.text().contains("evict"));

        wire.advance(121);
        assertThat(wire.states()).containsExactly("established", "established");
    }

    @Test
    void realConnectionsTakeTheWholeTableFromAFloodAndOnlyThenAreRefused() {
        flood(1000);
        List<Tcp> open = IntStream.range(0, 100)
            .mapToObj(host -> wire.tcp("10.2.0." + host, 4000, "203.0.113." + host, 80).open()).toList();
        assertThat(wire.outbound(4000).client(SYN)).isEqualTo("deny table-full");
        assertThat(open).allMatch(tcp -> tcp.server(ACK).equals("allow established"));
    }

    @Test
    void aGuessedAcknowledgementWithinTheWindowProvesNothing() {
        for (int host = 0; host < 250; host++) {
            Tcp forged = wire.tcp("10.1.0." + host, 5000, OUTSIDE, 80);
            forged.client(SYN);
            forged.server(SYN | ACK);
            assertThat(wire.send(forged.segment(0, ACK).ack(3_000_000_000L - host))).startsWith("allow");
        }
        assertThat(wire.connections()).noneMatch(Connection::isProven);
        wire.outbound(4000).open();
    }

    @Test
    void aFlowThatStartsDuringAFloodStaysWhileItIsInUse() {
        IntStream.range(0, 200).forEach(this::query);
        wire.send(udp(INSIDE, 4000, OUTSIDE, 554));
        for (int query = 200; query < 1000; query++) {
            query(query);
            if (query % 5 == 0) {
                assertThat(wire.send(udp(OUTSIDE, 554, INSIDE, 4000))).isEqualTo("allow established");
            }
        }
    }

    @Test
    void aClientWhoseFlowsAllLookBusyKeepsNobodyOut() {
        IntStream.range(0, 1000).forEach(query -> query(query / 2));
        wire.outbound(4000).open();
    }

    @Test
    void oneServerCannotTakeTheWholeTableByFinishingItsHandshakesLate() {
        List<Tcp> halfOpen = IntStream.range(0, 60).mapToObj(host -> wire.tcp("10.1.0." + host, 5000, OUTSIDE, 80))
            .toList();
        halfOpen.forEach(tcp -> List.of(tcp.client(SYN), tcp.server(SYN | ACK)));
        List<String> verdicts = halfOpen.stream().map(tcp -> tcp.client(ACK)).toList();
        assertThat(verdicts.subList(0, 50)).containsOnly("allow established");
        assertThat(verdicts.subList(50, 60)).containsOnly("deny address-limit");
        assertThat(wire.outbound(4000).client(SYN)).isEqualTo("deny address-limit");
        wire.tcp("10.0.0.1", 4000, "203.0.113.1", 80).open();
    }

    @Test
    void oneClientCannotTakeTheWholeTableEvenWithIdleConnections() {
        IntStream.range(0, 50).forEach(host -> wire.tcp("10.0.0.1", 4000, "203.0.113." + host, 80).open());
        wire.advance(400_000);
        assertThat(wire.outbound(4000).client(SYN)).isEqualTo("deny address-limit");
        wire.tcp("10.0.0.2", 4000, OUTSIDE, 80).open();
    }

    @Test
    void anAddressGetsItsShareBackAsItsConnectionsExpire() {
        IntStream.range(0, 50).forEach(port -> wire.outbound(4000 + port).open().close());
        assertThat(wire.outbound(5000).client(SYN)).isEqualTo("deny address-limit");
        wire.advance(200);
        IntStream.range(0, 50).forEach(port -> wire.outbound(5000 + port).open());
    }

    @Test
    void closedConnectionsDoNotCountForDays() {
        for (int port = 4000; port < 4300; port++) {
            wire.outbound(port).open().close();
            wire.advance(5);
        }
        assertThat(wire.connections()).hasSizeLessThan(25);
    }

    @Test
    void killedConnectionsAreDeniedAndGiveTheirShareBack() {
        List<Tcp> open = IntStream.range(0, 50).mapToObj(port -> wire.outbound(4000 + port).open()).toList();
        assertThat(zone.kill(connection -> connection.flow().first() < 4010).join()).isEqualTo(10);
        assertThat(open.get(9).server(ACK)).startsWith("deny");
        assertThat(open.get(10).server(ACK)).startsWith("allow");
        IntStream.range(0, 10).forEach(port -> wire.outbound(5000 + port).open());
        assertThat(wire.outbound(6000).client(SYN)).isEqualTo("deny address-limit");
    }

    private List<String> flood(int syns) {
        return IntStream.range(0, syns).mapToObj(port -> wire.tcp("10.1.0.1", 5000 + port, OUTSIDE, 80).client(SYN))
            .toList();
    }

    private void query(int number) {
        assertThat(List.of(wire.send(udp("10.1.0.1", 5000 + number, OUTSIDE, 53)),
            wire.send(udp(OUTSIDE, 53, "10.1.0.1", 5000 + number)))).allMatch(verdict -> verdict.startsWith("allow"));
    }
}
