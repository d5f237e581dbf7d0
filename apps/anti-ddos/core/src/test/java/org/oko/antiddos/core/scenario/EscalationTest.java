package org.oko.antiddos.core.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.oko.antiddos.core.engine.Operator;
import org.oko.antiddos.core.model.Escalation;
import org.oko.antiddos.core.model.EscalationPolicy;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Network;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;

/** What is announced, and when. The system test of this name has real routers. */
class EscalationTest {
    private static final Service WEB = Service.of("web", "192.0.2.0/24").with(Thresholds.DEFAULT.withAll(1000))
        .with(Response.DEFAULT.withAllVectors(false));

    private World world;

    private void start(long flowspecAbove, long blackholeAbove, boolean hasPeer) {
        var policy = new EscalationPolicy(WEB.prefixes(), flowspecAbove, blackholeAbove, 1, "65535:666",
            Duration.ofSeconds(60), Duration.ofSeconds(5));
        world = new World(Capabilities.EXTENDED, Settings.of(WEB).with(new Network(Set.of(), Map.of(), policy)));
        world.engine().hearFromSpeaker(
            Optional.of(new Status.Speaker("a", hasPeer ? List.of("router") : List.of(), List.of(), null)));
        world.engine().hearFromOthers(Status.EMPTY);
    }

    /** 2,000 packets and 8 Mbit a second. */
    private Traffic amplify(IpAddress victim) {
        return world.send(2000, random ->
            PacketBuilder.udp(IpAddress.v4(0x64400000 + random.nextInt(4000)), 123, victim,
            random.nextInt(65_536)).payload(458).build());
    }

    private List<String> routes() {
        return world.engine().routes().orElseThrow().stream().map(route -> String.join(" ", route.prefix())).toList();
    }

    @Test
    void aRuleIsAnnouncedPastTheRateAndHeldWhileItHidesTheFlood() {
        start(12_000_000, 0, true);
        Traffic first = amplify(Senders.VICTIM);
        world.run(3);
        assertThat(routes()).isEmpty();
        Traffic second = amplify(Senders.VICTIM);
        world.run(2);
        assertThat(routes()).containsExactly("match protocol ==17 source-port ==123 destination 192.0.2.10/32 "
            + "packet-length ==486");
        List.of(first, second).forEach(Traffic::stop);
        world.run(55);
        assertThat(routes()).hasSize(1);
        world.run(10);
        assertThat(routes()).isEmpty();
        assertThat(world.mitigations()).as("the switch is ready for the flood's return").hasSize(1);
        world.run(30);
        assertThat(world.attacks()).singleElement().matches(attack -> attack.end() > 0);
    }

    @Test
    void theAnswersThatOnlyASwitchCanSpareKeepARuleFromTheRouters() {
        start(1_000_000, 0, true);
        world.send(500, random -> {
            int port = random.nextInt(65_536);
            world.device().passes(PacketBuilder.udp(Senders.VICTIM, port, IpAddress.parse("203.0.113.1"), 123).build());
            return PacketBuilder.udp(IpAddress.parse("203.0.113.1"), 123, Senders.VICTIM, port).payload(458).build();
        });
        world.run(2);
        amplify(Senders.VICTIM);
        world.run(3);
        assertThat(routes()).isEmpty();
        assertThat(world.events(Event.Type.ESCALATION_REFUSED)).singleElement().extracting(Event::message).asString()
            .contains("spares nobody", "% of the honest packets");
        world.engine().operator().escalate(world.mitigations().getFirst().mitigation().id(), Escalation.Method.FLOWSPEC,
            true);
        assertThat(routes()).hasSize(1);
    }

    @Test
    void aBlackholeFollowsARuleThatHasNotHelpedAndOnlySoManyHostsGetOne() {
        start(1_000_000, 1_000_000, true);
        amplify(Senders.VICTIM);
        amplify(Senders.VICTIM.plus(1));
        world.run(5);
        assertThat(routes()).hasSize(2).allMatch(route -> route.startsWith("match"));
        world.run(8);
        assertThat(routes()).hasSize(2).filteredOn(route -> route.matches("192.0.2.1[01]/32")).hasSize(1);
    }

    @Test
    void aRouteStaysWithinItsServicesPortAndNeverTakesAllIcmpUnforced() {
        start(0, 0, true);
        Operator operator = world.engine().operator();
        String icmp = operator.add("web", Kind.SYN, "icmp to=192.0.2.10", 0, Duration.ofMinutes(1)).mitigation().id();
        assertThatThrownBy(() -> operator.escalate(icmp, Escalation.Method.FLOWSPEC, false))
            .hasMessageContaining("spares nobody");

        Service dns = new Service("dns", WEB.prefixes(), List.of(53), List.of(), WEB.thresholds(), WEB.response());
        world.engine().configure(Settings.of(dns).with(new Network(Set.of(), Map.of(), new EscalationPolicy(
            WEB.prefixes(), 0, 0, 0, "65535:666", Duration.ofSeconds(60), Duration.ofSeconds(5)))));
        for (String elsewhere : List.of("icmp type=8", "udp port=80")) {
            assertThatThrownBy(() -> operator.add("dns", Kind.SYN, elsewhere, 0, Duration.ofMinutes(1)))
                .hasMessageContaining("can match nothing");
        }
        operator.escalate(operator.add("dns", Kind.SYN, "udp length=900", 0, Duration.ofMinutes(1)).mitigation().id(),
            Escalation.Method.FLOWSPEC, false);
        assertThat(routes()).singleElement().asString().contains("destination-port ==53");
    }

    @Test
    void aMitigationIsNoLongerActiveOnceItsOnlySwitchIsAMirror() {
        start(0, 0, true);
        amplify(Senders.VICTIM);
        world.run(2);
        assertThat(world.mitigations().getFirst().state()).isEqualTo(MitigationReport.State.ACTIVE);
        world.engine().configure(Settings.of(WEB)
            .with(new Network(Set.of(world.device().id()), Map.of(), EscalationPolicy.NONE)));
        world.run(2);
        assertThat(world.mitigations().getFirst().state()).isEqualTo(MitigationReport.State.MONITORED);
    }

    @Test
    void nothingIsSaidToBeEscalatedWithoutARouter() {
        start(1_000_000, 0, false);
        amplify(Senders.VICTIM);
        world.run(3);
        assertThat(world.events(Event.Type.ESCALATED)).isEmpty();
        assertThat(world.events(Event.Type.ESCALATION_REFUSED).getFirst().message()).contains("no BGP speaker");
    }
}
