package org.oko.firewall.core.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.app.Page;
import org.oko.app.Paging;
import org.oko.app.history.Period;
import org.oko.app.history.Retention;
import org.oko.firewall.core.history.DenialLog.Denial;
import org.oko.firewall.core.history.DenialLog.Query;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.state.FlowFilter;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

class HistoryTest {
    private static final Query ALL = new Query(null, FlowFilter.ALL, Period.ALWAYS);

    @Test
    void theDenialLogFindsItsNewestByAddressAndTimeAcrossARestart(@TempDir Path folder) {
        try (DenialLog log = new DenialLog(folder, DenialLog.RETENTION)) {
            log.add(IntStream.range(0, 150).mapToObj(HistoryTest::denial).toList());
        }
        try (DenialLog log = new DenialLog(folder, DenialLog.RETENTION)) {
            log.add(IntStream.range(150, 256).mapToObj(HistoryTest::denial).toList());
            assertThat(log.search(ALL, new Paging(0, 2))).isEqualTo(new Page<>(256, List.of(denial(255), denial(254))));
            FlowFilter around128 = new FlowFilter(null, IpPrefix.parse("10.0.0.0/24"), null, null, 22, 6, null);
            assertThat(log.search(new Query("openflow:1", around128, new Period(127_000, 128_000)), Paging.ALL).rows())
                .containsExactly(denial(128), denial(127));
            FlowFilter few = new FlowFilter("default", IpPrefix.parse("10.0.0.128/30"), null, null, null, null, null);
            assertThat(log.search(new Query(null, few, Period.ALWAYS), Paging.ALL).total()).isEqualTo(4);
            assertThat(log.search(new Query("openflow:2", FlowFilter.ALL, Period.ALWAYS), Paging.ALL).total()).isZero();
        }
    }

    @Test
    void theOldestDenialsMakeRoomAndTheRestAreAtLeastAsManyAsReleaseOneKept(@TempDir Path folder) {
        int part = 32;
        try (DenialLog log = new DenialLog(folder,
                new Retention(Duration.ofDays(1), DenialLog.RETENTION.bytes() / part))) {
            log.add(IntStream.range(0, 150_000).mapToObj(HistoryTest::denial).toList());
            Page<Denial> kept = log.search(ALL, new Paging(0, 1));
            assertThat(kept.rows()).containsExactly(denial(149_999));
            assertThat(kept.total()).isBetween(500_000L / part, 149_999L);
        }
    }

    /** Release 1.0's own log wrote the file, with these denials. */
    @Test
    void theDatabaseOfTheFirstReleaseOpensWhole(@TempDir Path folder) throws IOException {
        try (InputStream released = new GZIPInputStream(getClass().getResourceAsStream("/denials-1.0.mv.db.gz"))) {
            Files.copy(released, folder.resolve("denials.mv.db"));
        }
        Denial ping = new Denial(Instant.ofEpochSecond(40), "openflow:2", "dmz",
            new Flow(58, IpAddress.parse("2001:db8::1"), IpAddress.parse("fd00::2"), 128, 0), "invalid", null, false);
        for (int start = 0; start < 2; start++) {
            try (DenialLog log = new DenialLog(folder, DenialLog.RETENTION)) {
                assertThat(log.search(ALL, Paging.ALL).rows()).containsExactly(ping, denial(2), denial(1), denial(0));
            }
        }
        assertThat(folder.resolve("denials.mv.db")).doesNotExist();
    }

    @Test
    void aDamagedDatabaseIsSetAsideAndLoggingGoesOn(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("denials.mv.db"), "not a database".repeat(1000));
        try (DenialLog log = new DenialLog(folder, DenialLog.RETENTION)) {
            log.add(List.of(denial(1)));
            assertThat(log.search(ALL, Paging.ALL).rows()).containsExactly(denial(1));
        }
        assertThat(folder).isDirectoryContaining("glob:**.damaged-*");
    }

    @Test
    void oldRevisionsMakeRoomButNeverTheOneThatATrialFallsBackTo() {
        Revisions revisions = Revisions.none("p").recording("first", "", Instant.EPOCH).onTrial(Instant.MAX, true);
        for (int edit = 0; edit < 30; edit++) {
            revisions = revisions.recording("edit " + edit, "", Instant.EPOCH).onTrial(Instant.MAX, true);
        }
        assertThat(revisions.list()).hasSize(Revisions.KEPT);
        assertThat(revisions.newest()).isEqualTo(31);
        assertThat(revisions.get(revisions.trial().fallBackTo()).text()).isEqualTo("first");
    }

    @Test
    void theSameDocumentMakesNoNewRevision() {
        Revisions revisions = Revisions.none("p").recording("same", "", Instant.EPOCH)
            .recording("same", "why", Instant.MAX).recording("same", "", Instant.MAX);
        assertThat(revisions.list()).map(one -> List.of(one.number(), one.time(), one.comment(), one.text()))
            .containsExactly(List.of(1L, Instant.EPOCH, "why", "same"));
    }

    private static Denial denial(int number) {
        return new Denial(Instant.ofEpochSecond(number), "openflow:1", "default",
            new Flow(6, IpAddress.v4(0x0a000000 + number), IpAddress.parse("192.0.2.1"), 4000, 22),
            "policy", "ssh", true);
    }
}
