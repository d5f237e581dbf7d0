package org.oko.antiddos.core.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.packet.Headers;
import org.oko.packet.TcpOptions;
import org.oko.pipeline.Capabilities;

/** Floods over a background of customers. Each scenario prints its row of the table in docs/anti-ddos-detection.md. */
class ScenarioTest {
    private static final Service WEB = Service.of("web", "192.0.2.0/24", "2001:db8:1::/48");
    private static final double FLOOD = 10_000;
    private static final double SECONDS = Boolean.getBoolean("oko.long") ? 20 : 2;

    /** What the engine has to go on. */
    enum Setting {
        COLD, LEARNED, LEARNED_ONE_WAY, UPSTREAM
    }

    private final List<Traffic> customers = new ArrayList<>();
    private World world;
    private Setting setting;

    private void prepare(Setting chosen) {
        setting = chosen;
        world = new World(chosen == Setting.UPSTREAM ? Capabilities.UPSTREAM : Capabilities.EXTENDED, Settings.of(WEB));
        customers.add(customers(30, Senders.capturedCustomers()));
        customers.add(customers(20, Senders.linuxCustomers(100)));
        world.run(chosen == Setting.COLD ? 1 : 70);
        customers.forEach(Traffic::reset);
    }

    private Traffic customers(double rate, Function<Random, byte[]> frames) {
        Traffic traffic = world.send(rate, frames);
        return setting == Setting.LEARNED_ONE_WAY ? traffic : traffic.connecting();
    }

    /** Waits for every signature, and then measures. */
    private void assertStopped(String scenario, Traffic... floods) {
        world.run(1.5);
        List.of(floods).forEach(Traffic::reset);
        world.run(SECONDS);
        report(scenario, floods);
        assertThat(floods).allSatisfy(flood -> assertThat(flood.droppedShare()).isGreaterThanOrEqualTo(0.999));
        assertThat(customers).allSatisfy(traffic -> assertThat(traffic.dropped()).isZero());
        assertThat(world.attacks()).hasSize(1);
    }

    private void report(String scenario, Traffic... floods) {
        List<Traffic> all = List.of(floods);
        System.out.printf(Locale.ROOT, "| %s | %s | %d | %d | %.3f%% | %d of %d |%n", scenario, setting,
            world.signatures().size(), all.stream().mapToLong(Traffic::firstDropMs).max().orElse(0),
            100 * all.stream().mapToDouble(Traffic::droppedShare).min().orElse(0),
            customers.stream().mapToLong(Traffic::dropped).sum(), customers.stream().mapToLong(Traffic::sent).sum());
    }

    @ParameterizedTest
    @EnumSource
    void fixedSignatureIsDroppedWithinAQuarterOfASecond(Setting chosen) {
        prepare(chosen);
        Traffic flood = world.send(FLOOD, Senders::fixed);
        assertStopped("fixed signature", flood);
        assertThat(flood.firstDropMs()).isLessThan(250);
        assertThat(world.signatures()).containsExactly(Senders.HPING);
    }

    @ParameterizedTest
    @EnumSource
    void randomisedFieldsBecomeWildcards(Setting chosen) {
        prepare(chosen);
        assertStopped("random TTL, window and MSS", world.send(FLOOD, Senders::randomised));
        assertThat(world.signatures()).containsExactly("4:255-:0:*:*,0:mss::0");
    }

    @ParameterizedTest
    @EnumSource
    void threeVectorsAreDroppedHoweverUnequal(Setting chosen) {
        prepare(chosen);
        assertStopped("three vectors", world.send(2 * FLOOD, Senders::fixed), world.send(600, Senders::randomised),
            world.send(2000, random -> Senders.bare(random).ttl(128).window(1234)
                .options(new TcpOptions().sackPermitted().mss(1400).nop().nop()).build()));
        assertThat(world.signatures()).hasSize(3);
    }

    @ParameterizedTest
    @EnumSource
    void anAttackerWhoChangesSignatureIsCaughtEachTime(Setting chosen) {
        prepare(chosen);
        Traffic flood = world.send(FLOOD, Senders::fixed);
        for (int window : new int[] {700, 800, 900}) {
            world.run(1);
            flood.stop();
            flood = world.send(FLOOD, random -> Senders.bare(random).window(window).ttl(255).build());
            world.run(0.3);
            assertThat(flood.firstDropMs()).isLessThan(250);
        }
        assertStopped("morphing, last of four", flood);
    }

