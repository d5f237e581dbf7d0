package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.firewall.core.Wire.OUTSIDE;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.SYN;

import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.firewall.core.state.Alarms;
import org.oko.firewall.core.state.ZoneMaps;

class TableLimitsTest {
    private final Wire wire = Wire.insideOpens("'max-connections': 100");
    private final ZoneMaps zone = wire.firewall().zones().getFirst();

    @Test
    void establishedConnectionsLiveWhenHalfOpenOnesFillTheTable() {
        Alarms alarms = new Alarms();
        alarms.observe(Instant.EPOCH, zone.tally().join());
        Tcp old = wire.outbound(4000).open();
        List<String> flood = IntStream.range(0, 250)
            .mapToObj(host -> wire.tcp("10.1.0." + host, 5000, "203.0.113." + host, 80).client(SYN)).toList();
        assertThat(flood.subList(0, 99)).containsOnly("allow rule out");
        assertThat(flood.subList(99, 250)).containsOnly("deny table-full");
        assertThat(List.of(old.client(ACK), old.server(ACK))).containsOnly("allow established");
        assertThat(alarms.observe(Instant.ofEpochSecond(1), zone.tally().join())).extracting(Alarms.Alarm::type)
            .containsExactly("table-full");

        wire.advance(121);
        wire.outbound(4001).open();
        assertThat(wire.states()).containsExactly("established", "established");
    }

    @Test
    void oneServerCannotTakeTheWholeTable() {
        assertThat(flood(200).stream().filter("allow rule out"::equals)).hasSize(50);
        assertThat(flood(1)).containsExactly("allow established");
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
        flood(200);
        wire.advance(200);
        assertThat(flood(50)).containsOnly("allow rule out");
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
        return IntStream.range(0, syns).mapToObj(host -> wire.tcp("10.1.0." + host, 5000, OUTSIDE, 80).client(SYN))
            .toList();
    }
}
