package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.oko.dapper.core.Script.MSS;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Cause;
import org.oko.dapper.core.diagnosis.Figures;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Verdict;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.query.Filter;
import org.oko.packet.Bytes;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;

class TapTest {
    private static final int TCP = 34;

    @TempDir
    Path folder;

    private Rig rig() {
        return new Rig(folder, Capabilities.EXTENDED, Config.DEFAULT);
    }

    private static Script lossyDownload(String client, String server) {
        Script script = new Script(client, 40_000, server, 5000).likeLinux().handshake();
        for (int next = 0; next < 240; next += 12) {
            script.rounds(next, 2, 0).data(next + 8, next + 9, next + 10, next + 11).after(40)
                .sack(next + 8, next + 9, next + 12).after(2).data(next + 8).after(40).ack(next + 12).after(2);
        }
        return script.close(240);
    }

    private static Script lossyDownload() {
        return lossyDownload("192.0.2.1", "198.51.100.1");
    }

    private Summary through(UnaryOperator<byte[]> tap) {
        try (Rig rig = rig()) {
            lossyDownload().play((frame, time) -> rig.show(0, tap.apply(frame), time));
            rig.pass(2);
            return rig.download();
        }
    }

    /** The headers are GRE's, but for VXLAN's. */
    @ParameterizedTest
    @CsvSource({"198.51.100.7, 0800000000000100, 0", "2001:db8::7, 0800000000000100, 0", "198.51.100.7, 00000800, 14",
        "2001:db8::7, b0000800000000000000000100000002, 14", "198.51.100.7, 2000655800000001, 0",
        "198.51.100.7, 000088be, 0", "198.51.100.7, 100088be000000011000000100000000, 0",
        "198.51.100.7, 100022eb00000001200000010000000000000000, 0",
        "198.51.100.7, 100022eb000000012000000100000000000000010000000000000000, 0"})
    void aTunnelChangesNothing(String endpoint, String header, int stripped) {
        IpAddress from = IpAddress.parse(endpoint);
        byte[] wrapping = HexFormat.of().parseHex(header);
        Summary wrapped = through(frame ->
            (header.startsWith("08") ? PacketBuilder.udp(from, 50_000, from.plus(1), 4789)
            : PacketBuilder.ip(from, from.plus(1), 47))
                .payload(ByteBuffer.allocate(wrapping.length + frame.length - stripped)
                .put(wrapping).put(frame, stripped, frame.length - stripped).array()).build());
        assertThat(wrapped).isEqualTo(through(frame -> frame));
    }

    @Test
    void aLengthOfZeroMeansTheWholeFrame() {
        assertThat(through(frame -> frame.length < MSS ? frame : ByteBuffer.wrap(frame).putShort(16, (short) 0)
            .array()))
            .isEqualTo(through(frame -> frame));
    }

    @ParameterizedTest
    @CsvSource({"192.0.2.1, 198.51.100.1, 5", "192.0.2.1, 198.51.100.1, 1500", "2001:db8::1, 2001:db8::2, 5",
        "2001:db8::1, 2001:db8::2, 1500"})
    void copiesFromAMirrorCountOnceAndRealRetransmissionsStillCount(String client, String server, long lateMicros) {
        try (Rig rig = rig()) {
            List<Map.Entry<Long, byte[]>> frames = new ArrayList<>();
            lossyDownload(client, server).play((frame, time) -> {
                frames.add(Map.entry(time, frame));
                frames.add(Map.entry(time + 1000 * lateMicros, frame));
            });
            frames.sort(Map.Entry.comparingByKey());
            frames.forEach(frame -> rig.show(0, frame.getValue(), frame.getKey()));
            rig.pass(2);
            Figures figures = rig.download().figures();
            assertThat(List.of(figures.bytes(), figures.retransmissions())).containsExactly(240L * MSS, 20L);
            assertThat(figures.copies()).isGreaterThanOrEqualTo(260);
            assertThat(figures.rtt()).isCloseTo(42_000, withinPercentage(2));
        }
    }

    @ParameterizedTest
    @CsvSource({"192.0.2.1, 198.51.100.1, 58", "2001:db8::1, 2001:db8::2, 68"})
    void aHeaderThatIsCutGivesNoFalseWindow(String client, String server, int snap) {
        try (Rig rig = rig()) {
            new Script(client, 40_000, server, 5000).handshake().rounds(0, 100, 0).close(400)
                .play((frame, time) -> rig.show(0, Arrays.copyOf(frame, Math.min(snap, frame.length)), time));
            assertThat(rig.download().verdict()).isEqualTo(new Verdict(Cause.SNAP_LENGTH, snap, 0));
        }
    }

    /** Every twelfth segment is lost once, so many switches behind the sender. */
    @ParameterizedTest
    @CsvSource({"0, the sender and openflow:2", "1, openflow:2 and openflow:1", "2, openflow:1 and the receiver"})
    void twoSwitchesShowOneFlowAndBetweenWhichOfThemItIsLost(int reached, String between) {
        try (Rig rig = new Rig(folder, Capabilities.EXTENDED, Config.DEFAULT, 2)) {
            NavigableMap<Long, Runnable> sightings = new TreeMap<>();
            Set<Long> lost = new HashSet<>();
            lossyDownload().play((frame, time) -> {
                long position = Bytes.u32(frame, TCP + 4) - 5001;
                boolean down = Bytes.u16(frame, TCP) == Script.SERVER_PORT;
                int seenBy = frame.length > MSS && position / MSS % 12 == 8 && lost.add(position) ? reached : 2;
                long further = time + (down ? 15_000_001 : -15_000_001);
                if (seenBy > 0) {
                    sightings.put(time + sightings.size(), () -> rig.show(1, frame, time));
                }
                if (seenBy > 1) {
                    sightings.put(further + sightings.size(), () -> rig.show(0, frame, further));
                }
            });
            sightings.values().forEach(Runnable::run);
            rig.pass(5);
            assertThat(rig.download().route().sentence())
                .contains("Of 20 lost segments, 20 went missing between " + between,
                "lies between openflow:2 and openflow:1");
            assertThat(rig.list(new Filter(null, null, "openflow:1", null, false, null))).hasSize(1);
            rig.pass(60);
            assertThat(rig.list(new Filter(null, null, null, null, false, Period.ALWAYS))).singleElement()
                .satisfies(flow -> assertThat(flow.route().sentence()).contains(between));
        }
    }

    @Test
    void directionsThatPassDifferentSwitchesAreJoined() {
        try (Rig rig = new Rig(folder, Capabilities.EXTENDED, Config.DEFAULT, 2)) {
            Script script = new Script().handshake();
            for (int next = 0; next < 800; next += 4) {
                script.data(next, next + 1, next + 2, next + 3).after(40).add(script.up((next + 4L) * MSS).window(32))
                    .after(2);
            }
            script.play((frame, time) -> rig.show(Bytes.u16(frame, TCP) == Script.SERVER_PORT ? 0 : 1, frame, time));
            assertThat(rig.list(Filter.LIVE)).singleElement().satisfies(flow -> {
                assertThat(flow.verdict().sentence()).contains("receive window of 4.1 kB in each 42 ms");
                assertThat(flow.route().acksAt()).isEqualTo("openflow:2");
            });
        }
    }
}
