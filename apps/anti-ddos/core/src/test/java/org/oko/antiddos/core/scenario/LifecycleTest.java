package org.oko.antiddos.core.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.antiddos.core.engine.Operator;
import org.oko.antiddos.core.engine.Rehearsal;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.MitigationReport.State;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Response.Mode;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.app.stage.Progress;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.StageSpec;

class LifecycleTest {
    private static final Service WEB = Service.of("web", "192.0.2.0/24");
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private static World on(boolean upstream, Service service) {
        return new World(upstream ? Capabilities.UPSTREAM : Capabilities.EXTENDED, Settings.of(service));
    }

    private static Traffic flood(World world) {
        Traffic flood = world.send(2000, Senders::fixed);
        world.run(1);
        return flood;
    }

    private static MitigationReport only(World world) {
        assertThat(world.mitigations()).hasSize(1);
        return world.mitigations().getFirst();
    }

    @Test
    void monitorModeReportsAndDropsNothingUntilTheModeChanges() {
        World world = new World(WEB.with(Response.DEFAULT.withMode(Mode.MONITOR)));
        Traffic flood = flood(world);
        world.run(35);
        assertThat(only(world).state()).isEqualTo(State.MONITORED);
        assertThat(world.events(Event.Type.MITIGATION_PROPOSED)).hasSize(1);
        assertThat(flood.dropped()).isZero();
        world.configure(WEB);
        world.run(1);
        assertThat(flood.droppedShare()).isEqualTo(1);
    }

    @Test
    void aManualSignatureThatHitsNothingIsNoPartOfAnAttack() {
        World world = new World(WEB);
        flood(world).stop();
        long end = world.nanos() / 1_000_000;
        world.run(20);
        world.engine().operator().add("web", Kind.SYN, "*:64-:0:1460:1024,0:mss::0", 0, MINUTE);
        world.run(20);
        assertThat(world.attacks()).singleElement().satisfies(attack -> {
            assertThat(attack.mitigations()).hasSize(1);
            assertThat(attack.end()).isBetween(end - 1000, end + 3000);
        });
    }

