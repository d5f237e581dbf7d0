package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.firewall.core.Wire.INSIDE;
import static org.oko.firewall.core.Wire.OUTSIDE;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.RST;
import static org.oko.packet.Headers.SYN;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.state.CopyBatch;
import org.oko.firewall.core.state.CopyKeeper;
import org.oko.firewall.core.state.CopySender;
import org.oko.packet.PacketBuilder;

/** Two switches of one share group, with the test as their controller. */
class SharingTest {
    private static final Policy POLICY =
        Policies.policy("'tracking': {'pick-up-seconds': 0, 'share-group': 'pair'}", Policies.INSIDE_OPENS);
    private static final byte[] SACK_PERMITTED = {1, 1, 4, 2};

    private Member first = new Member("first");
    private final Member second = new Member("second");
    private Member active = first;

    private static final class Member {
        private final Wire wire = new Wire(POLICY);
        private final CopySender sender;
        private final CopyKeeper keeper;

        Member(String name) {
            sender = new CopySender(wire.firewall().zones().getFirst(), "pair", name);
            keeper = new CopyKeeper(wire.firewall().zones().getFirst(), POLICY.tracking(), sender);
        }

        Optional<CopyBatch> next(int most) {
            return sender.next(most, wire.millis());
        }

        boolean tell(Member other) {
            Optional<CopyBatch> batch = next(100);
            batch.ifPresent(said -> other.keeper.take(said, other.wire.millis()));
            return batch.isPresent();
        }

        long copies() {
            keeper.expire(wire.millis());
            return keeper.held();
        }
    }

    private void exchange() {
        boolean more = true;
        while (more) {
            more = first.tell(second) | second.tell(first);
        }
    }

    private void advance(long seconds) {
        List.of(first, second).forEach(member -> member.wire.advance(seconds));
    }

    private String send(PacketBuilder packet) {
        return active.wire.send(packet);
    }

    private Tcp open(int port) {
        return new Tcp(packet -> send(packet.options(SACK_PERMITTED)), INSIDE, port, OUTSIDE, 80).open();
    }

    /** Each end in turn, with numbers that have moved on by so much. */
    private List<String> talk(Tcp tcp, long moved) {
        return IntStream.of(1, 0, 1, 0).mapToObj(side -> send(tcp.segment(side, ACK)
            .seq((side == 0 ? 1_000_001 : 3_000_000_001L) + moved)
            .ack((side == 0 ? 3_000_000_001L : 1_000_001) + moved))).toList();
    }

    @Test
    void aConnectionMovesThereAndBackAndIsCheckedStrictlyOnceBothEndsHaveSpoken() {
        Tcp tcp = open(4000);
        for (int move = 1; move <= 3; move++) {
            exchange();
            active = active == first ? second : first;
            assertThat(talk(tcp, move * 50_000_000L)).containsOnly("allow established");
            assertThat(send(tcp.segment(1, ACK).seq(3_000_000_000L + move * 50_000_000L + 9_000_000)))
                .isEqualTo("deny outside-window");
        }
        exchange();
        assertThat(List.of(first.wire.states(), second.wire.states()))
            .containsExactly(List.of(), List.of("established"));
        assertThat(send(new Tcp(this::send, INSIDE, 4001, OUTSIDE, 80).segment(1, ACK))).startsWith("deny");
    }

    @Test
    void forgedSegmentsBeforeTheRealOnesCutNothing() {
        Tcp tcp = open(4000);
        exchange();
        active = second;
        List.of(RST, ACK, ACK).forEach(flags -> send(tcp.segment(1, flags).seq(77).ack(77)));
        assertThat(talk(tcp, 0)).containsOnly("allow established");
        advance(3600);
        assertThat(talk(tcp, 0)).containsOnly("allow established");
    }

    @Test
    void neitherHalfOpenNorEndedConnectionsAreCopiedAndAnAnsweredFlowIs() {
        Tcp ended = open(4000);
        exchange();
        ended.close();
        for (int port = 0; port < 300; port++) {
            Tcp half = new Tcp(this::send, INSIDE, port, OUTSIDE, 80);
            half.client(SYN);
            half.server(SYN | ACK);
            send(PacketBuilder.udp(INSIDE, port, OUTSIDE, 53));
            send(PacketBuilder.udp(OUTSIDE, 53, INSIDE, port));
        }
        advance(1);
        send(PacketBuilder.udp(INSIDE, 7, OUTSIDE, 53));
        assertThat(first.next(1000).orElseThrow()).satisfies(batch -> {
            assertThat(batch.copies()).hasSize(2);
            second.keeper.take(batch, second.wire.millis());
        });

        active = second;
        assertThat(List.of(ended.server(ACK), send(PacketBuilder.udp(OUTSIDE, 53, INSIDE, 8))))
            .allMatch(said -> said.startsWith("deny"));
        assertThat(send(PacketBuilder.udp(OUTSIDE, 53, INSIDE, 7))).isEqualTo("allow established");
    }

    @Test
    void theReceiversOwnPolicyStillDecides() {
        Tcp tcp = open(4000);
        exchange();
        second.wire.firewall().replace(Policies.policy("'tracking': {'share-group': 'pair'}"));
        active = second;
        assertThat(List.of(tcp.server(ACK), tcp.client(ACK))).containsOnly("deny default-action");
    }

    @Test
    void aWholeRoundMakesUpForWhatWasLostAndAPartOfOneRemovesNothing() {
        List<Tcp> all = IntStream.range(0, 250).mapToObj(this::open).toList();
        exchange();
        all.subList(0, 50).forEach(Tcp::close);
        open(999);
        assertThat(first.next(20).orElseThrow().copies()).as("a batch that is lost").hasSize(20);
        first.next(100);
        advance(30);
        first.tell(second);
        first.next(100);
        exchange();
        assertThat(second.copies()).isGreaterThanOrEqualTo(250);

        advance(30);
        exchange();
        assertThat(second.copies()).isEqualTo(201);
    }

    @Test
    void aSwitchThatHasLostItsTableGetsItsIdleConnectionsBack() {
        Tcp idle = open(4000);
        exchange();
        first = new Member("first");
        first.wire.advance(5);
        active = first;
        open(4001);
        exchange();
        advance(30);
        exchange();

        assertThat(second.copies()).isEqualTo(2);
        assertThat(idle.server(ACK)).isEqualTo("allow established");
    }
}
