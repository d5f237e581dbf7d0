package org.oko.antiddos.core.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;

/** What the engine makes of the times when it could not see, and of floods that it counts in two ways. */
class OutageTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Service WEB = Service.of("web", "192.0.2.0/24").with(new Thresholds(200, 200, 4, 500, 0))
        .with(new Response(Response.Mode.AUTOMATIC, MINUTE, true, Duration.ofSeconds(2), 0));

    private final World world = new World(WEB);

    private Status.OfService web() {
        return world.engine().status().services().getFirst();
    }

    private Traffic udp() {
        return world.send(1000, random -> PacketBuilder.udp("100.64.0.1", 53, "192.0.2.10", 999).build());
    }

    private void assertNothingEnded() {
        assertThat(world.events(Event.Type.MITIGATION_WITHDRAWN)).isEmpty();
        assertThat(world.attacks()).isNotEmpty().allMatch(attack -> attack.end() == 0);
    }

    @Test
    void onlyAnAnswerToAProtectedHostsOwnSynPassesAnAckDrop() {
        world.engine().operator().add("web", Kind.ACK, null, 0, MINUTE);
        world.run(0.1);
        SimulatedSwitch device = world.device();
        for (String source : List.of("203.0.113.5", "192.0.2.99")) {
            PacketBuilder answer = PacketBuilder.tcp(source, 443, "192.0.2.10", 5000).seq(7).ack(101);
            assertThat(device.passes(answer.flags(Headers.SYN | Headers.ACK).build())).isFalse();
            assertThat(device.passes(answer.flags(Headers.ACK).build())).isFalse();
            device.passes(PacketBuilder.tcp("192.0.2.10", 5000, source, 443).flags(Headers.SYN).seq(100).build());
            assertThat(device.passes(answer.flags(Headers.SYN | Headers.ACK).build())).isTrue();
            assertThat(device.passes(answer.flags(Headers.ACK).build())).isTrue();
        }
        device.passes(PacketBuilder.tcp("192.0.2.10", 5001, "203.0.113.6", 81).flags(Headers.SYN).build());
        assertThat(device.passes(PacketBuilder.tcp("203.0.113.6", 81, "192.0.2.10", 5001)
            .flags(Headers.RST | Headers.ACK).build())).isTrue();
    }

    @Test
    void aBypassEndsNoAttackAndLosesNoDecisionThoughAnotherSwitchIsCalm() {
        world.addSwitch(world.engine(), "calm");
        world.addSwitch(world.addMember(), "elsewhere");
        List<Traffic> floods = List.of(world.send(1000, Senders::fixed), udp());
        world.run(2);
        String id = world.mitigations().getFirst().mitigation().id();
        world.engine().operator().withdraw(id);
        world.device().bypass(true);
        world.run(20);
        assertThat(web().unwatched()).isTrue();
        assertThat(web().condition()).isEqualTo(Status.Condition.UNDER_ATTACK);
        world.device().bypass(false);
        world.run(3);
        assertNothingEnded();
        assertThat(web().synRate()).isBetween(850L, 1150L);
        assertThat(world.mitigations().getFirst().state()).isEqualTo(MitigationReport.State.REJECTED);
        floods.forEach(Traffic::stop);
        world.run(5);
        assertThat(world.attacks()).allMatch(attack -> attack.end() > 0);
    }

    @Test
    void aMitigationIsActiveOnlyWhileASwitchInItsFloodsWayAppliesIt() {
        world.send(1000, Senders::fixed);
        world.run(2);
        world.addSwitch(world.engine(), "calm");
        world.run(1);
        assertThat(stateNow()).isEqualTo(MitigationReport.State.ACTIVE);
        world.device().bypass(true);
        assertThat(stateNow()).isEqualTo(MitigationReport.State.BYPASSED);
        assertThat(world.engine().status().switches()).extracting(Status.OfSwitch::state)
            .containsExactlyInAnyOrder("bypassed", "active");
        world.device().bypass(false);
        List.of("one", "calm").forEach(world.engine()::detach);
        assertThat(stateNow()).isEqualTo(MitigationReport.State.UNCONFIRMED);
        world.device().delayDeclarations(3000);
        world.engine().attach(world.device());
        world.run(1);
        assertThat(stateNow()).isEqualTo(MitigationReport.State.UNCONFIRMED);
        world.run(10);
        assertThat(stateNow()).isEqualTo(MitigationReport.State.ACTIVE);
    }

    private MitigationReport.State stateNow() {
        Status status = world.engine().status();
        return status.stateOf(status.mitigations().getFirst());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRestartDoesNotSplitAnAttack(boolean ofSwitch) {
        world.send(1000, Senders::fixed);
        udp();
        world.run(3);
        List<String> before = world.attacks().stream().map(Attack::id).toList();
        world.device().delayDeclarations(6000);
        world.device().reboot();
        if (ofSwitch) {
            world.addSwitch(world.engine(), "calm");
            world.engine().detach("one");
            world.run(10);
            world.engine().attach(world.device());
        } else {
            world.stopController();
            world.startController();
        }
        world.run(10);
        assertNothingEnded();
        assertThat(world.attacks()).extracting(Attack::id).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void aSwitchThatNeverReturnsHoldsAMitigationForFiveMinutes() {
        world.addSwitch(world.engine(), "calm");
        Traffic flood = world.send(1000, Senders::fixed);
        world.run(1);
        flood.stop();
        world.engine().detach("one");
        world.run(295);
        assertNothingEnded();
        world.run(10);
        assertThat(world.mitigations()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"AUTOMATIC, 5", "AUTOMATIC, 30", "MONITOR, 5", "MONITOR, 30"})
    void aPauseOfTheControllerIsNeitherAPeakNorAnEnd(Response.Mode mode, int seconds) {
        world.configure(WEB.with(WEB.response().withMode(mode)));
        world.send(300, Senders::fixed);
        world.run(3);
        world.pauseController(seconds);
        world.run(seconds + 5);
        assertNothingEnded();
        assertThat(world.attacks()).singleElement()
            .satisfies(attack -> assertThat(attack.peakRate()).isBetween(270L, 400L));
    }

    @Test
    void theSynRateHasADroppedFloodAndARejectedOne() {
        world.send(2000, Senders::fixed);
        world.run(1);
        world.send(1000, random -> Senders.bare(random).window(700).build());
        world.run(1);
        world.engine().operator().withdraw(world.mitigations().getLast().mitigation().id());
        world.run(3);
        assertThat(web().synRate()).isBetween(2700L, 3300L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theSynRateHasALimitedFloodOnce(boolean upstream) {
        World limited = new World(upstream ? Capabilities.UPSTREAM : Capabilities.EXTENDED, Settings.of(WEB));
        limited.engine().operator().add("web", Kind.SYN, Senders.HPING, 100, MINUTE);
        limited.send(2000, Senders::fixed);
        limited.run(4.2);
        assertThat(limited.engine().status().services().getFirst().synRate()).isBetween(1700L, 2300L);
    }
}