    @ParameterizedTest
    @EnumSource
    void pulsesMeetAMitigationThatIsStillThere(Setting chosen) {
        prepare(chosen);
        Traffic pulse = world.send(FLOOD, Senders::fixed);
        for (int count = 0; count < 3; count++) {
            world.run(0.5);
            pulse.stop();
            world.run(20);
            pulse = world.send(FLOOD, Senders::fixed);
            world.run(0.1);
            assertThat(pulse.passed()).isZero();
        }
        assertStopped("pulses, last of four", pulse);
        assertThat(world.events(Event.Type.MITIGATION_WITHDRAWN)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void anIpv6FloodIsDropped(Setting chosen) {
        prepare(chosen);
        assertStopped("IPv6", world.send(FLOOD, random -> Senders.bare(random, Senders.VICTIM_V6).build()));
        assertThat(world.signatures()).containsExactly("6:64:0:0:512,0:::0");
    }

    @ParameterizedTest
    @EnumSource
    void aFloodInAVlanIsDropped(Setting chosen) {
        prepare(chosen);
        assertStopped("VLAN", world.send(FLOOD, random -> Senders.bare(random).vlan(7).build()));
    }

    @ParameterizedTest
    @EnumSource
    void aFloodSpreadThinlyOverThePrefixIsOneAttack(Setting chosen) {
        prepare(chosen);
        assertStopped("prefix-wide, 6 a second on each address",
            world.send(1500, random -> Senders.bare(random, Senders.VICTIM.plus(random.nextInt(240))).build()));
        assertThat(world.attacks().getFirst().victims()).hasSizeGreaterThan(10);
    }

    @ParameterizedTest
    @EnumSource(names = {"LEARNED", "LEARNED_ONE_WAY", "UPSTREAM"})
    void aNearCopyOfLinuxIsToldApartByItsWindow(Setting chosen) {
        prepare(chosen);
        assertStopped("Linux with another window", world.send(FLOOD, random -> Senders.linux(random).window(777)
            .build()));
    }

    @Test
    void aRareVariantOfAFloodIsPickedUpLater() {
        prepare(Setting.LEARNED);
        assertStopped("one SYN in 200 differs", world.send(FLOOD,
            random -> Senders.bare(random).flags(Headers.SYN | (random.nextInt(200) == 0 ? Headers.PSH : 0)).build()));
    }

    @ParameterizedTest
    @EnumSource(names = {"COLD", "LEARNED"})
    void aCopyOfLinuxIsLimitedAndReturningClientsStillConnect(Setting chosen) {
        setting = chosen;
        world = new World(WEB);
        Traffic returning = customers(50, Senders.linuxCustomers(10));
        customers.add(returning);
        world.run(chosen == Setting.COLD ? 3 : 70);
        returning.reset();
        Traffic flood = world.send(FLOOD, random -> Senders.linux(random).build());
        world.run(1 + SECONDS);
        report("exact copy of Linux", flood);

        Remedy remedy = world.mitigations().getFirst().mitigation().remedy();
        assertThat(remedy.drops()).isFalse();
        assertThat(remedy.os()).startsWith("Linux");
        assertThat(flood.droppedShare()).isBetween(0.9, 0.999);
        assertThat(returning.dropped()).isZero();
        assertThat(world.events(Event.Type.MITIGATION_INSTALLED)).singleElement().extracting(Event::message).asString()
            .contains("rate-limited", "spared");
    }

    @ParameterizedTest
    @EnumSource
    void aFlashCrowdIsNoAttack(Setting chosen) {
        prepare(chosen);
        customers.add(customers(3000, Senders.capturedCustomers()));
        customers.add(customers(2000, Senders.linuxCustomers(50_000)));
        world.run(2 + SECONDS);
        report("flash crowd");
        assertThat(world.attacks()).isEmpty();
        assertThat(customers).allSatisfy(traffic -> assertThat(traffic.dropped()).isZero());
        assertThat(world.events(Event.Type.FLASH_CROWD)).hasSize(1);
    }

    @Test
    void aFloodInsideAFlashCrowdIsDroppedAlone() {
        prepare(Setting.LEARNED);
        customers.add(customers(3000, Senders.capturedCustomers()));
        world.run(1);
        assertStopped("flood during a flash crowd", world.send(2000, Senders::fixed));
    }

    @ParameterizedTest
    @EnumSource(names = {"COLD", "LEARNED"})
    void aSpeedTestIsNoAttack(Setting chosen) {
        prepare(chosen);
        customers.add(customers(4000, Senders.linuxCustomers(1)));
        world.run(SECONDS);
        report("speed test");
        assertThat(world.attacks()).isEmpty();
    }
}
