package org.oko.packet;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * An immutable set of IPv4 and IPv6 addresses, made for millions of prefixes. Prefixes that touch or overlap are
 * merged, so two sets are equal if they hold the same addresses. An IPv4 prefix takes 16 bytes, and an IPv6 one 40.
 */
public final class PrefixSet {
    public static final PrefixSet EMPTY = new PrefixSet(PrefixTable.EMPTY);

    /** Has the value 1 for the members. */
    private final PrefixTable members;

    /** Takes prefixes and ranges in any order, and any number of times. */
    public static final class Builder {
        private final Ranges v4 = new Ranges(Steps.V4_WIDTH);
        private final Ranges v6 = new Ranges(Steps.V6_WIDTH);

        private Builder() {
        }

        public Builder add(IpPrefix prefix) {
            (prefix.isV4() ? v4 : v6).add(prefix.address(), prefix.last(), 1);
            return this;
        }

        /**
         * Adds both ends and all between them.
         *
         * @throws IllegalArgumentException if they are of two families, or in the wrong order
         */
        public Builder addRange(IpAddress first, IpAddress last) {
            if (first.isV4() != last.isV4()) {
                throw new IllegalArgumentException("The range from " + first + " to " + last + " mixes IPv4 and IPv6");
            }
            if (first.compareTo(last) > 0) {
                throw backwards(first, last);
            }
            (first.isV4() ? v4 : v6).add(first, last, 1);
            return this;
        }

        /** The same, with each address as the two halves of an {@link IpAddress}. */
        public Builder addRange(long firstHigh, long firstLow, long lastHigh, long lastLow) {
            return addRange(new IpAddress(firstHigh, firstLow), new IpAddress(lastHigh, lastLow));
        }

        /** As {@link #addRange}, for a reader of long lists that makes no object for a line. */
        public Builder addV4(int first, int last) {
            if (Integer.compareUnsigned(first, last) > 0) {
                throw backwards(IpAddress.v4(first), IpAddress.v4(last));
            }
            v4.addV4(first, last, 1);
            return this;
        }

        /** How many prefixes and ranges were added. */
        public int added() {
            return v4.count() + v6.count();
        }

        public PrefixSet build() {
            return new PrefixSet(new PrefixTable(v4.flatten(), v6.flatten()));
        }

        private static IllegalArgumentException backwards(IpAddress first, IpAddress last) {
            return new IllegalArgumentException("The range from " + first + " to " + last + " ends before it starts");
        }
    }

    private PrefixSet(PrefixTable members) {
        this.members = members;
    }

    public static Builder builder() {
        return new Builder();
    }

    public static PrefixSet of(Collection<IpPrefix> prefixes) {
        Builder builder = builder();
        prefixes.forEach(builder::add);
        return builder.build();
    }

    /**
     * Reads what {@link #toBytes} wrote.
     *
     * @throws IllegalArgumentException if the bytes are anything else
     */
    public static PrefixSet fromBytes(byte[] bytes) {
        PrefixTable table = PrefixTable.fromBytes(bytes);
        for (Steps steps : List.of(table.family(true), table.family(false))) {
            for (int step = 0, end = steps.count(); step < end; step++) {
                if (steps.value(step) >>> 1 != 0) {
                    throw new IllegalArgumentException("The bytes are a table of prefixes with values, not a set");
                }
            }
        }
        return new PrefixSet(table);
    }

    /** About 7 bytes for an IPv4 prefix. Equal sets give equal bytes. */
    public byte[] toBytes() {
        return members.toBytes();
    }

    /** How many prefixes {@link #stream} has. */
    public int size() {
        return members.size();
    }

    public boolean isEmpty() {
        return members.isEmpty();
    }

    public boolean hasV4() {
        return overlaps(IpPrefix.ANY_V4);
    }

    public boolean hasV6() {
        return overlaps(IpPrefix.ANY_V6);
    }

    /** The IPv4 part. It copies nothing, but counts its {@link #size} anew. */
    public PrefixSet ipv4() {
        return hasV6() ? new PrefixSet(new PrefixTable(members.family(true), Steps.NO_V6)) : this;
    }

    public PrefixSet ipv6() {
        return hasV4() ? new PrefixSet(new PrefixTable(Steps.NO_V4, members.family(false))) : this;
    }

    public boolean contains(IpAddress address) {
        return members.valueOf(address) != 0;
    }

    /** Whether it holds every address of the prefix. */
    public boolean contains(IpPrefix prefix) {
        return contains(prefix.address()) && isUniform(prefix);
    }

    /** Whether it holds any address of the prefix. */
    public boolean overlaps(IpPrefix prefix) {
        return contains(prefix.address()) || !isUniform(prefix);
    }

    /** The fewest prefixes that make up the set, in order and with IPv4 first. */
    public Stream<IpPrefix> stream() {
        return members.stream().map(PrefixTable.Entry::prefix);
    }

    public PrefixSet union(PrefixSet other) {
        return other.isEmpty() ? this : isEmpty() ? other
            : new PrefixSet(members.combine(other.members, (left, right) -> left | right));
    }

    public PrefixSet intersection(PrefixSet other) {
        return new PrefixSet(members.combine(other.members, (left, right) -> left & right));
    }

    /** Takes addresses out, which may split a prefix into many. */
    public PrefixSet without(PrefixSet other) {
        return other.isEmpty() ? this : new PrefixSet(members.combine(other.members, (left, right) -> left & ~right));
    }

    /** The addresses that only one of the sets holds. This difference turns either of them into the other. */
    public PrefixSet xor(PrefixSet other) {
        return new PrefixSet(members.xor(other.members));
    }

    /** The table that gives the members this value. */
    public PrefixTable table(int value) {
        return value == 1 ? members : members.combine(PrefixTable.EMPTY, (member, none) -> member * value);
    }

    /** See {@link PrefixTable#digest}. */
    public long digest() {
        return members.digest();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof PrefixSet that && members.equals(that.members);
    }

    @Override
    public int hashCode() {
        return members.hashCode();
    }

    @Override
    public String toString() {
        return size() + " prefixes, from " + stream().limit(8).toList();
    }

    private boolean isUniform(IpPrefix prefix) {
        IpAddress first = prefix.address();
        IpAddress last = prefix.last();
        Steps steps = members.family(prefix.isV4());
        return steps.find(first.high(), first.low()) == steps.find(last.high(), last.low());
    }
}
