package org.oko.packet;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A 32-bit value for every IPv4 and IPv6 address, where 0 stands for none: the contents of a prefix map. It is
 * immutable, and equal to any table that gives every address the same value, whichever prefixes that was made from.
 *
 * <p>It is held as <em>steps</em>, the addresses at which the value changes. A prefix makes at most two, of 8 bytes
 * for IPv4 and 20 for IPv6.
 */
public final class PrefixTable {
    public static final PrefixTable EMPTY = new PrefixTable(Steps.NO_V4, Steps.NO_V6);

    private static final int DIGEST_CHUNK = 4096;

    private final Steps v4;
    private final Steps v6;
    // Both are worked out when first asked for; two threads would get the same.
    private volatile long digest;
    private volatile int size = -1;

    /** A prefix in which every address has the value. */
    public record Entry(IpPrefix prefix, int value) { }

    /** Takes prefixes in any order. An address gets the value of its longest, and of equal ones the last. */
    public static final class Builder {
        private final Ranges v4 = new Ranges(Steps.V4_WIDTH);
        private final Ranges v6 = new Ranges(Steps.V6_WIDTH);

        private Builder() {
        }

        /** The value 0 makes a hole in a shorter prefix. */
        public Builder put(IpPrefix prefix, int value) {
            (prefix.isV4() ? v4 : v6).add(prefix.address(), prefix.last(), value);
            return this;
        }

        public PrefixTable build() {
            return new PrefixTable(v4.flatten(), v6.flatten());
        }
    }

    PrefixTable(Steps v4, Steps v6) {
        this.v4 = v4;
        this.v6 = v6;
    }

    public static Builder builder() {
        return new Builder();
    }

    /**
     * Reads what {@link #toBytes} wrote.
     *
     * @throws IllegalArgumentException if the bytes are anything else
     */
    public static PrefixTable fromBytes(byte[] bytes) {
        return StepCodec.read(bytes);
    }

    public byte[] toBytes() {
        return StepCodec.write(v4, v6);
    }

    public int valueOf(IpAddress address) {
        Steps steps = family(address.isV4());
        return steps.value(steps.find(address.high(), address.low()));
    }

    /** The one of {@link #stream}'s entries that holds the address. */
    public Optional<Entry> entryOf(IpAddress address) {
        List<Entry> around = new ArrayList<>();
        Steps steps = family(address.isV4());
        entries(steps, steps.find(address.high(), address.low()), around::add);
        return around.stream().filter(entry -> entry.prefix().contains(address)).findAny();
    }

    /** The fewest prefixes that do not overlap and give each address its value, in order and with IPv4 first. */
    public Stream<Entry> stream() {
        return IntStream.range(0, steps()).boxed().mapMulti(this::entriesOfStep);
    }

    /** Visits those of {@link #stream}'s entries that lie between a step and the next. */
    public void entriesOfStep(int step, Consumer<Entry> visitor) {
        boolean early = step < v4.count();
        entries(early ? v4 : v6, early ? step : step - v4.count(), visitor);
    }

    /** How many entries {@link #stream} has. */
    public int size() {
        if (size < 0) {
            int[] count = {0};
            Steps.BlockVisitor counter = (high, low, hostBits) -> count[0]++;
            for (Steps steps : List.of(v4, v6)) {
                for (int step = 0, end = steps.count(); step < end; step++) {
                    steps.blocks(step, counter);
                }
            }
            size = count[0];
        }
        return size;
    }

    public boolean isEmpty() {
        return steps() == 0;
    }

    public int steps() {
        return v4.count() + v6.count();
    }

    /** For each step its address and the value from there on. */
    public IntBuffer v4Steps() {
        return v4.view();
    }

    /** For each step the four words of its address, the highest first, and the value from there on. */
    public IntBuffer v6Steps() {
        return v6.view();
    }

    /** The bytes of the steps. */
    public long memory() {
        return Integer.BYTES * ((long) v4.words.length + v6.words.length);
    }

    /** The table that gives each address the operator's result for its two values. The time is linear. */
    public PrefixTable combine(PrefixTable other, IntBinaryOperator operator) {
        return new PrefixTable(v4.combine(other.v4, operator), v6.combine(other.v6, operator));
    }

    /** The difference of two tables, which is as small as they are alike. It turns either of them into the other. */
    public PrefixTable xor(PrefixTable other) {
        return other.isEmpty() ? this : isEmpty() ? other : combine(other, (left, right) -> left ^ right);
    }

    /** The first 8 bytes of a SHA-256 of the steps. It stays the same from release to release. */
    public long digest() {
        if (digest == 0) {
            MessageDigest sha = sha256();
            ByteBuffer chunk = ByteBuffer.allocate(DIGEST_CHUNK * Integer.BYTES);
            sha.update(chunk.putInt(0, v4.count()).array(), 0, Integer.BYTES);
            for (int[] words : List.of(v4.words, v6.words)) {
                for (int at = 0; at < words.length; at += DIGEST_CHUNK) {
                    int count = Math.min(DIGEST_CHUNK, words.length - at);
                    chunk.asIntBuffer().put(words, at, count);
                    sha.update(chunk.array(), 0, count * Integer.BYTES);
                }
            }
            digest = Bytes.i64(sha.digest(), 0);
        }
        return digest;
    }

    Steps family(boolean isV4) {
        return isV4 ? v4 : v6;
    }

    @Override
    public boolean equals(Object other) {
        return other == this || other instanceof PrefixTable that && v4.sameAs(that.v4) && v6.sameAs(that.v6);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(digest());
    }

    @Override
    public String toString() {
        List<String> first = stream().limit(8).map(entry -> entry.prefix() + "=" + entry.value()).toList();
        return size() + " prefixes, from " + first;
    }

    private static void entries(Steps steps, int step, Consumer<Entry> visitor) {
        steps.blocks(step, (high, low, hostBits) -> visitor.accept(new Entry(
            new IpPrefix(new IpAddress(high, low), steps.width * Integer.SIZE - hostBits), steps.value(step))));
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
