package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.firewall.core.Wire.INSIDE;
import static org.oko.firewall.core.Wire.OUTSIDE;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.firewall.core.state.Alarms;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.EarlyFragments;

class FragmentsTest {
    private static final int TABLE = 32_768;
    private static final int FLOOD = (Boolean.getBoolean("oko.long") ? 10 : 2) * TABLE;
    private static final int ALLOWED = 54;
    private static final int DENIED = 53;
    private static final String LATER = "allow later-fragment";
    private static final String LOST = "deny fragment";

    private long now = 1_700_000_000_000_000_000L;
    private long sent;
    private final List<String> verdicts = new ArrayList<>();
    private final OfflineFirewall firewall = new OfflineFirewall(Policies.policy("'default-action': 'accept'",
        Policies.drop("no-dns", "'udp': {'destination-port': {'port': 53}}")), () -> now);
    private final Replay replay = new Replay(firewall, () -> now, (verdict, number) -> {
        assertThat(number).isEqualTo(verdicts.size());
        verdicts.add((verdict.allowed() ? "allow " : "deny ") + verdict.reason());
    });
    private final Alarms alarms = new Alarms();

    private static PacketBuilder first(String source, int id, int port) {
        return PacketBuilder.udp(source, 4000, OUTSIDE, port).id(id).fragment(0, true).payload(24);
    }

    /** The fragments after the first have 32 bytes each, and are numbered from 1. */
    private static PacketBuilder later(String source, int id, int place, boolean more) {
        return PacketBuilder.udp(source, 0, OUTSIDE, 0).id(id).fragment(32 * place, more).payload(32);
    }

    private void send(PacketBuilder... packets) {
        for (PacketBuilder packet : packets) {
            byte[] frame = packet.build();
            replay.judge(sent++, 1, frame, 0, frame.length);
        }
    }

    private List<String> alarms() {
        return alarms.observe(Instant.EPOCH.plusNanos(now), firewall.zones().getFirst().tally().join()).stream()
            .map(Alarms.Alarm::type).toList();
    }

    @Test
    void aBusyFlowLosesNoDatagramAndRaisesNoAlarm() {
        alarms();
        for (int id = 0; id < 40_000; id++) {
            now += 10_000;
            send(first(INSIDE, id, ALLOWED), later(INSIDE, id, 1, false));
        }
        assertThat(verdicts).hasSize(80_000).noneMatch(verdict -> verdict.startsWith("deny"));
        assertThat(alarms()).isEmpty();
    }

    @Test
    void aFloodRaisesTheAlarmAndKeepsNoHonestDatagramOut() {
        alarms();
        List<Long> honest = new ArrayList<>();
        for (int round = 0; round < FLOOD / 256; round++) {
            List<PacketBuilder> pair = List.of(first(INSIDE, round, ALLOWED), later(INSIDE, round, 1, false));
            for (PacketBuilder fragment : round % 2 == 0 ? pair : pair.reversed()) {
                honest.add(sent);
                send(fragment);
                for (int spoofed = 0; spoofed < 128; spoofed++) {
                    now += 10_000;
                    String source = "172.16." + round % 256 + "." + spoofed;
                    int id = (int) (sent >> 7);
                    send(first(source, id, spoofed % 2 == 0 ? ALLOWED : DENIED));
                    if (spoofed % 8 == 0) {
                        send(later("192.168.0." + spoofed, id, 1, false));
                    }
                }
            }
        }
        replay.finish();
        assertThat(honest).allMatch(number -> verdicts.get(number.intValue()).startsWith("allow"));
        assertThat(alarms()).contains("fragment-flood");
    }

    @Test
    void fragmentsThatComeEarlyShareTheVerdictOfTheirFirst() {
        send(later(INSIDE, 1, 2, false), later(INSIDE, 2, 1, false), later(INSIDE, 1, 1, true));
        assertThat(verdicts).isEmpty();
        send(first(INSIDE, 2, DENIED), first(INSIDE, 1, ALLOWED));
        assertThat(verdicts).containsExactly(LATER, LOST, LATER, "deny rule no-dns", "allow default-action");
    }

    @Test
    void anEarlyFragmentCannotRewriteTheHeaderThatIsJudgedAfterIt() {
        send(later(INSIDE, 1, 1, false).fragment(8, false), first(INSIDE, 1, ALLOWED));
        assertThat(verdicts.getFirst()).isEqualTo(LOST);
    }

    @Test
    void aDeniedDatagramCannotUseTheIdOfOneThatPassed() {
        send(first(INSIDE, 1, ALLOWED), later(INSIDE, 1, 1, false), first(INSIDE, 2, ALLOWED));
        send(later(INSIDE, 1, 1, false), first(INSIDE, 1, DENIED), first(INSIDE, 2, DENIED),
            later(INSIDE, 2, 1, false));
        assertThat(verdicts.subList(3, 7)).containsExactly(LOST, "deny rule no-dns", "deny rule no-dns", LOST);
    }

    @Test
    void aDatagramMayCrossTheSwitchTwice() {
        send(first(INSIDE, 1, ALLOWED), first(INSIDE, 1, ALLOWED), later(INSIDE, 1, 1, false),
            later(INSIDE, 1, 1, false));
        assertThat(verdicts).endsWith(LATER, LATER);
    }

    @Test
    void aFragmentWaitsTwoSecondsAndOnlySoManyWait() {
        send(later(INSIDE, 0, 1, false));
        now += EarlyFragments.WAIT_NANOS + 1;
        send(first(INSIDE, 0, ALLOWED));
        assertThat(verdicts.getFirst()).isEqualTo(LOST);

        IntStream.rangeClosed(1, EarlyFragments.MAX_FRAMES + 1).forEach(id -> send(later(INSIDE, id, 1, false)));
        send(first(INSIDE, 1, ALLOWED), first(INSIDE, 2, ALLOWED));
        assertThat(verdicts.subList(2, 4)).containsExactly(LOST, LATER);
    }
}
