package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.oko.dapper.core.Script.MSS;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.dapper.core.diagnosis.Figures;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;

class MeasurementTest {
    @ParameterizedTest
    @CsvSource({"192.0.2.1, 198.51.100.1, 5000", "198.51.100.1, 192.0.2.1, 4294960000", "192.0.2.1, 192.0.2.1, 0",
        "2001:db8::1, 2001:db8::2, 2147480000", "2001:db8:1::1, 2001:db8:2::1, 4294967295"})
    void anyAddressesAndAnyWrapGiveTheSameFigures(String client, String server, long initialSequence) {
        Figures figures = new Script(client, 40_000, server, initialSequence).handshake().rounds(0, 10, 0).close(40)
            .download().figures();
        assertThat(figures.bytes()).isEqualTo(40 * MSS);
        assertThat(figures.mss()).isEqualTo(MSS);
        assertThat(figures.windowScale()).isEqualTo(7);
        assertThat(figures.nearRtt()).isCloseTo(2000, within(20L));
        assertThat(figures.farRtt()).isCloseTo(40_000, withinPercentage(2));
        assertThat(figures.retransmissions() + figures.duplicateAcks() + figures.reordered()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"192.0.2.1, 198.51.100.1, false", "2001:db8::1, 2001:db8::2, false", "2001:db8::1, 2001:db8::2, true"})
    void aSegmentTooLongForItsLengthFieldCountsInFull(String client, String server, boolean jumboHeader) {
        Script script = new Script(client, 40_000, server, 5000).handshake();
        PacketBuilder segment = script.down(0).payload(100 * MSS);
        script.add(jumboHeader ? segment.extension(0, HexFormat.of().parseHex("c204000186bc")) : segment);
        Figures figures = script.after(40).ack(100).after(2).rounds(100, 1, 0).download().figures();
        assertThat(List.of(figures.bytes(), figures.retransmissions())).containsExactly(104L * MSS, 0L);
    }

    @ParameterizedTest
    @CsvSource({"0", "1"})
    void keepAlivesOfAnIdleConnectionAreNoRetransmissions(int probeBytes) {
        Script script = new Script().handshake().rounds(0, 1, 0);
        for (int probe = 0; probe < 5; probe++) {
            script.after(2 * 3600_000).add(script.down(4 * MSS - 1).payload(probeBytes)).after(40).ack(4);
        }
        Figures figures = script.download().figures();
        assertThat(List.of(figures.bytes(), figures.retransmissions(), figures.duplicateAcks()))
            .containsExactly(4L * MSS, 0L, 0L);
    }

    @Test
    void aLastByteThatIsSentAgainUnacknowledgedIsARetransmission() {
        Script script = new Script().handshake();
        script.add(script.down(0).payload(1)).after(300).add(script.down(0).payload(1));
        assertThat(script.download().figures().timeoutRetransmissions()).isEqualTo(1);
    }

    @Test
    void aLossBeforeTheSwitchIsOneFastRetransmissionAndItsDataAreNoDuplicateAcks() {
        Script script = new Script().handshake().request(100, 0).after(2).data(0, 2, 3, 4).after(40).ack(1)
            .sack(1, 2, 3).sack(1, 2, 4).sack(1, 2, 5).after(2).data(1).after(40).ack(5).after(2).rounds(5, 2, 0);
        List<Figures> both = script.diagnose().stream().map(flow -> flow.summary().figures()).toList();
        assertThat(both).extracting(Figures::bytes).containsExactly(100L, 13L * MSS);
        assertThat(both).extracting(Figures::duplicateAcks).containsExactly(0L, 3L);
        assertThat(both).extracting(Figures::fastRetransmissions).containsExactly(0L, 1L);
        assertThat(both).extracting(Figures::reordered).containsExactly(0L, 0L);
    }

