package org.oko.antiddos.odl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Flood;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.app.stage.Progress;
import org.oko.plugin.testkit.TestEvents;

class AttackEventsTest {
    private static final Attack HERE = udp("here", "openflow:1", 1000);

    private final TestEvents events = new TestEvents();
    private final AttackEvents attacks = new AttackEvents(events);

    @BeforeEach
    void declare() {
        Stream.of(AttackEvents.kinds()).forEach(events::declare);
    }

    private static Attack udp(String id, String device, long rate) {
        return new Attack(id, "web", List.of(), Kind.UDP, 1, 1, 0, rate, List.of("192.0.2.1"), List.of(device),
            List.of());
    }

    private static Status watching(String device, Attack... going) {
        return new Status(List.of(), List.of(new Status.OfSwitch(device, Progress.ACTIVE, null, Settings.Method.AUTO,
            List.of(), false)), List.of(), List.of(going));
    }

    @Test
    void aFloodOverTwoNodesIsOneAlarmWithTheRateOfBoth() {
        attacks.review(List.of(new Flood(HERE, "192.0.2.1", 100)),
            watching("openflow:1", HERE, udp("there", "openflow:2", 500)), 0);
        assertThat(events.raised()).singleElement().satisfies(alarm -> {
            assertThat(alarm.subject()).isEqualTo(Map.of("service", "web", "vector", "udp"));
            assertThat(alarm.figures()).containsEntry("packets-per-second", 1500L)
                .containsEntry("bits-per-second", 1_200_000L);
            assertThat(alarm.details()).containsEntry("switches", "openflow:1 openflow:2");
        });
        attacks.review(List.of(), Status.EMPTY, 1);
        assertThat(events.cleared).hasSize(1);
    }

    @Test
    void whatWasNotMeasuredIsLeftOut() {
        attacks.review(List.of(new Flood(HERE, null, 0)), Status.EMPTY, 0);
        assertThat(events.raised().getFirst().allFields()).doesNotContainKeys("victim", "bits-per-second");
    }

    @Test
    void afterARestartAnAttackIsOverOnlyOnceItsSwitchHasBeenWatchedAndShowsNone() {
        attacks.review(List.of(new Flood(HERE, null, 0)), Status.EMPTY, 0);
        events.release(alarm -> true);
        AttackEvents restarted = new AttackEvents(events);
        long wait = AttackEvents.REDISCOVERY_MS;
        List<Status> looks = List.of(watching("openflow:2"), watching("openflow:2"), watching("openflow:1", HERE),
            watching("openflow:1", HERE), watching("openflow:1"));
        for (int look = 0; look < looks.size(); look++) {
            restarted.review(List.of(), looks.get(look), look * wait);
        }
        assertThat(events.cleared).isEmpty();
        restarted.review(List.of(), watching("openflow:1"), looks.size() * wait);
        assertThat(events.cleared).hasSize(1);
    }
}
