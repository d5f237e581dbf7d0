package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.systemtests.Form.LONG;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;
import org.oko.lab.firewall.SamplePolicy;
import org.oko.lab.firewall.SamplePolicy.Entry;
import org.oko.packet.Headers;
import org.oko.vswitch.EmbeddedSwitch;

/** A policy of the size in the Oko paper: 500 rules over 170 prefixes. */
class PolicyReplacementTest extends FirewallTestBase {
    private static final int REPLACEMENTS = LONG ? 40 : 2;
    private static final SamplePolicy FIRST = SamplePolicy.of(500);
    /** Every rule has another place, and every other rule the opposite action. */
    private static final SamplePolicy SECOND = new SamplePolicy(FIRST.entries().reversed().stream()
        .map(entry -> entry.number() % 2 == 0 ? entry.flipped() : entry).toList());

    @Test
    void everyPacketMeetsTheOldPolicyOrTheNewAndNoneTheOldAfterTheNew() {
        assertThat(FIRST.entries().stream().flatMap(entry -> List.of(entry.source(), entry.destination()).stream())
            .distinct()).hasSize(170);
        try (EmbeddedSwitch device = EmbeddedSwitch.builder(610_000).controller(controller.okoPort()).start()) {
            install(device, FIRST);
            for (int round = 0; round < REPLACEMENTS; round++) {
                boolean fromFirst = round % 2 == 0;
                int port = 2000 + round;
                IntPredicate before = rule -> FIRST.entries().get(rule).accepts() ^ (!fromFirst && rule % 2 == 0);
                for (Entry entry : FIRST.entries()) {
                    entry.handshake(port).forEach(frame ->
                        assertThat(device.forwards(1, frame)).isEqualTo(before.test(entry.number())));
                }
                CompletableFuture<Void> change =
                    CompletableFuture.runAsync(() -> install(device, fromFirst ? SECOND : FIRST));
                Traffic traffic = new Traffic(device, before, port);
                while (!change.isDone()) {
                    traffic.sweep();
                }
                change.join();
                traffic.sweep();
                assertThat(traffic.changed).isTrue();
            }
        }
    }

    @Test
    void changingOneRuleSendsOnlyTheDifference() throws IOException {
        try (CountingProxy proxy = new CountingProxy(controller.okoPort());
                EmbeddedSwitch device = EmbeddedSwitch.builder(610_001).controller(proxy.address()).start()) {
            long whole = proxy.bytesSentDuring(() -> install(device, FIRST));
            List<Entry> entries = new ArrayList<>(FIRST.entries());
            entries.set(250, entries.get(250).flipped());
            long changed = proxy.bytesSentDuring(() -> install(device, new SamplePolicy(entries)));
            entries.addFirst(new Entry(500, true));
            long inserted = proxy.bytesSentDuring(() -> install(device, new SamplePolicy(entries)));
            System.out.println("Bytes sent: whole " + whole + ", changed " + changed + ", inserted " + inserted);
            assertThat(List.of(changed, inserted)).allSatisfy(bytes -> assertThat(bytes).isLessThan(whole / 25));
            assertThat(device.forwards(1, entries.getFirst().handshake(4000).getFirst())).isTrue();
            assertThat(device.forwards(1, entries.get(251).handshake(4000).getFirst())).isFalse();
        }
    }

    private void install(EmbeddedSwitch device, SamplePolicy policy) {
        commit(device.id(), policy.json("test", device.id()), "enforcing");
    }

    /** For each rule: a SYN, and a packet each way on the connection that was opened, or refused, before. */
    private static final class Traffic {
        private final EmbeddedSwitch device;
        private final IntPredicate before;
        private final int port;
        private boolean changed;

        Traffic(EmbeddedSwitch device, IntPredicate before, int port) {
            this.device = device;
            this.before = before;
            this.port = port;
        }

        void sweep() {
            for (Entry entry : FIRST.entries()) {
                boolean old = before.test(entry.number());
                boolean next = old ^ entry.number() % 2 == 0;
                check(entry, entry.segment(1000, true).flags(Headers.SYN).build(), old, next);
                check(entry, entry.ack(port, false), old, old && next);
                check(entry, entry.ack(port, true), old, old && next);
            }
        }

        private void check(Entry entry, byte[] frame, boolean old, boolean next) {
            boolean passed = device.forwards(1, frame);
            changed |= passed != old;
            if (passed != (changed ? next : old)) {
                throw new AssertionError("A packet of " + entry + (passed ? " passed" : " was dropped"));
            }
        }
    }
}
