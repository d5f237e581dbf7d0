package org.oko.antiddos.core.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.antiddos.core.detect.Baseline;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.app.Json;
import org.oko.p0f.Signature;

class AttackStoreTest {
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
        try (AttackStore store = AttackStore.open(folder, Runnable::run)) {
            for (int number = 1; number <= AttackStore.MAX_ATTACKS + 1; number++) {
                store.saveCapture("a" + number, new byte[] {1});
                store.save(attack(number));
            }
            store.save("web", Baseline.restore(snapshot));
        }
        try (AttackStore store = AttackStore.open(folder, Runnable::run)) {
            assertThat(store.attacks(AttackQuery.ALL)).hasSize(AttackStore.MAX_ATTACKS).contains(attack(2));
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
        try (AttackStore store = AttackStore.open(folder, Runnable::run)) {
            assertThat(store.attacks(AttackQuery.ALL)).isEmpty();
        }
        assertThat(folder).isDirectoryContaining("glob:**.damaged-*");
    }

    @Test
    void anAttackThatGoesOnIsStoredOnceHoweverOftenItIsSaved() {
        Attack last = attack(1);
        for (int restart = 0; restart < 2; restart++) {
            try (AttackStore store = AttackStore.open(folder, Runnable::run)) {
                for (int rate = 1; rate <= 5; rate++) {
                    last = new Attack("a1", "web", List.of("192.0.2.0/24"), Kind.SYN, 1, 2, 0, 10 * restart + rate,
                        List.of(), List.of(), List.of());
                    store.save(last);
                    store.saveCapture("a1", new byte[10 * restart + rate]);
                }
            }
        }
        try (AttackStore store = AttackStore.open(folder, Runnable::run)) {
            assertThat(store.attacks(new AttackQuery(null, "192.0.2.7", 5000, 6000))).containsExactly(last);
            assertThat(store.attacks(new AttackQuery(null, "192.0.3.7", 5000, 6000))).isEmpty();
            assertThat(store.capture("a1").orElseThrow()).hasSize(15);
        }
    }

    /** Release 1.0's own store wrote the file, with these values. */
    @Test
    void theFileOfTheFirstReleaseOpensWhole() throws IOException {
        try (InputStream released = new GZIPInputStream(getClass().getResourceAsStream("/history-1.0.mv.db.gz"))) {
            Files.copy(released, folder.resolve("history.mv.db"));
        }
        for (int start = 0; start < 2; start++) {
            try (AttackStore store = AttackStore.open(folder, Runnable::run)) {
                assertThat(store.attacks(AttackQuery.ALL)).containsExactlyInAnyOrder(attack(1), attack(2), attack(3));
                assertThat(store.capture("a2").orElseThrow()).containsExactly(2, 0, -1);
                assertThat(store.baseline("web").snapshot()).isEqualTo(new Baseline.Snapshot(90, 12.5, List.of()));
            }
        }
        assertThat(folder.resolve("history.mv.db")).doesNotExist();
    }

    /** The text is what release 1.0 stores. It must stay readable. */
    @Test
    void anAttackStoredByTheFirstReleaseIsRead() {
        Attack attack = Json.FIELDS.read("""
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
