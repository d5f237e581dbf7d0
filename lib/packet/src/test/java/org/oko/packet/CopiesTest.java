package org.oko.packet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.packet.mend.Reason;

class CopiesTest {
    /** With IP ids, with an id that is always 0, and with none. */
    static Stream<Recording> downloads() {
        return Stream.of(Recording.download(), Recording.download("192.0.2.1", false, 1000),
            Recording.download("2001:db8::1", false, 1000));
    }

    private static byte[] routed(byte[] frame) {
        frame[5]++;
        frame[Bytes.u16(frame, 12) == Headers.ETH_IPV4 ? 22 : 21]--;
        frame[new Headers().parse(frame).transportOffset() + 16]++;
        return frame;
    }

    private static Recording onVlan(Recording recording, int vlan) {
        return recording.map(frame -> frame.changed(bytes -> Recording.tagged(bytes, vlan)));
    }

    private static void assertMendedTo(Recording recorded, Recording sent) throws IOException {
        Recording.Mended mended = recorded.mend();
        assertThat(mended.frames()).isEqualTo(sent.frames);
        assertThat(mended.notes().count(Reason.COPY)).isEqualTo(recorded.frames.size() - sent.frames.size());
    }

    @ParameterizedTest
    @MethodSource("downloads")
    void duplicateAcksAndRetransmissionsAreNoCopies(Recording sent) throws IOException {
        assertMendedTo(sent, sent);
    }

    @ParameterizedTest
    @MethodSource("downloads")
    void exactCopiesGoAndWhatWasReallySentAgainStays(Recording sent) throws IOException {
        Recording copies = sent.map(frame -> frame.after(5000));
        assertMendedTo(sent.with(copies), sent);
        assertMendedTo(sent.with(copies).with(sent.map(frame -> frame.after(9000))), sent);
        assertMendedTo(sent.with(Recording.of(copies.frames.stream().skip(40).filter(Recording.Stamped::isFromServer)
            .limit(10))), sent);
        assertMendedTo(sent.with(Recording.of(copies.frames.stream().filter(Recording.Stamped::isFromServer))), sent);
    }

    @ParameterizedTest
    @MethodSource("downloads")
    void aRoutersCopiesGoEvenAfterALongQueue(Recording sent) throws IOException {
        for (long wait : List.of(5000L, 300 * Recording.MILLI)) {
            assertMendedTo(sent.with(sent.map(frame -> frame.changed(CopiesTest::routed).after(wait))), sent);
        }
    }

    @ParameterizedTest
    @MethodSource("downloads")
    void aBridgesCopiesGoThoughItTagsThem(Recording sent) throws IOException {
        assertMendedTo(sent.with(onVlan(sent, 10).map(frame -> frame.after(5000))), sent);
    }

    @Test
    void aRouterBetweenTwoVlansOfOneTrunkLeavesOneConnection() throws IOException {
        Recording sent = Recording.download();
        Recording in = sent.map(frame ->
            frame.changed(bytes -> Recording.tagged(bytes, frame.isFromServer() ? 20 : 10)));
        Recording out = sent.map(frame -> frame.after(5000)
            .changed(bytes -> Recording.tagged(routed(bytes), frame.isFromServer() ? 10 : 20)));
        assertMendedTo(in.with(out), onVlan(sent, 10));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTagOnOneDirectionIsGivenToBothOrNeither(boolean onServers) throws IOException {
        Recording sent = Recording.download();
        assertMendedTo(sent.map(frame -> frame.isFromServer() == onServers
            ? frame.changed(bytes -> Recording.tagged(bytes, 10)) : frame), onServers ? sent : onVlan(sent, 10));
    }

    @Test
    void connectionsThatReallyAreOnTwoVlansStayApart() throws IOException {
        Recording first = onVlan(Recording.download(), 10);
        Recording second = onVlan(Recording.download("192.0.2.1", true, 900_000_000), 20);
        Recording sameButLater = onVlan(Recording.download(), 30).map(frame -> frame.after(50 * Recording.MILLI));
        Recording all = first.with(second).with(sameButLater);
        assertMendedTo(all, all);
        Recording halves = Recording.of(first.frames.stream().filter(Recording.Stamped::isFromServer))
            .with(Recording.of(second.frames.stream().filter(frame -> !frame.isFromServer())));
        assertMendedTo(halves, halves);
    }

    @Test
    void aFloodOfEqualPacketsIsNotTakenForAMirror() throws IOException {
        Recording flood = new Recording();
        for (int packet = 0; packet < 1000; packet++) {
            flood.add(packet * 100_000L, PacketBuilder.udp("192.0.2.1", 53, "192.0.2.2", 53).payload(20).build());
        }
        assertThat(flood.mend().frames()).hasSizeGreaterThan(990);
    }
}
