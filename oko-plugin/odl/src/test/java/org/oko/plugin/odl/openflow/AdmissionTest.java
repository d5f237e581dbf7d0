package org.oko.plugin.odl.openflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AdmissionTest {
    private static final Duration LIMIT = Duration.ofSeconds(25);

    private final Set<Long> reading = ConcurrentHashMap.newKeySet();
    private final Set<Long> owned = ConcurrentHashMap.newKeySet();
    private final Set<Long> gone = ConcurrentHashMap.newKeySet();
    private final Admission admission = new Admission(owned::contains);

    @Test
    void aPlaceIsFreedByAnOwnerOrADisconnect() {
        LongStream.range(0, Admission.AT_ONCE).forEach(id -> arrive(id, true));
        await().atMost(LIMIT).until(() -> reading.size() == Admission.AT_ONCE);
        LongStream.range(100, 103).forEach(id -> arrive(id, true));

        owned.add(0L);
        gone.add(1L);

        await().atMost(LIMIT).until(() -> reading.size() >= Admission.AT_ONCE + 2);
        assertThat(reading).hasSize(Admission.AT_ONCE + 2);
    }

    @Test
    void connectionsThatSayNothingDoNotKeepASwitchOut() {
        LongStream.range(0, Admission.AT_ONCE).forEach(id -> arrive(id, false));
        await().atMost(LIMIT).until(() -> reading.size() == Admission.AT_ONCE);

        arrive(100, true);

        await().atMost(LIMIT).until(() -> reading.contains(100L));
    }

    private void arrive(long id, boolean speaks) {
        admission.admit(new Admission.Arrival() {
            @Override
            public void setReading(boolean on) {
                if (on) {
                    reading.add(id);
                }
            }

            @Override
            public boolean isAlive() {
                return !gone.contains(id);
            }

            @Override
            public OptionalLong datapathId() {
                return speaks ? OptionalLong.of(id) : OptionalLong.empty();
            }
        });
    }
}
