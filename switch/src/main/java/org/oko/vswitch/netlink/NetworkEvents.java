package org.oko.vswitch.netlink;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/** Hears of changes to the interfaces of the network namespace in which it was opened. For one thread. */
public final class NetworkEvents implements AutoCloseable {
    /**
     * What has happened since the last look.
     *
     * @param stripped whether an interface, by its index, may have lost its programs: it or its filters were deleted
     */
    public record Changes(boolean any, IntPredicate stripped) { }

    private static final int LINKS_AND_TRAFFIC_CONTROL = 1 | 8;
    private static final int ADDRESSES = 0x10 | 0x100;
    /** A link, a queueing discipline and a filter have gone. All three have the interface's index in one place. */
    private static final Set<Integer> DELETIONS = Set.of(17, 37, 45);

    private final Netlink netlink = new Netlink(Netlink.ROUTING, LINKS_AND_TRAFFIC_CONTROL | ADDRESSES);

    public Changes await(int milliseconds) {
        List<Message> events = new ArrayList<>();
        if (!netlink.poll(milliseconds, events::add)) {
            return new Changes(true, index -> true);
        }
        Set<Integer> stripped = events.stream().filter(event -> DELETIONS.contains(event.type()))
            .map(event -> event.bytes().getInt(4)).collect(Collectors.toSet());
        return new Changes(!events.isEmpty(), stripped::contains);
    }

    @Override
    public void close() {
        netlink.close();
    }
}
