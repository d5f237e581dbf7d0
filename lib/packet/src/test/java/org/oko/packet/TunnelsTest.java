package org.oko.packet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.packet.mend.Mending;
import org.oko.packet.mend.Reason;

class TunnelsTest {
    /** Each header as its RFC or draft lays it out. tshark confirms them. */
    private enum Wrap {
        VXLAN(Reason.VXLAN, frame -> udp(4789, "08000000 00000100", frame)),
        VXLAN_GPE(Reason.VXLAN, frame -> udp(4790, "0c00000" + (isV4(frame) ? 1 : 2) + " 00000100", ip(frame))),
        GENEVE(Reason.GENEVE, frame -> udp(6081, "02006558 00000100 01080101 00000000", frame)),
        GENEVE_IP(Reason.GENEVE, frame -> udp(6081, "0000" + type(frame) + "00000100", ip(frame))),
        GRE(Reason.GRE, frame -> inIp(47, "0000" + type(frame), ip(frame))),
        GRE_WITH_ALL_FIELDS(Reason.GRE, frame -> inIp(47, "b0006558 00000000 00000700 00000001", frame)),
        ERSPAN_1(Reason.ERSPAN, frame -> inIp(47, "000088be", frame)),
        ERSPAN_2(Reason.ERSPAN, frame -> inIp(47, "100088be 00000001 10000001 00000000", frame)),
        ERSPAN_3(Reason.ERSPAN, frame -> inIp(47, "100022eb 00000001 20000001 00000000 00000000", frame)),
        ERSPAN_3_EXTENDED(Reason.ERSPAN,
            frame -> inIp(47, "100022eb 00000001 20000001 00000000 00000001 0c000000 00000000", frame)),
        TZSP(Reason.TZSP, frame -> udp(37008, "01000001 00 0a01c0 01", frame)),
        IP_IN_IP(Reason.IP_IN_IP, frame -> inIp(isV4(frame) ? 4 : 41, "", ip(frame))),
        GTP_U(Reason.GTP_U, frame -> udp(2152, "30ff%04x 00000001".formatted(frame.length - 14), ip(frame))),
        GTP_U_EXTENDED(Reason.GTP_U,
            frame -> udp(2152, "34ff%04x 00000001 00000085 01000900".formatted(frame.length - 6), ip(frame))),
        MPLS(Reason.MPLS, frame -> ethernet("8847 00064040 000c8140", ip(frame))),
        MPLS_PSEUDOWIRE(Reason.MPLS, frame -> ethernet("8847 000c9140 00000000", frame)),
        PPPOE(Reason.PPPOE, frame -> ethernet(
            "8864 11000001 %04x %s".formatted(frame.length - 12, isV4(frame) ? "0021" : "0057"), ip(frame))),
        OLD_TAG(Reason.STACKED_TAGS, frame -> ethernet("9100 0014" + type(frame), ip(frame))),
        FOUR_TAGS(Reason.STACKED_TAGS,
            frame -> ethernet("88a8 0014 9100 0015 8100 0016 8100 0017" + type(frame), ip(frame))),
        NESTED(Reason.GTP_U, frame -> ERSPAN_2.wrap.apply(MPLS.wrap.apply(VXLAN.wrap.apply(GTP_U.wrap.apply(frame)))));

        final Reason reason;
        final UnaryOperator<byte[]> wrap;

        Wrap(Reason reason, UnaryOperator<byte[]> wrap) {
            this.reason = reason;
            this.wrap = wrap;
        }
    }

    private static byte[] udp(int port, String header, byte[] inner) {
        return PacketBuilder.udp("2001:db8::a", 50_000, "2001:db8::b", port)
            .payload(Recording.join(new byte[0], header, inner)).build();
    }

    private static byte[] inIp(int protocol, String header, byte[] inner) {
        return PacketBuilder.ip(IpAddress.parse("198.51.100.1"), IpAddress.parse("198.51.100.2"), protocol)
            .payload(Recording.join(new byte[0], header, inner)).build();
    }

    private static byte[] ethernet(String header, byte[] inner) {
        return Recording.join(new byte[12], header, inner);
    }

    private static byte[] ip(byte[] frame) {
        return Arrays.copyOfRange(frame, new Headers().parse(frame).networkOffset(), frame.length);
    }

    private static String type(byte[] frame) {
        return "%04x".formatted(Bytes.u16(frame, 12));
    }

    private static boolean isV4(byte[] frame) {
        return Bytes.u16(frame, 12) == Headers.ETH_IPV4;
    }

    private static byte[] segment(String client, int port) {
        return PacketBuilder.tcp(IpAddress.parse(client), port, IpAddress.parse(client).plus(1), 5001)
            .flags(Headers.ACK).seq(7L * port).payload(port % 1000).build();
    }