    @Test
    void approvalInstallsAProposal() {
        World world = new World(WEB.with(Response.DEFAULT.withMode(Mode.APPROVAL)));
        Traffic flood = flood(world);
        assertThat(flood.dropped()).isZero();
        world.engine().operator().approve(world.events(Event.Type.APPROVAL_NEEDED).getFirst().mitigation());
        world.run(1);
        assertThat(only(world).state()).isEqualTo(State.ACTIVE);
        assertThat(flood.droppedShare()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUnansweredProposalGetsTheConfiguredAction(boolean mitigate) {
        World world = new World(WEB.with(new Response(Mode.APPROVAL, Duration.ofSeconds(3), mitigate, MINUTE, 0)));
        Traffic flood = flood(world);
        assertThat(only(world).state()).isEqualTo(State.AWAITING_APPROVAL);
        world.run(4);
        assertThat(only(world).state()).isEqualTo(mitigate ? State.ACTIVE : State.REJECTED);
        assertThat(flood.dropped() > 0).isEqualTo(mitigate);
    }

    @Test
    void aWithdrawnDetectionStaysAwayWhileItsFloodLasts() {
        World world = new World(WEB);
        Traffic flood = flood(world);
        world.engine().operator().withdraw(only(world).mitigation().id());
        world.run(0.1);
        flood.reset();
        world.run(35);
        assertThat(flood.dropped()).isZero();
        assertThat(only(world).state()).isEqualTo(State.REJECTED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void addWithdrawListAndAddAgainAreTrueEachTime(boolean upstream) {
        World world = on(upstream, WEB);
        Operator operator = world.engine().operator();
        for (int round = 0; round < 3; round++) {
            String id = operator.add("web", Kind.SYN, " raw_sig = 4:64+0:0:0:512,0:::0\r\n", 0, MINUTE).mitigation()
                .id();
            assertThat(world.signatures()).containsExactly(Senders.HPING);
            world.run(0.1);
            assertThat(world.device().passes(Senders.fixed(world.random()))).isFalse();
            world.run(0.5);
            assertThat(only(world).dropped()).isEqualTo(1);
            operator.withdraw(id);
            assertThat(world.signatures()).isEmpty();
            world.run(0.1);
            assertThat(world.device().passes(Senders.fixed(world.random()))).isTrue();
        }
    }

    @Test
    void changesThatOvertakeTheirOwnEchoFromTheLedgerStand() {
        World world = new World(WEB);
        Operator operator = world.engine().operator();
        for (int round = 0; round < 200; round++) {
            String id = operator.add("web", Kind.UDP, null, 0, MINUTE).mitigation().id();
            world.run(world.random().nextInt(30) / 1000.0);
            assertThat(world.mitigations()).hasSize(1);
            operator.withdraw(id);
            world.run(world.random().nextInt(30) / 1000.0);
            assertThat(world.mitigations()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theSwitchEnforcesAnExpiryWithoutTheController(boolean upstream) {
        World world = on(upstream, WEB);
        world.engine().operator().add("web", Kind.SYN, Senders.HPING, 0, Duration.ofSeconds(5));
        world.run(0.1);
        world.stopController();
        world.run(4.5);
        assertThat(world.device().passes(Senders.fixed(world.random()))).isFalse();
        world.run(1.5);
        assertThat(world.device().passes(Senders.fixed(world.random()))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFloodThatOutlastsAnExpiryFindsNoGap(boolean upstream) {
        World world = on(upstream, WEB);
        world.engine().operator().add("web", Kind.SYN, Senders.HPING, 0, Duration.ofSeconds(4));
        world.run(0.1);
        Traffic flood = flood(world);
        world.run(6);
        assertThat(flood.passed()).isZero();
        assertThat(only(world).mitigation().manual()).isFalse();
    }

    @Test
    void aFloodThatKeepsComingBackIsWaitedForLonger() {
        World world = new World(WEB);
        flood(world).stop();
        world.run(32);
        assertThat(world.mitigations()).isEmpty();
        flood(world).stop();
        world.run(55);
        assertThat(world.mitigations()).hasSize(1);
        world.run(7);
        assertThat(world.mitigations()).isEmpty();
        assertThat(world.events(Event.Type.ATTACK_ENDED)).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void mitigationAttackAndBaselineSurviveARestartWithOrWithoutTheSidecar(boolean sidecar) {
        World world = new World(WEB);
        world.send(100, Senders.linuxCustomers(100)).connecting();
        world.run(70);
        Traffic flood = flood(world);
        long threshold = world.engine().status().services().getFirst().threshold();
        world.stopController();
        world.sidecar(sidecar);
        world.run(35);
        world.startController();
        world.run(2);

        assertThat(flood.droppedShare()).isEqualTo(1);
        assertThat(only(world).state()).isEqualTo(State.ACTIVE);
        assertThat(world.engine().status().services().getFirst().threshold()).isEqualTo(threshold).isLessThan(1000);
        assertThat(world.attacks()).singleElement().satisfies(attack -> {
            assertThat(attack.end()).isZero();
            assertThat(attack.peakRate()).isLessThan(2600);
        });
    }

    @Test
    void theMatcherStandsInWhileTheSidecarIsDown() {
        World world = new World(WEB);
        world.sidecar(false);
        Traffic flood = flood(world);
        assertThat(world.device().spec().instances()).extracting(ProgramInstance::name)
            .anyMatch(name -> name.startsWith("stand-in"));
        world.sidecar(true);
        world.run(11);
        assertThat(world.device().spec().instances()).extracting(ProgramInstance::name)
            .anyMatch(name -> name.startsWith("filter"));
        assertThat(flood.droppedShare()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMitigationWaitsForASwitchThatIsAwayAndReturnsWithIt(boolean upstream) {
        World world = on(upstream, WEB);
        flood(world).stop();
        world.engine().detach("one");
        world.device().reboot();
        world.run(100);
        world.engine().attach(world.device());
        world.run(0.1);
        assertThat(flood(world).passed()).isZero();
    }

    @Test
    void onAFragileSwitchNoRuleChangesAfterTheFirst() {
        World world = on(true, WEB);
        flood(world).stop();
        assertThat(only(world).state()).isEqualTo(State.ACTIVE);
        world.run(32);
        assertThat(world.mitigations()).isEmpty();
        assertThat(world.device().ruleChanges()).isOne();
    }

    @Test
    void aRefusalShowsInTheStatusAndIsRetried() {
        World world = new World(WEB);
        world.device().refuse(true);
        Traffic flood = flood(world);
        Status.OfSwitch status = world.engine().status().switches().getFirst();
        assertThat(status.progress()).isEqualTo(Progress.FAILED);
        assertThat(status.error()).isEqualTo("the table is full; its traffic passes");
        assertThat(only(world).state()).isEqualTo(State.INSTALLING);
        world.device().refuse(false);
        world.run(2);
        assertThat(flood.droppedShare()).isEqualTo(1);
    }

    @Test
    void theSynLimitHoldsWithoutTheControllerAndSparesKnownClients() {
        World world = new World(WEB.with(Response.DEFAULT.withSynLimit(300)));
        Traffic returning = world.send(50, Senders.linuxCustomers(5)).connecting();
        world.run(2);
        world.stopController();
        Traffic flood = flood(world);
        flood.reset();
        world.run(2);
        assertThat(flood.passed()).isBetween(560L, 640L);
        assertThat(returning.dropped()).isZero();
    }

    @Test
    void udpAndAckFloodsCanBeDroppedByHandWithoutHarmToConnections() {
        World world = new World(WEB);
        world.engine().operator().add("web", Kind.UDP, null, 0, MINUTE);
        world.engine().operator().add("web", Kind.ACK, null, 0, MINUTE);
        world.run(0.1);
        Traffic udp = world.send(500, random -> PacketBuilder.udp("100.64.0.1", 53, "192.0.2.10", 999).build());
        Traffic acks = world.send(500, random -> Senders.bare(random).flags(Headers.ACK).build());
        Traffic customers = world.send(100, Senders.linuxCustomers(10_000)).connecting();
        world.run(1);
        udp.stop();
        acks.stop();
        world.run(0.1);
        assertThat(udp.passed() + acks.passed() + customers.dropped()).isZero();
        assertThat(world.mitigations()).extracting(MitigationReport::dropped).containsExactly(udp.sent(), acks.sent());
    }

    @Test
    void manyAttacksLeaveNothingBehind() {
        World world = new World(WEB.with(new Response(Mode.AUTOMATIC, MINUTE, true, Duration.ofSeconds(1), 0)));
        StageSpec idle = world.device().spec();
        int subscriptions = world.device().subscriptions();
        int cycles = Boolean.getBoolean("oko.long") ? 1100 : 50;
        for (int cycle = 1; cycle <= cycles; cycle++) {
            int window = cycle;
            Traffic flood = world.send(5000, random -> Senders.bare(random).window(window).build());
            world.run(0.15);
            flood.stop();
            world.run(2.5);
        }
        assertThat(world.events(Event.Type.ATTACK_ENDED)).hasSize(cycles);
        assertThat(world.attacks()).hasSize(Math.min(cycles, 1000));
        assertThat(world.device().spec()).isEqualTo(idle);
        assertThat(world.device().subscriptions()).isEqualTo(subscriptions);
        assertThat(world.ledgerSize()).isZero();
    }

    @Test
    void removingTheServiceEndsItsAttackAndClearsTheStage() {
        World world = new World(WEB);
        flood(world);
        world.configure();
        world.run(0.1);
        assertThat(world.device().spec().isEmpty()).isTrue();
        assertThat(world.ledgerSize()).isZero();
        assertThat(world.attacks().getFirst().end()).isPositive();
    }

    @Test
    void badRequestsAreRefusedByNameAndChangeNothing() {
        World world = new World(WEB);
        Operator operator = world.engine().operator();
        assertThatThrownBy(() -> operator.add("wb", Kind.UDP, null, 0, MINUTE)).hasMessageContainingAll("wb", "web");
        assertThatThrownBy(() -> operator.add("web", Kind.SYN, null, 0, MINUTE))
            .hasMessageContaining("needs a signature");
        assertThatThrownBy(() -> operator.add("web", Kind.UDP, Senders.HPING, 0, MINUTE))
            .hasMessageContaining("Only SYNs");
        assertThatThrownBy(() -> operator.add("web", Kind.SYN, "4:x", 0, MINUTE)).hasMessageContaining("ittl");
        assertThatThrownBy(() -> operator.add("web", Kind.UDP, null, 0, Duration.ZERO))
            .hasMessageContaining("duration");
        assertThatThrownBy(() -> operator.add("web", Kind.UDP, null, -1, MINUTE)).hasMessageContaining("rate limit");
        assertThatThrownBy(() -> operator.approve("none")).isInstanceOf(NoSuchElementException.class);
        assertThatThrownBy(() -> Settings.of(WEB, Service.of("copy", "192.0.2.7/24")))
            .hasMessageContaining("both protect");
        assertThatThrownBy(() -> Service.of("empty")).hasMessageContaining("at least one prefix");
        assertThat(world.mitigations()).isEmpty();
    }

    @Test
    void theRehearsalReachesAMitigationEvenWithoutTheSidecar() {
        World world = new World(WEB);
        CompletableFuture<Event> end = Rehearsal.run(work -> world.after(0, work),
            (signature, rate, target) -> CompletableFuture.failedFuture(new IllegalStateException()), World.SYSTEMS);
        world.run(0.1);
        assertThat(end).isCompletedWithValueMatching(event -> event.message().startsWith("Drop 4:64"));
        assertThat(world.attacks()).isEmpty();
    }
}
