package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.firewall.core.Wire.INSIDE;
import static org.oko.firewall.core.Wire.OUTSIDE;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.FIN;
import static org.oko.packet.Headers.PSH;
import static org.oko.packet.Headers.RST;
import static org.oko.packet.Headers.SYN;
import static org.oko.packet.Headers.URG;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.firewall.core.state.Alarms;
import org.oko.firewall.core.state.Tally;

class TcpTrackingTest {
    private static final String PASSES = "allow established";

    @Test
    void aDeniedSynLeavesNoState() {
        Wire wire = Wire.insideOpens("");
        assertThat(wire.tcp(OUTSIDE, 4000, INSIDE, 22).handshake())
            .containsExactly("deny default-action", "deny no-connection", "deny default-action");
        assertThat(wire.connections()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1, syn-sent, 120", "2, syn-received, 60", "3, established, 432000", "4, fin-wait, 120",
        "5, close-wait, 60", "6, last-ack, 30", "7, time-wait, 120", "8, closed, 10"})
    void eachStateLastsAsLongAsInLinux(int segments, String state, int seconds) {
        Wire wire = Wire.insideOpens("");
        Tcp tcp = wire.outbound(4000);
        List.<Runnable>of(() -> tcp.client(SYN), () -> tcp.server(SYN | ACK), () -> tcp.client(ACK),
            () -> tcp.client(FIN | ACK), () -> tcp.server(ACK), () -> tcp.server(FIN | ACK), () -> tcp.client(ACK),
            () -> tcp.client(RST)).subList(0, segments).forEach(Runnable::run);
        wire.advance(seconds - 1);
        assertThat(wire.states()).containsExactly(state);
        wire.advance(2);
        assertThat(wire.states()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1000001, allow established", "1000000, deny bad-state"})
    void afterAForgedAnswerOnlyTheExactOneCompletesTheHandshake(long acknowledged, String verdict) {
        Wire wire = Wire.insideOpens("");
        Tcp tcp = wire.outbound(4000);
        tcp.client(SYN);
        assertThat(wire.send(tcp.segment(1, SYN | ACK).seq(4_000_000_000L).ack(5_000_000)))
            .isEqualTo("deny outside-window");
        assertThat(wire.send(tcp.segment(1, SYN | ACK).ack(acknowledged))).isEqualTo(PASSES);
        assertThat(wire.send(tcp.segment(0, ACK).ack(3_000_000_001L))).isEqualTo(verdict);
    }

    @Test
    void aConfiguredTimeoutCountsFromTheLastPacket() {
        Wire wire = Wire.insideOpens("'timeouts': {'tcp-established': 100}");
        Tcp tcp = wire.outbound(4000).open();
        for (int round = 0; round < 3; round++) {
            wire.advance(99);
            assertThat(tcp.server(ACK)).isEqualTo(PASSES);
        }
        wire.advance(101);
        assertThat(tcp.server(ACK)).startsWith("deny");
    }

    @Test
    void aBlindResetOrStrayAckNeitherPassesNorClosesAnything() {
        Wire wire = Wire.insideOpens("");
        Tcp tcp = wire.outbound(4000).open();
        assertThat(wire.send(tcp.segment(1, RST).seq(2_000_000_000L))).isEqualTo("deny blind-reset");
        assertThat(wire.send(tcp.segment(1, RST).seq(3_500_000_000L))).isEqualTo("deny outside-window");
        assertThat(wire.send(tcp.segment(1, ACK).ack(500_000_000))).isEqualTo("deny outside-window");
        assertThat(wire.send(tcp.segment(1, FIN | ACK).seq(3_500_000_000L))).isEqualTo("deny outside-window");
        assertThat(wire.states()).containsExactly("established");
        assertThat(tcp.server(RST)).isEqualTo(PASSES);
        assertThat(wire.states()).containsExactly("closed");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, FIN, FIN | PSH | URG, SYN | FIN, SYN | RST})
    void flagsThatNoTcpSendsAreDeniedEvenWithinAConnection(int flags) {
        assertThat(Wire.insideOpens("").outbound(4000).open().client(flags)).isEqualTo("deny bad-flags");
    }

    @Test
    void theSamePortsOpenAgainAtOnceAfterAClose() {
        Wire wire = Wire.insideOpens("");
        assertThat(wire.outbound(4000).open().close()).containsOnly(PASSES);
        assertThat(wire.outbound(4000).handshake()).containsExactly("allow rule out", PASSES, PASSES);
        assertThat(wire.states()).containsExactly("established");
    }

    @Test
    void aClosedConnectionIsNoDoorForTheOtherSide() {
        Wire wire = Wire.insideOpens("");
        wire.outbound(4000).open().close();
        assertThat(wire.tcp(OUTSIDE, 80, INSIDE, 4000).client(SYN)).isEqualTo("deny default-action");
    }

    @Test
    void bothSidesMayOpenAtOnce() {
        Wire wire = Wire.insideOpens("");
        Tcp tcp = wire.outbound(4000);
        assertThat(List.of(tcp.client(SYN), tcp.server(SYN))).allMatch(verdict -> verdict.startsWith("allow"));
        assertThat(wire.states()).containsExactly("simultaneous-open");
        assertThat(wire.send(tcp.segment(0, SYN | ACK).seq(1_000_000))).isEqualTo(PASSES);
        assertThat(tcp.server(ACK)).isEqualTo(PASSES);
        assertThat(wire.states()).containsExactly("established");
    }

    @Test
    void connectionsArePickedUpOnlyAtFirstAndOnlyFromTheSideThatMayOpen() {
        Wire wire = Wire.insideOpens("'pick-up-seconds': 60");
        Tcp early = wire.outbound(4000);
        assertThat(List.of(early.server(ACK), early.client(ACK), early.server(ACK)))
            .containsExactly("deny default-action", "allow rule out", PASSES);
        wire.advance(61);
        assertThat(wire.outbound(4001).client(ACK)).isEqualTo("deny no-connection");
        assertThat(early.server(ACK)).isEqualTo(PASSES);
    }

    @Test
    void pickUpStartsWhenLogOnlyEnds() {
        String tracking = "'tracking': {'pick-up-seconds': 60}";
        Wire wire = new Wire(Policies.policy("'mode': 'log-only', " + tracking));
        wire.outbound(4000).client(SYN);
        wire.advance(1000);
        wire.outbound(4000).client(ACK);
        wire.firewall().replace(Policies.policy(tracking, Policies.INSIDE_OPENS));
        wire.advance(59);
        assertThat(wire.outbound(4000).client(ACK)).isEqualTo("allow rule out");
    }

    @Test
    void trafficInOneDirectionRaisesAnAlarmThatClearsByItself() {
        for (int side = 0; side < 2; side++) {
            Wire wire = Wire.insideOpens("");
            Alarms alarms = new Alarms();
            assertThat(alarms.observe(Instant.ofEpochSecond(0), tally(wire))).isEmpty();
            for (int port = 4000; port < 4010; port++) {
                Tcp tcp = wire.outbound(port);
                assertThat(side == 0 ? List.of(tcp.client(SYN), tcp.client(ACK)).getLast() : tcp.server(SYN | ACK))
                    .startsWith("deny");
            }
            assertThat(alarms.observe(Instant.ofEpochSecond(1), tally(wire))).extracting(Alarms.Alarm::type)
                .containsExactly("one-way-traffic");
            assertThat(alarms.observe(Instant.ofEpochSecond(50), tally(wire))).extracting(Alarms.Alarm::since)
                .containsExactly(Instant.ofEpochSecond(1));
            assertThat(alarms.observe(Instant.ofEpochSecond(62), tally(wire))).isEmpty();
        }
    }

    @Test
    void looseModePassesEitherDirectionAloneButOpensNothingMore() {
        Wire wire = Wire.insideOpens("'loose': true");
        Tcp up = wire.outbound(4000);
        Tcp down = wire.outbound(4001);
        assertThat(List.of(up.client(SYN), up.client(ACK), down.server(SYN | ACK), down.server(ACK)))
            .containsExactly("allow rule out", PASSES, "allow loose", PASSES);
        wire.advance(4000);
        assertThat(List.of(up.client(ACK), down.server(ACK), down.server(FIN | ACK))).containsOnly(PASSES);
        assertThat(wire.connections())
            .allMatch(connection -> connection.flow().destination().toString().equals(OUTSIDE));
        Tcp inbound = wire.tcp(OUTSIDE, 4000, INSIDE, 22);
        assertThat(List.of(inbound.client(SYN), inbound.client(ACK))).containsOnly("deny default-action");
    }

    private static Tally tally(Wire wire) {
        return wire.firewall().zones().getFirst().tally().join();
    }
}
