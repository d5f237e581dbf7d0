package org.oko.plugin.web.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RoomTest {
    private final Room room = new Room(3, 2, 1 << 20);

    @Test
    void oneUserCannotTakeEveryPlaceAndLeavingGivesItBack() {
        Room.Stay first = room.enter("a").orElseThrow();
        assertThat(room.enter("a")).isPresent();
        assertThat(room.enter("a")).isEmpty();
        assertThat(room.enter("b")).isPresent();
        assertThat(room.enter("c")).isEmpty();

        first.close();

        assertThat(room.enter("c")).isPresent();
    }

    @Test
    void aFullRoomRefusesALargeBodyAndStillTakesASmallOne() throws IOException {
        try (Room.Stay large = room.enter("a").orElseThrow()) {
            assertThat(read(large, (1 << 20) + (64 << 10))).isPresent();
            try (Room.Stay small = room.enter("b").orElseThrow()) {
                assertThat(read(small, 64 << 10)).isPresent();
            }
            try (Room.Stay second = room.enter("b").orElseThrow()) {
                assertThat(read(second, 100 << 10)).isEmpty();
            }
        }
        assertThat(read(room.enter("b").orElseThrow(), 1 << 20)).isPresent();
    }

    private static Optional<byte[]> read(Room.Stay stay, int size) throws IOException {
        byte[] sent = new byte[size];
        new Random(size).nextBytes(sent);
        Optional<byte[]> body = stay.read(new ByteArrayInputStream(sent), 2 << 20);
        body.ifPresent(bytes -> assertThat(bytes).isEqualTo(sent));
        return body;
    }
}