    @Test
    void countingGoesOnAfterAPacketThatTheCaptureMissed() {
        Figures figures = new Script().handshake().data(0, 2, 3).after(40).ack(4).after(2).rounds(4, 5, 0).download()
            .figures();
        assertThat(List.of(figures.bytes(), figures.retransmissions(), figures.duplicateAcks()))
            .containsExactly(23L * MSS, 0L, 0L);
    }

    @Test
    void aTimeoutIsToldFromAFastRetransmissionAndGivesNoRttSample() {
        Figures figures = new Script().handshake().rounds(0, 2, 0).data(8).after(900).data(8).after(40).ack(9).after(2)
            .rounds(9, 2, 0).download().figures();
        assertThat(List.of(figures.timeoutRetransmissions(), figures.fastRetransmissions())).containsExactly(1L, 0L);
        assertThat(figures.farRtt()).isCloseTo(40_000, within(100L));
    }

    @Test
    void aDuplicateSackMarksARetransmissionAsSpurious() {
        Figures figures = new Script().handshake().data(0).after(300).data(0).after(10).ack(1).after(30).sack(1, 0, 1)
            .download().figures();
        assertThat(figures.spuriousRetransmissions()).isEqualTo(1);
    }

    @Test
    void anOffloadedPacketCountsAsItsSegments() {
        Script script = new Script().handshake();
        script.add(script.down(0).payload(20 * MSS)).after(300).add(script.down(0).payload(3 * MSS));
        Figures figures = script.download().figures();
        assertThat(List.of(figures.bytes(), figures.retransmissions(), figures.mss()))
            .containsExactly(20L * MSS, 3L, (long) MSS);
    }

    @Test
    void windowProbesAreNoDataAndAClosingCountsOnce() {
        Script script = new Script().handshake().data(0).after(40);
        for (int probe = 0; probe < 3; probe++) {
            script.add(script.up(MSS).window(0)).after(500).add(script.down(MSS).payload(1)).after(40);
        }
        Figures figures = script.download().figures();
        assertThat(List.of(figures.bytes(), figures.retransmissions(), figures.zeroWindows()))
            .containsExactly((long) MSS, 0L, 1L);
    }

    @Test
    void theSendersReactionTimeLeavesOutThePath() {
        assertThat(new Script().handshake().rounds(0, 10, 30).download().figures().reaction())
            .isCloseTo(30_000, within(100L));
    }

    @Test
    void reusedPortsAndOtherVlansAreOtherConnections() {
        Script script = new Script().handshake().rounds(0, 1, 0).close(4).after(5).reopen(90_000).rounds(0, 2, 0);
        script.add(script.down(0).vlan(7).payload(MSS));
        assertThat(script.diagnose()).extracting(flow -> flow.summary().figures().bytes())
            .containsExactlyInAnyOrder(4L * MSS, 8L * MSS, (long) MSS);
    }

    @Test
    void aResetEndsAConnectionAndLosesNothing() {
        Script script = new Script().handshake().rounds(0, 3, 0);
        script.add(script.up(0).flags(Headers.RST).window(0)).after(3600_000).add(script.up(0).flags(Headers.RST));
        Figures figures = script.download().figures();
        assertThat(List.of(figures.bytes(), figures.zeroWindows())).containsExactly(12L * MSS, 0L);
    }

    @Test
    void shuffledSegmentsAreReorderingAndEachByteCountsOnce() {
        Random random = new Random(7);
        for (int round = 0; round < 20; round++) {
            List<Integer> order = new ArrayList<>(IntStream.range(0, 30).boxed().toList());
            Collections.shuffle(order, random);
            long overtaken = IntStream.range(1, 30).filter(i -> order.get(i) < Collections.max(order.subList(0, i)))
                .count();
            Figures figures = new Script("192.0.2.1", 1024, "192.0.2.2", -random.nextInt(30 * MSS)).handshake()
                .data(order.stream().mapToInt(Integer::intValue).toArray()).download().figures();
            assertThat(List.of(figures.bytes(), figures.reordered(), figures.retransmissions()))
                .containsExactly(30L * MSS, overtaken, 0L);
        }
    }
}
