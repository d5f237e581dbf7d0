package org.oko.plugin.impl.cluster;

import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Props;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent.CurrentClusterState;
import org.apache.pekko.cluster.Member;
import org.opendaylight.controller.cluster.ActorSystemProvider;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The peers on OpenDaylight's own actor system. Messages are byte arrays, so Pekko needs none of our classes. */
@Component(service = {Peers.class, Quorum.class})
public final class PekkoPeers implements Peers {
    /** An actor's name stays taken for a while after it stops, so each gets a new one and senders use a wildcard. */
    private static final String ACTOR_PREFIX = "oko-members-";
    private static final String DATA_CENTRE_ROLE = "dc-";

    private final ActorSystem system;
    private final Cluster cluster;
    private final String self;

    /** Public, because Pekko makes it. */
    public static final class Inbox extends AbstractActor {
        private final Consumer<byte[]> receiver;

        Inbox(Consumer<byte[]> receiver) {
            this.receiver = receiver;
        }

        @Override
        public Receive createReceive() {
            return receiveBuilder().match(byte[].class, receiver::accept).build();
        }
    }

    @Activate
    public PekkoPeers(@Reference ActorSystemProvider provider) {
        system = provider.getActorSystem();
        cluster = Cluster.get(system);
        self = name(cluster.selfMember());
    }

    @Override
    public String self() {
        return self;
    }

    @Override
    public boolean hasMajority() {
        CurrentClusterState state = cluster.state();
        long members = members(state).count();
        // Pekko forgets a node that it has downed, but the datastore's majority is still one of all configured nodes.
        long configured = Math.max(members, cluster.settings().SeedNodes().size());
        return !cluster.isTerminated() && members(state).anyMatch(member -> name(member).equals(self))
            && 2 * (members - state.getUnreachable().size()) > configured;
    }

    @Override
    public boolean isLeader() {
        return hasMajority() && cluster.selfAddress().equals(cluster.state().getLeader());
    }

    @Override
    public List<String> reachable() {
        CurrentClusterState state = cluster.state();
        return members(state).filter(member -> !state.getUnreachable().contains(member)).map(PekkoPeers::name)
            .filter(name -> !name.equals(self)).distinct().toList();
    }

    @Override
    public List<String> unreachable() {
        return cluster.state().getUnreachable().stream().map(PekkoPeers::name).sorted().toList();
    }

    @Override
    public void send(String member, byte[] datagram) {
        members(cluster.state()).filter(each -> name(each).equals(member)).forEach(each ->
            system.actorSelection(each.address() + "/user/" + ACTOR_PREFIX + "*").tell(datagram, ActorRef.noSender()));
    }

    @Override
    public Registration receive(Consumer<byte[]> receiver) {
        ActorRef inbox =
            system.actorOf(Props.create(Inbox.class, () -> new Inbox(receiver)), ACTOR_PREFIX + UUID.randomUUID());
        return () -> system.stop(inbox);
    }

    private static Stream<Member> members(CurrentClusterState state) {
        return StreamSupport.stream(state.getMembers().spliterator(), false);
    }

    private static String name(Member member) {
        return member.getRoles().stream().filter(role -> !role.startsWith(DATA_CENTRE_ROLE)).sorted().findFirst()
            .orElseGet(() -> member.address().hostPort());
    }
}
