package org.oko.plugin.impl.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchId;
import org.opendaylight.yangtools.concepts.Registration;

class ClusterMembersTest {
    private static final byte[] NOTHING = {};

    private final Map<String, Consumer<byte[]>> inboxes = new ConcurrentSkipListMap<>();
    private final Set<String> lost = ConcurrentHashMap.newKeySet();
    private final List<Members> nodes = List.of(node(1), node(2), node(3));

    @Test
    void everyNodeWithTheHandlerAnswersAndTheOthersAreNamed() {
        nodes.subList(0, 2).forEach(this::answerWithName);

        Members.Answers all = nodes.get(1).askAll("name", NOTHING).join();

        assertThat(all.answers()).extracting(answer -> answer.member() + "=" + new String(answer.body(), UTF_8))
            .containsExactly("member-1=member-1", "member-2=member-2");
        assertThat(all.silent()).containsExactly("member-3");
    }

    @Test
    void onlyTheOwnerOfASwitchAnswersForIt() {
        nodes.forEach(this::answerWithName);

        nodes.forEach(node ->
            assertThat(node.askOwner(new SwitchId(3), "name", NOTHING).join()).asString().isEqualTo("member-3"));
        assertThatThrownBy(() -> nodes.getFirst().askOwner(new SwitchId(9), "name", NOTHING).join()).cause()
            .isInstanceOf(NoSuchElementException.class).hasMessageContaining("openflow:9 is not connected");
    }

    @Test
    void megabytesPassInBothDirectionsAndMoreThanTheLimitIsRefused() {
        byte[] question = new byte[3_000_001];
        new Random(1).nextBytes(question);
        nodes.get(1).register("echo", CompletableFuture::completedFuture);

        assertThat(nodes.getFirst().askOwner(new SwitchId(2), "echo", question).join()).isEqualTo(question);
        assertThatThrownBy(() -> nodes.getFirst().askAll("echo", new byte[Members.MAX_BYTES + 1]).join()).cause()
            .isInstanceOf(IllegalArgumentException.class).hasMessageContaining("at most 33554432");
    }

    @Test
    void aFailureKeepsItsTypeAndWordsAcrossNodes() {
        for (RuntimeException failure : List.of(new IllegalArgumentException("bad key"),
                new NoSuchElementException("no map"), new SwitchException(SwitchException.Reason.REFUSED, "full"))) {
            nodes.get(1).register("fail", question -> {
                throw failure;
            });

            assertThatThrownBy(() -> nodes.getFirst().askOwner(new SwitchId(2), "fail", NOTHING).join()).cause()
                .isInstanceOf(failure.getClass()).hasMessage(failure.getMessage());
        }
    }

    @Test
    void aNodeThatDiesOverAQuestionCountsAsSilent() {
        answerWithName(nodes.getFirst());
        answerWithName(nodes.get(1));
        nodes.get(2).register("name", question -> {
            lost.add("member-3");
            return new CompletableFuture<>();
        });

        Members.Answers all = nodes.getFirst().askAll("name", NOTHING).join();

        assertThat(all.answers()).hasSize(2);
        assertThat(all.silent()).containsExactly("member-3");
    }

    private void answerWithName(Members node) {
        node.register("name", question -> CompletableFuture.completedFuture(node.self().getBytes(UTF_8)));
    }

    /** Each node owns the switch with its own number. */
    private Members node(int number) {
        return new ClusterMembers(new MemoryPeers("member-" + number, inboxes, lost), id -> id.datapathId() == number,
            Duration.ofMinutes(5));
    }

    private record MemoryPeers(String self, Map<String, Consumer<byte[]>> inboxes, Set<String> lost) implements Peers {
        @Override
        public boolean hasMajority() {
            return true;
        }

        @Override
        public boolean isLeader() {
            return false;
        }

        @Override
        public List<String> reachable() {
            return inboxes.keySet().stream().filter(member -> !member.equals(self) && !lost.contains(member)).toList();
        }

        @Override
        public List<String> unreachable() {
            return List.copyOf(lost);
        }

        @Override
        public void send(String member, byte[] datagram) {
            assertThat(datagram.length).isLessThanOrEqualTo(MAX_DATAGRAM);
            inboxes.get(member).accept(datagram);
        }

        @Override
        public Registration receive(Consumer<byte[]> receiver) {
            inboxes.put(self, receiver);
            return () -> inboxes.remove(self);
        }
    }
}