    @ParameterizedTest
    @EnumSource
    void thePacketComesOutAsItWentIn(Wrap wrap) throws IOException {
        for (String client : List.of("192.0.2.1", "2001:db8::1")) {
            byte[] frame = segment(client, 40_300);
            Recording.Mended mended = new Recording().add(0, wrap.wrap.apply(frame)).mend();
            assertThat(ip(mended.frames().getFirst().bytes())).isEqualTo(ip(frame));
            assertThat(mended.notes().count(wrap.reason)).isEqualTo(1);
            assertThat(mended.notes().mended()).isEqualTo(1);
        }
    }

    @Test
    void tsharkFindsTheSameSegmentsAndBytesInEveryTunnel(@TempDir Path folder) throws Exception {
        Recording all = new Recording();
        for (Wrap wrap : Wrap.values()) {
            all.add(0, wrap.wrap.apply(segment("192.0.2.1", 40_100 + wrap.ordinal())));
            all.add(0, wrap.wrap.apply(segment("2001:db8::1", 40_200 + wrap.ordinal())));
        }
        assertThat(all.mend().frames().stream().map(frame -> new Headers().parse(frame.bytes()))
            .map(tcp -> tcp.sourcePort() + "," + tcp.sequence() + "," + tcp.payloadLength()).toList())
            .isEqualTo(Wireshark.fields(Files.write(folder.resolve("all.pcap"), all.file()),
                List.of("-d", "mpls.label==201,pwethcw"), "tcp.srcport", "tcp.seq_raw", "tcp.len"));
    }

    @Test
    void aMirrorThatTruncatesLeavesTheInnerLength() throws IOException {
        byte[] frame = segment("192.0.2.1", 40_900);
        assertThat(new Recording().add(0, Wrap.ERSPAN_2.wrap.apply(Arrays.copyOf(frame, 100))).mend().frames())
            .singleElement().extracting(Recording.Stamped::bytes).isEqualTo(frame);
    }

    @Test
    void eightLayersAreTakenOffAndNineAreSkipped() throws IOException {
        List<byte[]> layers = Stream.iterate(segment("192.0.2.1", 40_001), Wrap.GRE.wrap).limit(10).toList();
        Recording.Mended mended = new Recording().add(0, layers.get(8)).add(1, layers.get(9)).mend();
        assertThat(ip(mended.frames().getFirst().bytes())).isEqualTo(ip(layers.getFirst()));
        assertThat(mended.notes().lines(false)).containsExactly(
            "note: 1 frame skipped: wrapped in more than 8 tunnels or extra tags",
                "note: 1 frame mended: taken out of GRE");
    }

    @Test
    void aSwitchsViewKeepsTunnelsAndCopiesAndCountsThem() throws IOException {
        byte[] frame = Wrap.VXLAN.wrap.apply(segment("192.0.2.1", 40_001));
        Recording twice = new Recording().add(0, frame).add(1000, frame);
        Recording.Mended mended = Recording.mend(twice.file(), Set.of(Mending.TIME, Mending.WARN_OF_MIRRORS));
        assertThat(mended.frames()).isEqualTo(twice.frames);
        assertThat(List.of(mended.notes().count(Reason.WRAPPED), mended.notes().count(Reason.REPEATED)))
            .containsExactly(2L, 1L);
    }

    @Test
    void oneConnectionInTwoVirtualNetworksIsTwo() throws IOException {
        Recording first = Recording.download().map(frame -> frame.changed(Wrap.VXLAN.wrap));
        Recording second = Recording.download("192.0.2.1", true, 900_000_000)
            .map(frame -> frame.changed(bytes -> udp(4789, "08000000 00000200", bytes)));
        Map<String, Long> byTags = first.with(second).mend().frames().stream().collect(Collectors.groupingBy(
            frame -> frame.hex().substring(24, 2 * new Headers().parse(frame.bytes()).networkOffset()),
            Collectors.counting()));
        assertThat(byTags.values()).containsExactly((long) first.frames.size(), (long) second.frames.size());
        assertThat(first.with(second).mend().notes().count(Reason.OTHER_NETWORK)).isEqualTo(second.frames.size());
    }

    @Test
    void damagedAndCutTunnelsNeverCrashAndEveryFrameIsAccountedFor() throws IOException {
        Random random = new Random(Long.getLong("oko.seed", 1));
        Recording damaged = new Recording();
        for (int round = 0; round < 20_000; round++) {
            byte[] frame = Wrap.values()[round % Wrap.values().length].wrap.apply(segment("192.0.2.1", 40_010));
            for (int changes = random.nextInt(4); changes > 0; changes--) {
                frame[12 + random.nextInt(frame.length - 12)] = (byte) random.nextInt();
            }
            damaged.add(random.nextLong(Recording.START),
                random.nextBoolean() ? frame : Arrays.copyOf(frame, random.nextInt(frame.length)));
        }
        Recording.Mended mended = damaged.mend();
        assertThat(mended.frames().size() + mended.notes().skipped()).isEqualTo(damaged.frames.size());
        assertThat(mended.frames()).isSortedAccordingTo(Comparator.comparingLong(Recording.Stamped::time));
    }
}
