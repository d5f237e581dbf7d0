package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.firewall.core.Policies.NO_PICK_UP;
import static org.oko.firewall.core.Policies.accept;
import static org.oko.firewall.core.Policies.drop;
import static org.oko.firewall.core.Policies.policy;
import static org.oko.firewall.core.Policies.rule;
import static org.oko.firewall.core.Wire.INSIDE;
import static org.oko.firewall.core.Wire.OUTSIDE;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.RST;
import static org.oko.packet.Headers.SYN;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.Target;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.RuleIds;
import org.oko.firewall.core.stage.Deployment;
import org.oko.firewall.core.state.ZoneMaps.Aftermath;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Capabilities.Feature;

/** Traits, limits, untracked rules, rejects and resets, where nftables has nothing to compare them with. */
class RuleOptionsTest {
    private static final String WEB = "'tcp': {'destination-port': {'port': 80}}";
    private static final String DNS = "'udp': {'destination-port': {'port': 53}}";

    private static Wire under(String... aces) {
        return new Wire(policy(NO_PICK_UP, aces));
    }

    private static PacketBuilder question(String source, int port) {
        return PacketBuilder.udp(source, port, OUTSIDE, 53);
    }

    private static String forged(int number) {
        return IpAddress.parse("100.64.0.0").plus(number).toString();
    }

    @Test
    void aConnectionNamesTheRuleThatAdmittedItWhicheverPortItCameBy() {
        Policy policy = policy(NO_PICK_UP, accept("from-3", WEB + ", 'ingress-port': 3"),
            accept("from-1", WEB + ", 'ingress-port': 1"));
        Wire wire = new Wire(policy);
        wire.outbound(4000).open();
        assertThat(new RuleIds(policy).name(wire.connections().getFirst().rule())).contains("from-1");
    }

    @Test
    void rulesWhoseNamesHashAlikeKeepIdsOfTheirOwn() {
        RuleIds ids = new RuleIds(policy("", accept("plumless", WEB), accept("buckeroo", DNS)));
        assertThat(List.of("plumless", "buckeroo")).allMatch(name -> ids.name(ids.of(name)).orElse("").equals(name));
    }

    @Test
    void aConnectionThatIsPickedUpCountsAsOpenedByAPlainSyn() {
        String syns = "'tcp': {'flags': 'syn', 'flags-clear': 'ack'}";
        assertThat(pickUp(accept("syns", syns))).isEqualTo("allow rule syns");
        assertThat(pickUp(drop("syns", syns), accept("rest", "'tcp': {}"))).isEqualTo("deny rule syns");
        assertThat(pickUp(accept("established", "'tcp': {'flags': 'ack'}"))).isEqualTo("deny default-action");
        assertThat(pickUp(rule("each", "'tcp': {'flags': 'ack'}", "'accept', 'untracked': true"))).startsWith("allow");
    }

    private static String pickUp(String... aces) {
        Wire wire = new Wire(policy("'tracking': {'pick-up-seconds': 300}", aces));
        return wire.send(wire.outbound(4000).segment(0, ACK));
    }

    @Test
    void traitsJudgeTheOpeningPacketAloneEvenAfterAChangeOfPolicy() {
        String syns = accept("syns", "'ipv4': {'max-length': 60}, 'tcp': {'flags': 'syn'}");
        Wire wire = under(drop("near", "'ipv4': {'max-ttl': 9}"), syns);
        Tcp tcp = wire.outbound(4000).open();
        wire.firewall().replace(policy(NO_PICK_UP, drop("near", "'ipv4': {'max-ttl': 10}"), syns));

        assertThat(List.of(wire.send(tcp.segment(0, ACK).ttl(3).payload(500)), wire.send(tcp.segment(1, ACK).ttl(3))))
            .containsOnly("allow established");
        assertThat(wire.send(wire.outbound(4001).segment(0, SYN).ttl(10))).isEqualTo("deny rule near");
        assertThat(wire.send(wire.outbound(4001).segment(0, SYN).payload(21))).isEqualTo("deny default-action");
        tcp.close();
        assertThat(wire.send(tcp.segment(0, SYN).ttl(3))).as("the same ports again").isEqualTo("deny rule near");
        assertThat(wire.states()).as("the closed connection, which that SYN has ended").isEmpty();
    }

