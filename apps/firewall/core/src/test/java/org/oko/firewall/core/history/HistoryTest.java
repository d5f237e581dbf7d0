package org.oko.firewall.core.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.firewall.core.history.DenialLog.Denial;
import org.oko.firewall.core.history.DenialLog.Query;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.state.FlowFilter;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

class HistoryTest {
    @Test
    void theDenialLogKeepsItsNewestAcrossARestartAndFindsThemByAddressAndTime(@TempDir Path folder) {
        try (DenialLog log = new DenialLog(folder, 200)) {
            log.add(IntStream.range(0, 150).mapToObj(HistoryTest::denial).toList());
        }
        try (DenialLog log = new DenialLog(folder, 200)) {
            log.add(IntStream.range(150, 256).mapToObj(HistoryTest::denial).toList());
            assertThat(log.search(new Query(null, FlowFilter.ALL, null, null), 2))
                .isEqualTo(new DenialLog.Found(200, List.of(denial(255), denial(254))));
            FlowFilter around128 = new FlowFilter(null, IpPrefix.parse("10.0.0.0/24"), null, null, 22, 6, null);
            assertThat(log.search(new Query("openflow:1", around128, denial(127).time(), denial(128).time()), 9)
                .newest()).containsExactly(denial(128), denial(127));
            FlowFilter few = new FlowFilter("default", IpPrefix.parse("10.0.0.128/30"), null, null, null, null, null);
            assertThat(log.search(new Query(null, few, null, null), 9).total()).isEqualTo(4);
            assertThat(log.search(new Query("' OR ''='", FlowFilter.ALL, null, null), 9).total()).isZero();
        }
    }

    @Test
    void oldRevisionsMakeRoomButNeverTheOneThatATrialFallsBackTo() {
        Revisions revisions = Revisions.none("p").recording("first", "", Instant.EPOCH).onTrial(Instant.MAX, true);
        for (int edit = 0; edit < 30; edit++) {
            revisions = revisions.recording("edit " + edit, "", Instant.EPOCH).onTrial(Instant.MAX, true);
        }
        assertThat(revisions.list()).hasSize(Revisions.KEPT);
        assertThat(revisions.newest()).isEqualTo(31);
        assertThat(revisions.get(revisions.trial().fallBackTo()).document()).isEqualTo("first");
    }

    @Test
    void theSameDocumentMakesNoNewRevision() {
        Revisions revisions = Revisions.none("p").recording("same", "", Instant.EPOCH)
            .recording("same", "why", Instant.MAX).recording("same", "", Instant.MAX);
        assertThat(revisions.list()).containsExactly(new Revisions.Revision(1, Instant.EPOCH, "why", "same"));
    }

    private static Denial denial(int number) {
        return new Denial(Instant.ofEpochSecond(number), "openflow:1", "default",
            new Flow(6, IpAddress.v4(0x0a000000 + number), IpAddress.parse("192.0.2.1"), 4000, 22),
            "policy", "ssh", true);
    }
}
