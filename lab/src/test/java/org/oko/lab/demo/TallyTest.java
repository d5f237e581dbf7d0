package org.oko.lab.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;

class TallyTest {
    @Test
    void aFrameThatArrivesPaddedWasNotDropped(@TempDir Path folder) throws IOException {
        var crossing = new Traffic.Crossing(folder.resolve("sent.pcap"), folder.resolve("received.pcap"));
        try (PcapWriter sent = PcapWriter.create(crossing.sent());
                PcapWriter received = PcapWriter.create(crossing.received())) {
            for (int number = 0; number < 5; number++) {
                byte[] frame = Arrays.copyOf(PacketBuilder.tcp("10.0.0.1", number, "10.0.0.2", 80).build(), 54);
                sent.write(number * 1_000_000L, frame);
                if (number < 3) {
                    received.write(number * 1_000_000L, Arrays.copyOf(frame, 60));
                }
            }
        }
        assertThat(Tally.of(crossing, frame -> true)).isEqualTo(new Tally(5, 2, OptionalDouble.of(3)));
    }
}