    @Test
    void aFloodFromManySourcesNeitherFreesAHeavySenderNorHoldsBackALightOne() {
        Wire wire = new Wire(policy("'tracking': {'max-connections': 4096}",
            rule("dns", DNS, "'accept', 'limit-per-source': {'rate': 5, 'per': 'minute'}")));
        assertThat(IntStream.range(0, 9).mapToObj(port -> wire.send(question(INSIDE, port))))
            .filteredOn("deny rate-limit"::equals).hasSize(4);
        IntStream.range(0, 40_000).forEach(source -> wire.send(question(forged(source), 1)));

        assertThat(wire.send(question(INSIDE, 99))).isEqualTo("deny rate-limit");
        assertThat(wire.send(question("10.0.0.2", 99))).isEqualTo("allow rule dns");
        wire.advance(12);
        assertThat(List.of(wire.send(question(INSIDE, 99)), wire.send(question(INSIDE, 100))))
            .containsExactly("allow rule dns", "deny rate-limit");
        assertThat(wire.firewall().zones().getFirst().tally().join().denied()).containsEntry("rate-limit", 6L);
    }

    @Test
    void forgedSynsHoldNoSeatAndEveryKindOfEndFreesOne() {
        Wire wire = under(rule("web", WEB, "'accept', 'limit': {'connections': 100}"));
        for (int source = 0; source < 500; source++) {
            Tcp half = wire.tcp(forged(source), 1, OUTSIDE, 80);
            assertThat(List.of(half.client(SYN), half.server(SYN | ACK))).allMatch(said -> said.startsWith("allow"));
        }
        Tcp late = wire.outbound(9000);
        List.of(late.client(SYN), late.server(SYN | ACK)).forEach(said -> assertThat(said).startsWith("allow"));
        List<Tcp> open = IntStream.range(0, 100).mapToObj(port -> wire.outbound(port).open()).toList();
        assertThat(List.of(wire.outbound(100).client(SYN), late.client(ACK))).containsOnly("deny connection-limit");

        open.get(0).close();
        open.get(33).client(RST | ACK);
        wire.firewall().zones().getFirst().kill(connection -> connection.flow().first() == 70).join();
        assertThat(IntStream.range(200, 260).filter(port -> wire.outbound(port).handshake().stream()
            .allMatch(said -> said.startsWith("allow")))).hasSize(3);
        assertThat(open.get(50).server(ACK)).isEqualTo("allow established");
    }

    @Test
    void aNewLimitCutsNothingAndCountsWhatIsThere() {
        Wire wire = under(accept("web", WEB));
        List<Tcp> open = IntStream.range(0, 3).mapToObj(port -> wire.outbound(port).open()).toList();
        wire.firewall().replace(policy(NO_PICK_UP,
            rule("web", WEB, "'accept', 'limit-per-source': {'connections': 2}")));

        assertThat(open).allMatch(tcp -> tcp.client(ACK).equals("allow established"));
        assertThat(wire.outbound(9).client(SYN)).isEqualTo("deny connection-limit");
        wire.tcp("10.0.0.2", 9, OUTSIDE, 80).open();
    }

    @Test
    void aFlowThatComesBackOnItsPortsHoldsOneSeat() {
        Wire wire = under(rule("dns", DNS, "'accept', 'limit-per-source': {'connections': 2}"));
        for (int round = 0; round < 5; round++) {
            assertThat(IntStream.of(1, 2, 3).mapToObj(port -> wire.send(question(INSIDE, 1 + (port + 1) % 3))))
                .containsExactly("allow rule dns", "allow rule dns", "deny connection-limit");
            wire.advance(31);
        }
    }

    @Test
    void inLogOnlyModeALimitIsRecordedAndTrackingGoesOn() {
        Wire wire = new Wire(policy("'mode': 'log-only'", rule("dns", DNS, "'accept', 'limit': {'rate': 1}")));
        assertThat(List.of(wire.send(question(INSIDE, 1)), wire.send(question(INSIDE, 2))))
            .containsExactly("allow rule dns", "deny rate-limit");
        assertThat(wire.connections()).hasSize(2);
    }

