package org.oko.plugin.impl.cluster;

import java.util.List;
import java.util.function.Consumer;
import org.opendaylight.yangtools.concepts.Registration;

/** Datagrams between the nodes. Those from one node to another keep their order, but any may be lost. */
public interface Peers extends Quorum {
    /** Well within Pekko's frame of 512 KiB. */
    int MAX_DATAGRAM = 256 << 10;

    /** The other nodes that this one reaches. */
    List<String> reachable();

    /** The nodes that this one has lost touch with. */
    List<String> unreachable();

    boolean isLeader();

    void send(String member, byte[] datagram);

    /** The receiver must not block. */
    Registration receive(Consumer<byte[]> receiver);
}
