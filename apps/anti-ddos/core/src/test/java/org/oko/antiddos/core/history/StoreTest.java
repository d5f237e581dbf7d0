package org.oko.antiddos.core.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.antiddos.core.detect.Baseline;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.p0f.Signature;

class StoreTest {
    @TempDir
    Path folder;

    private static Attack attack(int number) {
        return new Attack("a" + number, "web", List.of(), Kind.SYN, number, number, number, 0, List.of(), List.of(),
            List.of());
    }

    @Test
    void theNewestThousandAttacksAndTheBaselinesAreThereAfterReopening() throws IOException {
        var snapshot = new Baseline.Snapshot(90, 12.5,
            List.of(new Baseline.Sender("4:52+12:0:1400:mss*10,7:mss,sok,ts,nop,ws:df,id+:0", 14_600, 300)));
        try (Store store = Store.open(folder)) {
            for (int number = 1; number <= Store.MAX_ATTACKS + 1; number++) {
                store.saveCapture("a" + number, new byte[] {1});
                store.save(attack(number));
            }
            store.save("web", Baseline.restore(snapshot));
        }
        try (Store store = Store.open(folder)) {
            assertThat(store.attacks(AttackQuery.ALL)).hasSize(Store.MAX_ATTACKS).contains(attack(2));
            assertThat(store.capture("a1")).isEmpty();
            assertThat(store.capture("a2")).isPresent();
            assertThat(store.baseline("web").snapshot()).isEqualTo(snapshot);
            assertThat(store.baseline("web").shareOf(Signature.parse("4:64:0:*:14600,*:mss,sok,ts,nop,ws:df,id+:0")))
                .isOne();
        }
    }

    @Test
    void aDamagedFileIsKeptAsideAndTheStoreStartsAfresh() throws IOException {
        Files.writeString(folder.resolve("history.mv.db"), "not a database".repeat(1000));
        try (Store store = Store.open(folder)) {
            assertThat(store.attacks(AttackQuery.ALL)).isEmpty();
        }
        assertThat(folder).isDirectoryContaining("glob:**.damaged-*");
    }

    /** The text is what release 1.0 stores. It must stay readable. */
    @Test
    void anAttackStoredByTheFirstReleaseIsRead() {
        Attack attack = Json.read("""
            {"id":"web-syn-20260101-000000.350","service":"web","prefixes":["192.0.2.0/24"],"kind":"SYN","start":300,
             "detected":350,"end":3500,"peakRate":5000,"victims":["192.0.2.10"],"switches":["openflow:1"],
             "mitigations":[{"installed":360,"dropped":14700,"lastActive":3500,"withdrawn":true,
              "mitigation":{"service":"web","attack":"web-syn-20260101-000000.350","decision":"ENFORCED","created":350,
               "expires":0,"patience":1,"revision":350,"remedy":{"kind":"SYN","signature":"4:64:0:0:512,0:::0",
                "os":null,"rateLimit":0,"collateral":0.0,"reason":"it would hit 0.00% of normal SYNs"}}}]}
            """, Attack.class);
        assertThat(attack.dropped()).isEqualTo(14_700);
        Mitigation mitigation = attack.mitigations().getFirst().mitigation();
        assertThat(mitigation.enforced()).isTrue();
        assertThat(mitigation.remedy().signature()).isEqualTo("4:64:0:0:512,0:::0");
    }
}
