package org.oko.sets.feed;

import java.util.Optional;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixSet;
import org.oko.sets.model.Feed;

/** Judges a feed's new list against its last good one. */
final class Suspicion {
    /** Every IPv6 address that the Internet routes. */
    private static final IpPrefix GLOBAL_V6 = IpPrefix.parse("2000::/3");
    /** A short list may triple without anything being wrong. */
    private static final int FEW_PREFIXES = 10;
    private static final double V4_ADDRESSES = 0x1p32;

    /** How many addresses a set covers. */
    private static final class Coverage {
        /** Growth by less than an IPv4 /16 or an IPv6 /32 is one customer's network. */
        static final double FEW_V4 = 0x1p16;
        static final double FEW_V6 = 0x1p96;

        double four;
        double six;

        Coverage(PrefixSet set) {
            set.stream().forEach(prefix -> {
                double addresses = Math.scalb(1.0, prefix.address().bits() - prefix.length());
                four += prefix.isV4() ? addresses : 0;
                six += prefix.isV4() ? 0 : addresses;
            });
        }
    }

    private Suspicion() {
    }

    /** Refuses a list that no operator may accept, however it spells all addresses. */
    static void refuseEverything(PrefixSet next) {
        if (next.contains(IpPrefix.ANY_V4) || next.contains(GLOBAL_V6)) {
            throw new IllegalArgumentException("the list covers every "
                + (next.contains(IpPrefix.ANY_V4) ? "IPv4" : "IPv6") + " address, as /0 does");
        }
    }

    /** Why the list should wait for the operator, if it should. */
    static Optional<String> about(Optional<PrefixSet> last, PrefixSet next, Feed feed) {
        if (next.isEmpty()) {
            return Optional.of("the list is empty");
        }
        PrefixSet old = last.orElse(PrefixSet.EMPTY);
        Coverage before = new Coverage(old);
        Coverage after = new Coverage(next);
        if (after.four >= V4_ADDRESSES / 2 && before.four < V4_ADDRESSES / 2) {
            return Optional.of("the list covers half of all IPv4 addresses or more");
        }
        if (last.isEmpty()) {
            return Optional.empty();
        }
        String sizes = " from " + old.size() + " to " + next.size() + " prefixes, by more than its ";
        if (100L * (old.size() - next.size()) > (long) feed.maxShrink() * old.size()) {
            return Optional.of("the list shrank" + sizes + "max-shrink of " + feed.maxShrink() + "%");
        }
        if (grew(old.size(), next.size(), FEW_PREFIXES, feed)) {
            return Optional.of("the list grew" + sizes + "max-growth of " + feed.maxGrowth() + "%");
        }
        boolean four = grew(before.four, after.four, Coverage.FEW_V4, feed);
        if (four || grew(before.six, after.six, Coverage.FEW_V6, feed)) {
            return Optional.of("the " + (four ? "IPv4" : "IPv6") + " addresses that the list covers grew by more than "
                + "its max-growth of " + feed.maxGrowth() + "%");
        }
        return Optional.empty();
    }

    private static boolean grew(double before, double after, double few, Feed feed) {
        return after - before > Math.max(few, before * feed.maxGrowth() / 100);
    }
}
