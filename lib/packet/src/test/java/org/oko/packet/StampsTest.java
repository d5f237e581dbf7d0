package org.oko.packet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.packet.mend.CaptureNotes;
import org.oko.packet.mend.Mending;
import org.oko.packet.mend.Reason;

class StampsTest {
    private final Recording sent = Recording.download();

    private Recording shifted(int from, int to, long nanos) {
        return Recording.of(IntStream.range(0, sent.frames.size())
            .mapToObj(at -> sent.frames.get(at).after(at >= from && at < to ? nanos : 0)));
    }

    /** In the order in which they were sent, and no further from their times than that. */
    private void assertRestored(List<Recording.Stamped> frames, long tolerance) {
        assertThat(frames).isSortedAccordingTo(Comparator.comparingLong(Recording.Stamped::time))
            .zipSatisfy(sent.frames, (mended, original) -> {
                assertThat(mended.hex()).isEqualTo(original.hex());
                assertThat(mended.time()).isCloseTo(original.time(), within(tolerance));
            });
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 30, 100, 100_000})
    void directionsThatWereWrittenInBatchesAreSorted(long millis) throws IOException {
        Recording.Mended mended = Recording.of(sent.frames.stream().sorted(Comparator
            .<Recording.Stamped>comparingLong(frame -> frame.time() / (millis * Recording.MILLI))
            .thenComparing(Recording.Stamped::isFromServer))).mend();
        assertThat(mended.frames()).isEqualTo(sent.frames);
        assertThat(mended.notes().notes()).extracting(CaptureNotes.Note::reason).containsExactly(Reason.OUT_OF_ORDER);
    }

    @Test
    void filesThatWereJoinedInTheWrongOrderAreSorted() throws IOException {
        assertThat(Recording.of(Stream.concat(sent.frames.stream().skip(90), sent.frames.stream().limit(90))).mend()
            .frames()).isEqualTo(sent.frames);
    }

    @ParameterizedTest
    @ValueSource(longs = {50, 1000, 7_200_000})
    void whereverTheClockStepsBackTheFilesOrderHolds(long millis) throws IOException {
        for (int from = 1; from < sent.frames.size() - 1; from += 7) {
            Recording.Mended mended = shifted(from, Integer.MAX_VALUE, -millis * Recording.MILLI).mend();
            assertRestored(mended.frames(), 20 * Recording.MILLI);
            assertThat(mended.notes().count(Reason.CLOCK_STEP)).isEqualTo(sent.frames.size() - from);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {-Recording.START, Recording.START})
    void oneStrayStampMovesNoOtherFrame(long error) throws IOException {
        Recording.Mended mended = shifted(40, 41, error).mend();
        assertRestored(mended.frames(), Recording.MILLI);
        assertThat(mended.notes().count(Reason.FAR_STAMP)).isEqualTo(1);
    }

    @Test
    void stampsNearTheEndOfSixtyFourBitsKeepTheirDistances() throws IOException {
        ByteBuffer file = ByteBuffer.allocate(1 << 16).put(HexFormat.of().parseHex("0a0d0d0a0000001c1a2b3c4d00010000"
            + "ffffffffffffffff0000001c" + "000000010000001c000100000000000000090001090000000000001c"));
        for (Recording.Stamped frame : sent.frames) {
            byte[] padded = Arrays.copyOf(frame.bytes(), frame.bytes().length + 3 & ~3);
            file.putInt(6).putInt(32 + padded.length).putInt(0).putLong(frame.time() - Recording.START - (1L << 39))
                .putInt(frame.bytes().length).putInt(frame.bytes().length).put(padded).putInt(32 + padded.length);
        }
        List<Recording.Stamped> frames = Recording.mend(Arrays.copyOf(file.array(), file.position()), Recording.ALL)
            .frames();
        assertThat(frames.getFirst().time()).isPositive();
        assertRestored(frames.stream().map(frame -> frame.after(Recording.START - frames.getFirst().time())).toList(),
            0);
    }

    @Test
    void disorderIsSortedAcrossTheEdgesOfWhatIsHeldBack() throws IOException {
        Recording many = new Recording();
        for (int packet = 0; packet < 70_000; packet++) {
            many.add(1000L * packet, PacketBuilder.udp("192.0.2.1", 80 + packet % 2, "192.0.2.2", 9).id(packet)
                .build());
        }
        Recording batched = Recording.of(IntStream.range(0, many.frames.size()).boxed()
            .sorted(Comparator.comparingInt(at -> at / 15_000 * 2 + at % 2)).map(many.frames::get));
        assertThat(Recording.mend(batched.file(), Set.of(Mending.TIME)).frames()).isEqualTo(many.frames);
    }
}