    @Test
    void anUntrackedRuleMakesNoEntryLetsItsFragmentsFollowAndLeavesTrackedAnswersAlone() {
        Wire wire = under(rule("any-from-53", "'udp': {'source-port': {'port': 53}}", "'accept', 'untracked': true"),
            accept("dns", DNS));
        PacketBuilder answer = PacketBuilder.udp(OUTSIDE, 53, INSIDE, 4000).payload(24).id(7);
        assertThat(List.of(wire.send(answer.fragment(0, true)), wire.send(answer.fragment(32, false))))
            .containsExactly("allow rule any-from-53", "allow later-fragment");
        assertThat(wire.connections()).isEmpty();

        wire.send(question(INSIDE, 4000));
        assertThat(wire.send(PacketBuilder.udp(OUTSIDE, 53, INSIDE, 4000))).isEqualTo("allow established");
        assertThat(wire.states()).containsExactly("replied");
    }

    @Test
    void rejectsKeepToTheirRateAndNeverAnswerAConnectionsOwnSegment() {
        Wire wire = new Wire(policy("'default-action': 'reject', 'tracking': {'rejects-per-second': 10}",
            accept("web", WEB)));
        Tcp tcp = wire.outbound(4000).open();
        for (PacketBuilder odd : List.of(tcp.segment(1, ACK).seq(9), tcp.segment(1, SYN),
                wire.outbound(1).segment(1, ACK))) {
            assertThat(wire.send(odd)).startsWith("deny");
            assertThat(wire.firewall().answer()).isEmpty();
        }
        assertThat(IntStream.range(0, 50).filter(port -> wire.send(question(INSIDE, port)).startsWith("deny")
            && wire.firewall().answer().isPresent())).hasSize(10);
    }

    @Test
    void aKilledConnectionIsNotPickedUpAndWithResetsBothEndsHearOfIt() {
        Wire wire = new Wire(policy("", accept("web", WEB)));
        Tcp quiet = wire.outbound(1).open();
        Tcp told = wire.outbound(2).open();
        wire.firewall().zones().getFirst().kill(each -> each.flow().first() == 1, Aftermath.DENIED).join();
        wire.firewall().zones().getFirst().kill(each -> true, Aftermath.RESET).join();

        assertThat(quiet.client(ACK)).isEqualTo("deny no-connection");
        assertThat(wire.firewall().answer()).isEmpty();
        Headers sent = new Headers().parse(told.segment(1, ACK).payload(100).build());
        wire.send(told.segment(1, ACK).payload(100));
        Headers back = new Headers().parse(wire.firewall().answer().orElseThrow());
        Headers onward = new Headers().parse(wire.firewall().replacement().orElseThrow());
        assertThat(List.of(back.tcpFlags(), back.destinationPort(), back.sequence()))
            .isEqualTo(List.of(RST, 80, sent.acknowledgement()));
        assertThat(List.of(onward.tcpFlags(), onward.destinationPort(), onward.sequence(), onward.payloadLength()))
            .isEqualTo(List.of(RST, 2, sent.sequence(), 0));
        assertThat(onward.destination()).isEqualTo(sent.destination());

        told.open();
        wire.send(told.segment(1, ACK).seq(9));
        assertThat(wire.firewall().answer()).as("a new connection on the same ports").isEmpty();
    }

    @Test
    void aSwitchOfTheFirstReleaseIsGivenOnlyMapsThatItsProgramsHave() {
        Capabilities first = new Capabilities(EnumSet.range(Feature.SEND_MAPS, Feature.SEVERAL_MAPS), Target.EXTENDED,
            false, Integer.MAX_VALUE, Long.MAX_VALUE);
        assertThat(new Deployment(policy("", accept("web", WEB)), first, Map.of()).stamped().instances()).isNotEmpty()
            .allSatisfy(instance -> assertThat(BpfObject.parse(instance.elf()).maps()).map(MapDef::name)
                .containsAll(instance.sharedMaps().keySet()));
    }

    @Test
    void aSwitchThatCannotDoWhatARuleAsksRefusesItByName() {
        assertThatThrownBy(() -> new Deployment(policy("", rule("no", DNS, "'reject'")), Capabilities.UPSTREAM,
            Map.of())).hasMessageStartingWith("rule 'no': this switch cannot reject");
    }
}
